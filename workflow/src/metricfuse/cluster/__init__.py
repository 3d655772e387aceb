"""The clustering of a graph, its eigensolver and k-means."""
