"""A sample's pasts, sorted, and the compact trie that they form. Every estimator starts here."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from hmmcore.arrays import Bools, Floats, Ints
from hmmcore.data.datasets import MISSING, as_symbols
from hmmcore.errors import DataError, require_whole
from hmmcore.limits import MAX_SYMBOLS
from hmmcore.trees.kernels import branching, sorting, walking
from hmmcore.trees.trie import Trie, require_room
from hmmcore.work import Progress, stage

FEW_SYMBOLS = 10
"""An alphabet up to this size is never taken for a column of measurements or identifiers."""


@dataclass(frozen=True, eq=False)
class Sample:
    """Symbol codes with a gap before each sequence. A missing symbol is a gap too: no context crosses it."""

    codes: Ints
    alphabet: tuple[Any, ...]
    max_depth: int | None
    separators: Ints
    """Where the gaps before the sequences are."""

    @classmethod
    def of(cls, data: Any, alphabet: Iterable[Hashable] | None, max_depth: int | None) -> "Sample":
        if max_depth is not None:
            max_depth = require_whole("The depth limit", max_depth, 0, MAX_SYMBOLS)
        symbols = as_symbols(data, alphabet)
        gaps = symbols.bounds[:-1]
        codes = np.insert(symbols.codes, gaps if len(gaps) > 1 else 0, MISSING).astype(np.int16, copy=False)
        return cls(codes, symbols.alphabet, max_depth, gaps + np.arange(len(gaps)))

    @property
    def m(self) -> int:
        return len(self.alphabet)

    @property
    def depth(self) -> int:
        """The depth limit or, with none, a depth that no past reaches."""
        return len(self.codes) if self.max_depth is None else self.max_depth

    @cached_property
    def scored(self) -> Bools:
        """With a depth limit D, the first D symbols after each gap are past only."""
        scored = np.empty(len(self.codes), bool)
        sorting.mark_scored(self.codes, self.max_depth or 0, scored)
        return scored

    @cached_property
    def n(self) -> int:
        return int(np.count_nonzero(self.scored))

    def require_scored(self, least: int) -> None:
        if self.n >= least:
            return
        if not (self.codes != MISSING).any():
            raise DataError("Every symbol is missing.")
        if not self.max_depth:
            raise DataError(f"The data hold {self.n} symbol, and at least {least} are needed.")
        raise DataError(
            f"With a depth limit of {self.max_depth:,}, the first {self.max_depth:,} symbols of each unbroken stretch "
            f"serve only as past, which leaves {self.n} to score. Lower the limit, or give more data."
        )

    def require_learnable(self) -> None:
        """Refuse data in which there is no choice of context to make."""
        self.require_scored(2)
        if self.m < 2:
            raise DataError(f"The only symbol is {self.alphabet[0]!r}, so there is nothing to predict.")
        if self.m > FEW_SYMBOLS and (observed := np.count_nonzero(self.codes != MISSING)) < 2 * self.m:
            distinct = len(np.unique(self.codes)) - 1
            if distinct > max(FEW_SYMBOLS, observed / 2):
                raise DataError(
                    f"{distinct:,} of the {observed:,} values are distinct, and a context tree needs symbols that "
                    "recur. Cut numbers into a few levels, choose another column, or give a longer text."
                )

    def without(self, start: int, stop: int) -> "Sample":
        codes = self.codes.copy()
        codes[start:stop] = MISSING
        return replace(self, codes=codes)

    def counts_at(self, trie: Trie, positions: Ints) -> Floats:
        """N(s, a) at every node, over some positions only."""
        return self._counts(trie, walking.nodes_at(self.codes, positions, trie.first_child), positions)

    def counts_and_gains(self, trie: Trie) -> tuple[Floats, Floats]:
        """N(s, a) at every node of any trie, and the bits that splitting it once saves, even if it is a leaf."""
        m, positions = self.m, np.flatnonzero(self.scored)
        nodes = walking.nodes_at(self.codes, positions, trie.first_child)
        counts = self._counts(trie, nodes, positions)
        older = self.codes[positions - trie.depths[nodes] - 1]
        # Only the cells that occur are listed: on a large alphabet, the leaves' children have far too many.
        cells, tally = np.unique(((nodes * m + older) * m + self.codes[positions])[older >= 0], return_counts=True)
        above, older_of, next_of = np.nonzero(counts[1:].reshape(-1, m, m))
        cells = np.append(cells, (trie.inner[above] * m + older_of) * m + next_of)
        tally = np.append(tally, counts[1 + above * m + older_of, next_of])
        node, child = cells // m**2, cells // m
        ratio = tally / np.bincount(child, tally)[child] * counts.sum(axis=1)[node] / counts[node, cells % m]
        return counts, np.bincount(node, tally * np.log2(ratio), len(trie)).astype(float)

    def _counts(self, trie: Trie, nodes: Ints, positions: Ints) -> Floats:
        cells = nodes * self.m + self.codes[positions]
        return trie.pooled(np.bincount(cells, minlength=len(trie) * self.m).reshape(-1, self.m).astype(float))


@dataclass(frozen=True, eq=False)
class Pasts:
    """The scored positions of a sample, in the order of their pasts read backwards."""

    sample: Sample
    order: Ints

    def counts(self, trie: Trie) -> Floats:
        """N(s, a) at every node, in time linear in n however deep the trie."""
        return trie.pooled(walking.count_sorted(self.sample.codes, self.order, trie.first_child, trie.depths, trie.m))


class Branches(NamedTuple):
    """The compact trie: one branch for each context that two pasts share and do not both extend alike.

    A branch owns `size` positions of the sorted pasts from `start`. Children come before parents; the root is last.
    `cost` is that of its symbols under one law, in nats, and `gain` is what splitting it once saves.
    """

    start: Ints
    size: Ints
    depth: Ints
    parent: Ints
    cost: Floats
    gain: Floats

    def only(self, kept: Ints) -> "Branches":
        """Some branches, in a new order. The parent of each must be among them."""
        rank = np.full(len(self.parent) + 1, -1, np.int32)
        rank[kept] = np.arange(len(kept))
        chosen = Branches._make(field[kept] for field in self)
        return chosen._replace(parent=rank[chosen.parent])

    @property
    def splits(self) -> Ints:
        """How many nodes of the complete tree each branch stands for: the length of its edge."""
        return self.depth - np.append(self.depth, -1)[self.parent]

    def trie(self, pasts: Pasts) -> Trie:
        """The complete tree that splits exactly these branches, which must be in order of parents first."""
        splits, m = self.splits, pasts.sample.m
        require_room(int(splits.sum()), m)
        last = np.cumsum(splits) - 1
        split = np.arange(splits.sum())
        above = split - 1
        above[last - splits + 1] = last[self.parent]
        oldest = np.repeat(pasts.order[self.start] - self.depth + last, splits) - split
        inner = 1 + above * m + pasts.sample.codes[oldest]
        inner[:1] = 0
        return Trie(m, inner)


def grow(
    sample: Sample,
    depth: int | None = None,
    *,
    prior: float = 0.0,
    negligible: float = -np.inf,
    progress: Progress | None = None,
) -> tuple[Pasts, Branches]:
    """Sort the pasts to `depth` (by default the sample's limit), and find their branches.

    Pasts that fit in a machine word are sorted as integers. Longer ones need a suffix array, unless every context
    that is still tied at the word's end has a `negligible` cost, which no deeper split could repay.
    """
    report = stage(progress)
    depth = sample.depth if depth is None else depth
    bits, position_bits = max(sample.m - 1, 1).bit_length(), len(sample.codes).bit_length()
    width = min(depth, (63 - sorting.LENGTH_BITS - position_bits) // bits)
    order, shared = np.empty(sample.n, np.int32), np.empty(sample.n, np.int32)
    report(0.0)
    _sort_words(sample, width, bits, position_bits, order, shared)
    report(0.25)
    if width == depth or negligible > 0 or shared.max() < width:
        branches = _branches(sample, order, shared, prior)
        tied = np.flatnonzero(branches.depth == width)
        if width == depth or not (branches.cost[tied] > negligible).any():
            branches.gain[tied] = 0
            return Pasts(sample, order), branches
        del branches
    report(0.4)
    ends = _sort_prefixes(sample)
    report(0.7)
    sorting.read_suffix_array(sample.codes, sample.scored, ends, depth, order, shared)
    del ends
    report(0.85)
    branches = _branches(sample, order, shared, prior)
    branches.gain[branches.depth == depth] = 0
    return Pasts(sample, order), branches


def _sort_words(sample: Sample, width: int, bits: int, position_bits: int, order: Ints, shared: Ints) -> None:
    keys = np.empty(sample.n, np.int64)
    sorting.pack_pasts(sample.codes, sample.scored, width, bits, position_bits, keys)
    keys.sort()
    sorting.unpack_pasts(keys, width, bits, position_bits, order, shared)


def _sort_prefixes(sample: Sample) -> Ints:
    from pydivsufsort import divsufsort

    backwards = (sample.codes[::-1] + 1).astype(np.uint8 if sample.m < 256 else np.uint16)
    return (len(backwards) - 1 - divsufsort(backwards)).astype(np.int32, copy=False)


def _branches(sample: Sample, order: Ints, shared: Ints, prior: float) -> Branches:
    links, costs = np.empty((4, sample.n + 1), np.int32), np.empty((2, sample.n + 1))
    strands = sample.max_depth is None
    found = branching.find_branches(sample.codes, order, shared, sample.m, prior, strands, links, costs)
    return Branches(*links[:, :found], *costs[:, :found])
