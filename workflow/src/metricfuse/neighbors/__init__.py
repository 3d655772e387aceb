"""Neighbour search and top-k, and what lists give: evidence, walks and agreement."""
