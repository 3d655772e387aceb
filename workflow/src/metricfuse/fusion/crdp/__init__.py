"""Cross diffusion, and its exact engine, which SNF shares."""
