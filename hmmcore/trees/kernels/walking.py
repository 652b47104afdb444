"""Walks on a complete trie. The children of `inner[j]` are the nodes 1 + j·m to m + j·m; see `Trie`."""

import numpy as np

from hmmcore.arrays import Floats, Ints
from hmmcore.compiled import kernel


@kernel
def node_depths(inner: Ints, m: int) -> Ints:
    depths = np.zeros(1 + len(inner) * m, np.int64)
    for node in range(1, len(depths)):
        depths[node] = depths[inner[(node - 1) // m]] + 1
    return depths


@kernel
def first_with(codes: Ints, order: Ints, low: int, high: int, depth: int, symbol: int) -> int:
    """Where, in a run of pasts that agree to `depth`, the next older symbol reaches `symbol`."""
    while low < high:
        middle = (low + high) >> 1
        if codes[order[middle] - depth - 1] < symbol:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def count_sorted(codes: Ints, order: Ints, first_child: Ints, depths: Ints, m: int) -> Floats:
    """Count each symbol at the node where its walk ends. Each node owns a run of `order`, so depth costs nothing."""
    counts = np.zeros((len(first_child), m))
    runs = np.empty((len(first_child), 2), np.int64)
    runs[0, 0], runs[0, 1] = 0, len(order)
    for node in range(len(first_child)):
        low, high = runs[node, 0], runs[node, 1]
        if first_child[node]:
            for symbol in range(m - 1, -1, -1):
                edge = first_with(codes, order, low, high, depths[node], symbol)
                runs[first_child[node] + symbol, 0], runs[first_child[node] + symbol, 1] = edge, high
                high = edge
        for i in range(low, high):
            counts[node, codes[order[i]]] += 1
    return counts


@kernel
def pool_upwards(inner: Ints, weights: Floats) -> None:
    """Add to each inner node the weights of all its descendants."""
    m = weights.shape[1]
    for node in range(len(weights) - 1, 0, -1):
        above = inner[(node - 1) // m]
        for symbol in range(m):
            weights[above, symbol] += weights[node, symbol]


@kernel
def estimate_laws(inner: Ints, weights: Floats, prior: float) -> Floats:
    """(weight + prior) / (total + m·prior) at each node. A node with no weight predicts as its parent does."""
    m = weights.shape[1]
    laws = np.empty_like(weights)
    for node in range(len(weights)):
        total = 0.0
        for symbol in range(m):
            total += weights[node, symbol]
        for symbol in range(m):
            if total > 0 or node == 0:
                laws[node, symbol] = (weights[node, symbol] + prior) / (total + m * prior)
            else:
                laws[node, symbol] = laws[inner[(node - 1) // m], symbol]
    return laws


@kernel
def _descend(codes: Ints, t: int, first_child: Ints) -> int:
    node = 0
    while first_child[node] and codes[t - 1] >= 0:
        t -= 1
        node = first_child[node] + codes[t]
    return node


@kernel
def nodes_at(codes: Ints, positions: Ints, first_child: Ints) -> Ints:
    """The leaf that the past of each position leads to, or the inner node where that past runs out."""
    nodes = np.empty(len(positions), np.int64)
    for i in range(len(positions)):
        nodes[i] = _descend(codes, positions[i], first_child)
    return nodes


@kernel
def draw(codes: Ints, start: int, uniforms: Floats, first_child: Ints, cumulative: Floats) -> None:
    for i in range(len(uniforms)):
        node, symbol = _descend(codes, start + i, first_child), 0
        for edge in range(cumulative.shape[1] - 1):
            symbol += uniforms[i] >= cumulative[node, edge]
        codes[start + i] = symbol


@kernel
def successors(inner: Ints, first_child: Ints, m: int) -> Ints:
    """The node reached from each node after each new symbol. The trie must be closed under forgetting the newest."""
    after = np.zeros((len(first_child), m), np.int64)
    for node in range(len(first_child)):
        for symbol in range(m):
            reached = after[inner[(node - 1) // m], symbol] if node else 0
            if first_child[reached]:
                reached = first_child[reached] + ((node - 1) % m if node else symbol)
            after[node, symbol] = reached
    return after


@kernel
def string_masses(inner: Ints, after: Ints, laws: Floats) -> Floats:
    """P(context, then symbol) for each node of a trie, under the source with these successors and laws."""
    m = laws.shape[1]
    masses = np.empty((1 + len(inner) * m, m))
    for node in range(len(masses)):
        mass, state, rest = 1.0, 0, node
        while rest:
            split, symbol = divmod(rest - 1, m)
            mass *= laws[state, symbol]
            state, rest = after[state, symbol], inner[split]
        for symbol in range(m):
            masses[node, symbol] = mass * laws[state, symbol]
    return masses
