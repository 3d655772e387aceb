"""The methods in plain float64 NumPy: the slow twins of the fast paths."""

from itertools import combinations

import numpy as np


def distances(x, y, metric):
    a, b = x[:, None, :], y[None, :, :]
    if metric == "cosine":
        return 1 - (a * b).sum(2) / (np.linalg.norm(a, axis=2) * np.linalg.norm(b, axis=2))
    if metric == "chi2":
        return ((a - b) ** 2 / np.where(a + b > 0, a + b, 1)).sum(2) / 2
    p = {"euclidean": 2.0, "manhattan": 1.0}.get(metric) or float(metric[1:])
    return (np.abs(a - b) ** p).sum(2) ** (1 / p)


def heat_kernel(rho, k=20, mu=0.36):
    others = rho + np.diag(np.full(len(rho), np.inf))
    m = np.sort(others, axis=1)[:, :k].mean(axis=1)
    return np.exp(-(rho**2) / (mu * ((m[:, None] + m) / 2) ** 2))


def rows_to_one(matrix):
    return matrix / matrix.sum(axis=1, keepdims=True)


def kernel_matrix(w, k):
    largest = np.argsort(-w, axis=1, kind="stable")[:, :k]
    s = np.zeros_like(w)
    np.put_along_axis(s, largest, np.take_along_axis(w, largest, axis=1), axis=1)
    return rows_to_one(s)


def symmetric(matrix):
    return (matrix + matrix.T) / 2


def cross_diffusion(weights, k=20, eta=1.0, steps=20):
    """The fused matrix, and equation 7 on the symmetric parts after each step."""
    kernels = [kernel_matrix(w, k) for w in weights]
    statuses = [rows_to_one(w) for w in weights]
    trace = []
    for _ in range(steps):
        before, statuses = statuses, []
        for v, s in enumerate(kernels):
            others = before[:v] + before[v + 1 :] or before
            statuses.append(s @ np.mean(others, axis=0) @ s.T + eta * np.eye(len(s)))
        pairs = combinations(statuses if len(statuses) > 1 else before + statuses, 2)
        trace.append(np.mean([np.abs(symmetric(p - q)).mean() for p, q in pairs]))
    return symmetric(np.mean(statuses, axis=0)), np.array(trace)
