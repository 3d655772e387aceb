"""The rivals of AdaAM."""
