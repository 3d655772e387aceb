"""The method `auto`: weighted ranks, and walks over them."""
