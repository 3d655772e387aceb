"""Metrics between features, which `registry` names, and matchers of shapes."""
