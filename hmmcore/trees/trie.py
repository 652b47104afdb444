"""The shape of a complete context tree, as arrays."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hmmcore.arrays import Floats, Ints
from hmmcore.limits import require_at_most
from hmmcore.trees.kernels import walking

MAX_CELLS = 60_000_000

Word = tuple[int, ...]
"""A context as symbol codes, newest first: the way down from the root."""


@dataclass(frozen=True, eq=False)
class Trie:
    """Node 0 is the root, and the children of `inner[j]` are the nodes 1 + j·m to m + j·m, one per older symbol.

    A node is split after its parent, so the first k splits are a trie too, with the same node numbers.
    """

    m: int
    inner: Ints

    def __post_init__(self) -> None:
        require_room(len(self.inner), self.m)

    @classmethod
    def splitting(cls, words: Iterable[Word], m: int) -> "Trie":
        """The trie whose inner nodes are these words, which must include the parent of each."""
        rank = {word: j for j, word in enumerate(sorted(words, key=lambda word: (len(word), word)))}
        return cls(m, np.array([1 + rank[word[:-1]] * m + word[-1] if word else 0 for word in rank], np.int64))

    def __len__(self) -> int:
        return 1 + len(self.inner) * self.m

    @cached_property
    def first_child(self) -> Ints:
        """0 at a leaf."""
        first = np.zeros(len(self), np.int64)
        first[self.inner] = np.arange(1, len(self), self.m)
        return first

    @cached_property
    def parents(self) -> Ints:
        """The root is its own parent."""
        return np.append(0, np.repeat(self.inner, self.m))

    @cached_property
    def depths(self) -> Ints:
        return walking.node_depths(self.inner, self.m)

    @cached_property
    def leaves(self) -> Ints:
        return np.flatnonzero(self.first_child == 0)

    def words(self) -> list[Word]:
        words: list[Word] = [()]
        for node in self.inner.tolist():
            words.extend([(*words[node], symbol) for symbol in range(self.m)])
        return words

    def word(self, node: int) -> Word:
        symbols = []
        while node:
            split, symbol = divmod(node - 1, self.m)
            symbols.append(symbol)
            node = int(self.inner[split])
        return tuple(reversed(symbols))

    def leaves_under(self, node: int) -> Ints:
        level, found = np.array([node]), []
        while len(level):
            first = self.first_child[level]
            found.append(level[first == 0])
            level = (first[first > 0, None] + np.arange(self.m)).ravel()
        return np.concatenate(found)

    def find(self, word: Iterable[int]) -> int:
        """The deepest node on the way to a word."""
        node = 0
        for symbol in word:
            if not self.first_child[node] or symbol < 0:
                break
            node = int(self.first_child[node]) + symbol
        return node

    def pooled(self, weights: Floats) -> Floats:
        """Add to each inner node's row, in place, the rows of its descendants."""
        walking.pool_upwards(self.inner, weights)
        return weights

    def laws(self, weights: Floats, prior: float = 0.5) -> Floats:
        """Krichevsky–Trofimov laws, (count + ½) / (total + m/2). An unseen node predicts as its parent does."""
        return walking.estimate_laws(self.inner, weights, prior)


def require_room(splits: int, m: int) -> None:
    require_at_most((1 + splits * m) * m, MAX_CELLS, "probabilities in one context tree")
