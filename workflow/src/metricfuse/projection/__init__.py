"""AdaAM, LPP and their baselines, which `registry` names."""
