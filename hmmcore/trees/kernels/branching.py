"""Passes over the compact trie of pasts. Its branches are numbered children first, so the root is last."""

# np.int64(...) keeps each kernel to one signature, and is an int to numba though not to mypy.
# mypy: disable-error-code="assignment, arg-type"

import math

import numpy as np

from hmmcore.arrays import Bools, Floats, Ints
from hmmcore.compiled import kernel

TABULATED = 512


@kernel
def _term(count: int, prior: float) -> float:
    if prior > 0:
        return math.lgamma(count + prior) - math.lgamma(prior)
    return count * math.log(max(count, 1))


@kernel
def find_branches(
    codes: Ints, order: Ints, shared: Ints, m: int, prior: float, strands: bool, links: Ints, costs: Floats
) -> int:
    """Fill in each run of `order` whose pasts agree to some depth, and return how many there are.

    The rows of `links` are start, size, depth and parent; those of `costs` are cost and gain. The cost is
    −ln of the maximum likelihood (prior 0) or of the Dirichlet mixture. The gain is that less the children's, and
    less the pooled cost of symbols whose past ends here (`strands`). Counts are sparse lists on one stack, so
    a large alphabet costs nothing where few of its letters occur.
    """
    n = len(order)
    start_of, size_of, depth_of, parent_of = links[0], links[1], links[2], links[3]
    cost_of, gain_of = costs[0], costs[1]
    parts, totals = np.empty(TABULATED), np.empty(TABULATED)
    for count in range(TABULATED):
        parts[count], totals[count] = _term(count, prior), _term(count, m * prior)
    symbols, counts, tally = np.empty(n, np.uint16), np.empty(n, np.uint32), np.zeros(m, np.uint32)
    unfinished, orphans = np.empty((n + 1, 4), np.int32), np.empty(n + 1, np.int32)
    unfinished[0] = 0
    level = top = n_orphans = found = 0
    for i in range(n):
        start, base, first_orphan = i, top, n_orphans
        symbols[top], counts[top] = codes[order[i]], 1
        top += 1
        reach = shared[i + 1] if i + 1 < n else -1
        while level >= 0 and unfinished[level, 0] > reach:
            depth, start, base = unfinished[level, 0], unfinished[level, 1], unfinished[level, 2]
            first_orphan = unfinished[level, 3]
            level -= 1
            size, merged = i + 1 - start, base
            for j in range(base, top):
                symbol = symbols[j]
                symbols[merged] = symbol
                merged += tally[symbol] == 0
                tally[symbol] += counts[j]
            top = merged
            rest, j = 0.0, start
            while strands and j <= i and codes[order[j] - depth - 1] < 0:
                rest += math.log(size / tally[codes[order[j]]])
                j += 1
            cost = totals[size] if size < TABULATED else _term(size, m * prior)
            for j in range(base, top):
                count = np.int64(tally[symbols[j]])
                counts[j], tally[symbols[j]] = count, 0
                cost -= parts[count] if count < TABULATED else _term(count, prior)
            for j in range(first_orphan, n_orphans):
                parent_of[orphans[j]] = found
                rest += cost_of[orphans[j]]
            start_of[found], size_of[found], depth_of[found], parent_of[found] = start, size, depth, -1
            cost_of[found], gain_of[found] = cost, cost - rest
            orphans[first_orphan] = found
            n_orphans = first_orphan + 1
            found += 1
        if level >= 0 and unfinished[level, 0] < reach:
            level += 1
            unfinished[level, 0], unfinished[level, 1], unfinished[level, 2] = reach, start, base
            unfinished[level, 3] = first_orphan
    return found


@kernel
def _meld(first: int, second: int, worth: Floats, heirs: Ints) -> int:
    """Join two skew heaps, the greatest worth on top."""
    if first < 0 or second < 0:
        return max(first, second)
    if worth[first] < worth[second]:
        first, second = second, first
    top = first
    while second >= 0:
        below = np.int64(heirs[first, 1])
        if below < 0 or worth[below] < worth[second]:
            below, second = second, below
        heirs[first, 1] = heirs[first, 0]
        heirs[first, 0] = below
        first = below
    return top


@kernel
def weakest_links(parent: Ints, depth: Ints, gain: Floats, floor: float) -> Floats:
    """The price per split below which each branch is split; exact wherever it is above `floor`.

    A branch is worth its gain per split, pooled with every group of descendants that is worth more than itself.
    """
    n = len(parent)
    worth, splits = np.empty(n), np.empty(n, np.int32)
    heaps, heirs = np.full(n + 1, -1, np.int32), np.empty((n, 2), np.int32)
    for branch in range(n):
        above, heap = parent[branch], np.int64(heaps[branch])
        total, count = gain[branch], depth[branch] - (depth[above] if above >= 0 else -1)
        while heap >= 0 and worth[heap] * count > total:
            total += worth[heap] * splits[heap]
            count += splits[heap]
            heap = _meld(np.int64(heirs[heap, 0]), np.int64(heirs[heap, 1]), worth, heirs)
        worth[branch], splits[branch] = total / count, count
        if worth[branch] > floor:
            heirs[branch, 0], heirs[branch, 1] = heap, -1
            heaps[above] = _meld(np.int64(heaps[above]), branch, worth, heirs)
    for branch in range(n - 2, -1, -1):
        worth[branch] = min(worth[branch], worth[parent[branch]])
    return worth


@kernel
def weigh(
    parent: Ints, depth: Ints, size: Ints, cost: Floats, m: int, max_depth: int, leaf: float, onward: float
) -> float:
    """−ln P_w at the root, where P_w = β·KT + (1 − β)·Π P_w(child), and KT alone at `max_depth`.

    `leaf` is −ln β and `onward` is −ln(1 − β). Counts do not change along an edge, so its u steps
    collapse to the weight (1 − β)^u.
    """
    lone = math.log(m)
    below = np.zeros(len(parent))
    weighted = 0.0
    for branch in range(len(parent)):
        above, weighted = parent[branch], cost[branch]
        if depth[branch] < max_depth:
            through = -onward * (depth[branch] - (depth[above] if above >= 0 else -1))
            stop, split = weighted - math.log(-math.expm1(through)), below[branch] + size[branch] * lone - through
            weighted = min(stop, split) - math.log1p(math.exp(-abs(stop - split)))
        if above >= 0:
            below[above] += weighted - size[branch] * lone
    return weighted


@kernel
def best_splits(
    parent: Ints, depth: Ints, size: Ints, cost: Floats, m: int, max_depth: int, leaf: float, onward: float
) -> Floats:
    """−ln of (1 − β)·Π P_m(child) for each branch, where P_m = max(β·KT, that), and KT alone at `max_depth`."""
    lone = math.log(m)
    split = np.zeros(len(parent))
    for branch in range(len(parent)):
        above = parent[branch]
        if depth[branch] < max_depth:
            split[branch] += onward + size[branch] * lone + (m * leaf if depth[branch] + 1 < max_depth else 0.0)
        else:
            split[branch] = np.inf
        if above >= 0:
            edge = (depth[branch] - depth[above] - 1) * (onward + (m - 1) * leaf)
            split[above] += min(cost[branch], edge + split[branch] - leaf) - size[branch] * lone
    return split


@kernel
def with_ancestors(marked: Bools, parent: Ints) -> Bools:
    for node in range(len(marked)):
        above = parent[node]
        while marked[node] and above >= 0 and not marked[above]:
            marked[above] = True
            above = parent[above]
    return marked
