"""Pretrained models of images and texts: their files, networks and cached embeddings."""
