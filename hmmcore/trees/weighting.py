"""Averaging over all trees, and the most probable ones.

Willems, Shtarkov and Tjalkens, "The context-tree weighting method: basic properties".
Kontoyiannis et al., "Bayesian context trees: modelling and exact inference for discrete time series".
"""

import heapq
from collections.abc import Hashable, Iterable, Iterator
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from hmmcore.errors import DataError, require_whole
from hmmcore.limits import MAX_SYMBOLS
from hmmcore.trees.kernels import branching, walking
from hmmcore.trees.pasts import Branches, Pasts, Sample, grow
from hmmcore.trees.tree import ContextTree
from hmmcore.trees.trie import Trie, Word, require_room
from hmmcore.work import Progress, stage

MAX_TOP = 100


class BayesianTree(ContextTree):
    """A tree with its probability before and after the data, and their logarithms, which never underflow."""

    log_prior: float
    log_posterior: float

    @property
    def prior(self) -> float:
        return float(np.exp(self.log_prior))

    @property
    def posterior(self) -> float:
        return float(np.exp(self.log_posterior))


def ctw_code_length(
    data: Any,
    max_depth: int | None,
    beta: float = 0.5,
    *,
    alphabet: Iterable[Hashable] | None = None,
    progress: Progress | None = None,
) -> float:
    """−log₂ P_w at the root, where P_w = β·KT + (1 − β)·Π P_w(child).

    The first `max_depth` symbols are past only. With None, there is no depth limit and every symbol is coded:
    one whose past runs out at a node counts as a child of its own there, of probability 1/m.
    """
    if not 0 < beta < 1:
        raise DataError(f"beta must be strictly between 0 and 1, not {beta}.")
    sample = Sample.of(data, alphabet, max_depth)
    sample.require_scored(1)
    return weighted_bits(sample, beta, progress)


def weighted_bits(sample: Sample, beta: float, progress: Progress | None) -> float:
    _, branches = grow(sample, prior=0.5, progress=progress)
    return max(branching.weigh(*_weighing(branches, sample, beta)), 0.0) / float(np.log(2))


def bayesian_context_trees(
    data: Any,
    max_depth: int,
    top: int = 1,
    beta: float | None = None,
    *,
    alphabet: Iterable[Hashable] | None = None,
    progress: Progress | None = None,
) -> list[BayesianTree]:
    """The `top` trees of greatest posterior probability, best first.

    Under the prior each node above `max_depth` is a leaf with probability β, by default 1 − 2^(1 − m), and each
    leaf's law is Dirichlet(½, …, ½).
    """
    top = require_whole("top", top, 1, MAX_TOP)
    if beta is not None and not 0.5 <= beta < 1:
        raise DataError(f"beta must be at least 0.5 and under 1, not {beta}.")
    sample = Sample.of(data, alphabet, require_whole("The depth limit", max_depth, 0, MAX_SYMBOLS))
    sample.require_learnable()
    pasts, branches = grow(sample, prior=0.5, progress=stage(progress, 0, 0.6))
    search = _Search(pasts, branches, beta)
    evidence = branching.weigh(*_weighing(branches, sample, beta))
    trees = []
    for rank, (cost, inner) in zip(range(top), search.best_first()):
        stage(progress, 0.6, 1)(rank / top)
        trie = Trie.splitting(inner, sample.m)
        tree = BayesianTree.from_counts(sample.alphabet, trie, pasts.counts(trie))
        free_leaves = np.count_nonzero(trie.depths[trie.leaves] < max_depth)
        tree.log_prior = -float(len(inner) * search.onward + free_leaves * search.leaf)
        tree.log_posterior = min(float(evidence - cost), 0.0)
        trees.append(tree)
    return trees


def _prior_costs(m: int, beta: float | None) -> tuple[float, float]:
    """−ln β and −ln(1 − β). The default β rounds to 1 on large alphabets, so it is never formed."""
    if beta is None:
        return -float(np.log1p(-(2.0 ** (1 - m)))), (m - 1) * float(np.log(2))
    return -float(np.log(beta)), -float(np.log1p(-beta))


def _weighing(branches: Branches, sample: Sample, beta: float | None) -> tuple[Any, ...]:
    shape = branches.parent, branches.depth, branches.size, branches.cost
    return *shape, sample.m, sample.depth, *_prior_costs(sample.m, beta)


class _Node(NamedTuple):
    """A node that may be split: its run of the sorted pasts, and what its best split costs over being a leaf."""

    low: int
    high: int
    excess: float


class _Search:
    """Lawler's enumeration. A tree is the best one with some choices reversed, each at a known loss.

    Reversals are made in the order of their contexts, so that each tree is reached once.
    """

    def __init__(self, pasts: Pasts, branches: Branches, beta: float | None) -> None:
        self.pasts, self.branches, self.m = pasts, branches, pasts.sample.m
        self.max_depth = pasts.sample.depth
        self.leaf, self.onward = _prior_costs(self.m, beta)
        self.split_costs = branching.best_splits(*_weighing(branches, pasts.sample, beta))
        self.stops = branches.start + branches.size
        self.nodes: dict[Word, _Node] = {(): self._node(0, len(pasts.order), 0)}

    def best_first(self) -> Iterator[tuple[float, list[Word]]]:
        """Each tree's −ln(prior × marginal likelihood), and its inner nodes."""
        best = self.branches.cost[-1] + (self.leaf + min(self.nodes[()].excess, 0) if self.max_depth else 0)
        ticket = count()
        queue: list[tuple[float, int, tuple[Word, ...]]] = [(best, next(ticket), ())]
        while queue:
            cost, _, reversals = heapq.heappop(queue)
            inner, choices = self._tree(set(reversals))
            yield cost, inner
            later = [word for word in choices if not reversals or word > reversals[-1]]
            for word in heapq.nsmallest(MAX_TOP, later, key=lambda word: abs(self.nodes[word].excess)):
                heapq.heappush(queue, (cost + abs(self.nodes[word].excess), next(ticket), (*reversals, word)))

    def _tree(self, reversals: set[Word]) -> tuple[list[Word], list[Word]]:
        """The inner nodes, and all the nodes where there was a choice."""
        inner: list[Word] = []
        choices: list[Word] = [()] if self.max_depth else []
        for word in choices:
            if (self.nodes[word].excess < 0) != (word in reversals):
                inner.append(word)
                require_room(len(inner), self.m)
                if len(word) + 1 < self.max_depth:
                    choices.extend(self._children(word))
        return inner, choices

    def _children(self, word: Word) -> list[Word]:
        children = [(*word, symbol) for symbol in range(self.m)]
        if children[0] not in self.nodes:
            low, high, _ = self.nodes[word]
            for symbol, child in enumerate(children):
                edge = walking.first_with(self.pasts.sample.codes, self.pasts.order, low, high, len(word), symbol + 1)
                self.nodes[child] = self._node(low, edge, len(child))
                low = edge
        return children

    def _node(self, low: int, high: int, depth: int) -> _Node:
        step = self.onward + (self.m - 1) * self.leaf
        excess = step if depth + 1 < self.max_depth else self.onward - self.leaf  # a split that separates nothing
        if high - low > 1:
            branch = int(np.searchsorted(self.stops, np.int32(high)))
            while self.branches.start[branch] != low:
                branch += 1
            steps = int(self.branches.depth[branch]) - depth
            deep = steps * step + self.split_costs[branch] - self.leaf - self.branches.cost[branch]
            excess = min(excess, deep) if steps else deep
        return _Node(low, high, float(excess))
