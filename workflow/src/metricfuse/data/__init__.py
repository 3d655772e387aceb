"""The types that stages hand to each other, View, ViewSet and NeighborGraph, and the one join."""
