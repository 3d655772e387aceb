"""Errors, checks of settings, threads, memory and the kernel compiler. It knows no method."""
