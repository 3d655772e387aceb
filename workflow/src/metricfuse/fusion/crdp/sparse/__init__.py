"""The sparse engine of cross diffusion."""
