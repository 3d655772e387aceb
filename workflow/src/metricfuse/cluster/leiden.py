"""Leiden's method (Traag, Waltman and van Eck, 2019) for modularity, with a greedy refinement.

It is written here because igraph and leidenalg are under the GPL.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from metricfuse._core.compiler import kernel
from metricfuse.neighbors.sparse_rows import row_blocks, row_range


class Network(NamedTuple):
    """A symmetric graph whose nodes may each stand for several samples."""

    starts: np.ndarray
    others: np.ndarray
    weights: np.ndarray
    degrees: np.ndarray  # with the links inside each node, which are not listed
    sizes: np.ndarray

    @classmethod
    def of(cls, links: sparse.csr_array) -> "Network":
        parts = links.indptr.astype(np.int64), links.indices.astype(np.int32, copy=False)
        n, weights = links.shape[0], links.data.astype(np.float32, copy=False)
        degrees = [row_range(links, rows).sum(axis=1, dtype=float) for rows in row_blocks(n)]
        return cls(*parts, weights, np.concatenate(degrees), np.ones(n))

    @property
    def links(self) -> sparse.csr_array:
        return sparse.csr_array((self.weights, self.others, self.starts), (len(self.sizes),) * 2)

    def contracted(self, groups: np.ndarray) -> "Network":
        """With one node for each group. Groups count from 0, and none is empty."""
        sums = [np.bincount(groups, values) for values in (self.degrees, self.sizes)]
        return Network(*_contract(*self[:3], groups.astype(np.intp), len(sums[0])), *sums)

    def weighted(self, node_weights: np.ndarray) -> "Network":
        """Each link times the weights of its two ends."""
        weights, degrees = _weighted(*self[:4], node_weights.astype(np.float32))
        return self._replace(weights=weights, degrees=degrees)


def leiden(network: Network, resolution: float, seed: int, n_iterations: int = 2) -> np.ndarray:
    """Each node's community. A higher resolution gives more and smaller ones.

    With a seed below 0, nodes are visited in their own order, which is quicker in a large graph.
    """
    return _leiden(*network[:4], _null_scale(network, resolution), seed, n_iterations)


def ladder(network: Network, resolutions: np.ndarray, seeds: np.ndarray, step: int) -> np.ndarray:
    """A partition at each rising resolution: it joins the parts `step` higher, then moves nodes.

    So most runs are on a few parts, and adjacent resolutions are still independent.
    """
    return _ladder(*network[:4], resolutions * _null_scale(network, 1), seeds, step)


def polished(network: Network, communities: np.ndarray, resolution: float) -> np.ndarray:
    """Move single nodes between the communities while that raises modularity."""
    moved = communities.astype(np.intp)
    _move(*network[:4], moved, np.arange(len(moved)), _null_scale(network, resolution), False)
    return moved


def compact(groups: np.ndarray) -> np.ndarray:
    """The groups numbered from 0 without gaps, in the same order."""
    return (np.cumsum(np.bincount(groups) > 0) - 1)[groups]


def _null_scale(network: Network, resolution: float) -> float:
    return float(resolution / (network.degrees.sum() or 1))


@kernel
def _leiden(
    starts: np.ndarray,
    others: np.ndarray,
    weights: np.ndarray,
    degrees: np.ndarray,
    null_scale: float,
    seed: int,
    n_iterations: int,
) -> np.ndarray:
    whole, n, state = (starts, others, weights, degrees), len(degrees), np.uint64(seed)
    found = np.arange(n)
    for _ in range(n_iterations):
        starts, others, weights, degrees = whole
        communities, nodes = found.copy(), np.arange(n)
        while True:
            order = np.arange(len(degrees))
            # A shuffle by Knuth's linear congruential generator.
            for place in range(len(order) * (seed >= 0)):
                state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
                other = np.intp(state >> np.uint64(33)) % (place + 1)
                order[place], order[other] = order[other], order[place]
            queue, may_leave = order.copy(), n > 0  # A literal would compile `_move` once more.
            _move(starts, others, weights, degrees, communities, queue, null_scale, may_leave)
            if _renumber(communities) == len(order):
                break
            parts = _refine(starts, others, weights, degrees, communities, order, null_scale)
            if _renumber(parts) == len(order):
                parts = communities
            count = _renumber(parts)
            owners, volumes = np.zeros(count, np.intp), np.zeros(count)
            for node in range(len(parts)):
                owners[parts[node]] = communities[node]
                volumes[parts[node]] += degrees[node]
            for node in range(n):
                nodes[node] = parts[nodes[node]]
            starts, others, weights = _contract(starts, others, weights, parts, count)
            communities, degrees = owners, volumes
        for node in range(n):
            found[node] = communities[nodes[node]]
    return found


@kernel
def _ladder(
    starts: np.ndarray,
    others: np.ndarray,
    weights: np.ndarray,
    degrees: np.ndarray,
    null_scales: np.ndarray,
    seeds: np.ndarray,
    step: int,
) -> np.ndarray:
    n = len(degrees)
    found, once, stays = np.zeros((len(seeds), n), np.int32), min(n, 1), n < 0  # No literals.
    for highest in range(len(seeds) - step, len(seeds)):
        begins, ends, links = starts, others, weights
        volumes, parts = degrees, np.arange(n)
        for rung in range(highest, -1, -step):
            joined = _leiden(begins, ends, links, volumes, null_scales[rung], seeds[rung], once)
            count = _renumber(joined)
            if count == 1:
                break
            volumes = np.zeros(count)
            begins, ends, links = _contract(begins, ends, links, joined, count)
            for node in range(n):
                parts[node] = joined[parts[node]]
                volumes[parts[node]] += degrees[node]
            moved = parts.copy()
            _move(starts, others, weights, degrees, moved, np.arange(n), null_scales[rung], stays)
            _renumber(moved)
            for node in range(n):
                found[rung, node] = moved[node]
    return found


@kernel
def _weighted(
    starts: np.ndarray,
    others: np.ndarray,
    weights: np.ndarray,
    degrees: np.ndarray,
    factors: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    new_weights, new_degrees = np.empty(len(weights), np.float32), np.zeros(len(degrees))
    for node in range(len(degrees)):
        inside, total = degrees[node], 0.0
        for edge in range(np.uintp(starts[node]), np.uintp(starts[node + 1])):
            new_weights[edge] = weights[edge] * factors[np.uint32(others[edge])] * factors[node]
            inside, total = inside - weights[edge], total + new_weights[edge]
        new_degrees[node] = total + max(inside, 0.0) * factors[node] ** 2
    return new_weights, new_degrees


@kernel
def _renumber(groups: np.ndarray) -> int:
    """In place, from 0 in the order of first appearance. Returns their number."""
    numbers, count = np.zeros(len(groups), np.intp), 0
    for node in range(len(groups)):
        if numbers[groups[node]] == 0:
            count += 1
            numbers[groups[node]] = count
        groups[node] = numbers[groups[node]] - 1
    return count


@kernel
def _move(
    starts: np.ndarray,
    others: np.ndarray,
    weights: np.ndarray,
    degrees: np.ndarray,
    communities: np.ndarray,
    queue: np.ndarray,
    null_scale: float,
    may_leave: bool,
) -> None:
    n = len(degrees)
    volumes, link_weights, counts = np.zeros(n), np.zeros(n), np.zeros(n, np.intp)
    is_queued = np.ones(n, np.intp)
    touched, unused, n_unused = np.zeros(n + 1, np.intp), np.zeros(n, np.intp), 0
    for node in range(n):
        volumes[communities[node]] += degrees[node]
        counts[communities[node]] += 1
    for community in range(n):
        unused[n_unused] = community
        n_unused += counts[community] == 0
    head, tail = 0, n
    while head < tail:
        node = queue[head % n]
        edges = range(np.uintp(starts[node]), np.uintp(starts[node + 1]))
        head, is_queued[node], n_touched = head + 1, 0, np.uintp(0)
        for edge in edges:
            near = np.uintp(communities[np.uint32(others[edge])])
            touched[n_touched], before = near, link_weights[near]
            n_touched += np.uintp(before == 0)
            link_weights[near] = before + weights[edge]
        own, cost = communities[node], null_scale * degrees[node]
        volumes[own] -= degrees[node]
        # The margin keeps rounding from moving a node to and fro.
        best, most = own, link_weights[own] - cost * volumes[own] + 1e-9 * degrees[node]
        for place in range(n_touched):
            community = touched[place]
            gain, link_weights[community] = link_weights[community] - cost * volumes[community], 0
            if gain > most:
                best, most = community, gain
        if may_leave and most < 0 and counts[own] > 1:
            n_unused -= 1
            best = unused[n_unused]
        volumes[best] += degrees[node]
        if best != own:
            communities[node] = best
            counts[best] += 1
            counts[own] -= 1
            unused[n_unused] = own
            n_unused += counts[own] == 0
            for edge in edges:
                other = np.uint32(others[edge])
                if not is_queued[other] and communities[other] != best:
                    queue[tail % n], is_queued[other], tail = other, 1, tail + 1


@kernel
def _refine(
    starts: np.ndarray,
    others: np.ndarray,
    weights: np.ndarray,
    degrees: np.ndarray,
    communities: np.ndarray,
    order: np.ndarray,
    null_scale: float,
) -> np.ndarray:
    """Connected parts of each community: a node that is still alone joins the best part."""
    n = len(degrees)
    parts, volumes, link_weights = np.arange(n), degrees.copy(), np.zeros(n)
    is_alone, touched = np.ones(n, np.intp), np.zeros(n + 1, np.intp)
    for node in order:
        if not is_alone[node]:
            continue
        n_touched, best, most = 0, node, 0.0
        for edge in range(np.uintp(starts[node]), np.uintp(starts[node + 1])):
            if communities[np.uint32(others[edge])] == communities[node]:
                part = np.uintp(parts[np.uint32(others[edge])])
                touched[n_touched] = part
                n_touched += link_weights[part] == 0
                link_weights[part] += weights[edge]
        for place in range(n_touched):
            near = touched[place]
            gain = link_weights[near] - null_scale * degrees[node] * volumes[near]
            link_weights[near] = 0
            if gain > most:
                best, most = near, gain
        if best != node:
            parts[node], is_alone[best] = best, 0
            volumes[best] += degrees[node]
    return parts


@kernel
def _contract(
    starts: np.ndarray,
    others: np.ndarray,
    weights: np.ndarray,
    groups: np.ndarray,
    count: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    members, ends = np.zeros(len(groups), np.intp), np.zeros(count + 1, np.intp)
    for member in range(len(groups)):
        ends[groups[member] + 1] += 1
    for place in range(count):
        ends[place + 1] += ends[place]
    for member in range(len(groups)):
        members[ends[groups[member]]] = member
        ends[groups[member]] += 1
    new_starts, places = np.zeros(count + 1, np.intp), np.zeros(count, np.intp)
    new_others, new_weights = np.empty(len(others), np.int32), np.empty(len(others), np.float32)
    end = 0
    for node in members:
        group = groups[node]
        for edge in range(np.uintp(starts[node]), np.uintp(starts[node + 1])):
            other = groups[np.uint32(others[edge])]
            if other == group:
                continue
            # A place counts from 1, and one before this group's start is left from another.
            if places[other] <= new_starts[group]:
                new_others[end], new_weights[end] = other, 0
                end += 1
                places[other] = end
            new_weights[places[other] - 1] += weights[edge]
        new_starts[group + 1] = end
    return new_starts, new_others[:end].copy(), new_weights[:end].copy()
