"""`fuse`, `load` and their results. The command is a thin layer over these."""
