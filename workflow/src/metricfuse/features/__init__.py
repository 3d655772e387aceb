"""Descriptors of images, which `registry` names, and the preparation of tables."""
