"""A context tree as a finite automaton, and its stationary law."""

from typing import NamedTuple

import numpy as np

from hmmcore.arrays import Floats, Ints
from hmmcore.trees.kernels import walking
from hmmcore.trees.trie import Trie, Word, require_room

POWER_STEPS = 1000
RESTART = 1e-13


class Stationary(NamedTuple):
    """The states are the leaves of the smallest refinement of a tree in which leaf and symbol give the next leaf.

    `after[s, a]` is the next node, and `laws[s]` the law of the next symbol given the past s and nothing older.
    """

    after: Ints
    laws: Floats
    entropy_rate: float
    """Σ π(s)·H(p(·|s)), in bits per symbol."""

    @classmethod
    def of(cls, trie: Trie, laws: Floats) -> "Stationary":
        closed = _closure(trie)
        after = walking.successors(closed.inner, closed.first_child, trie.m)
        leaves, words = closed.leaves, closed.words()
        leaf_laws = laws[[trie.find(words[leaf]) for leaf in leaves]]
        masses = np.zeros((len(closed), trie.m))
        masses[leaves] = leaf_laws * _stationary_law(np.searchsorted(leaves, after[leaves]), leaf_laws)[:, None]
        entropy = float(np.sum(masses[leaves] * np.log2(1 / np.where(leaf_laws > 0, leaf_laws, 1))))
        conditional = closed.laws(closed.pooled(masses), prior=0.0)
        conditional[leaves] = leaf_laws
        return cls(after, conditional, entropy)

    def masses(self, trie: Trie) -> Floats:
        """P(context, then symbol) at each node of any trie on the same alphabet."""
        return walking.string_masses(trie.inner, self.after, self.laws)


def _closure(trie: Trie) -> Trie:
    """Split until each inner node, less its newest symbol, is an inner node too."""
    words = trie.words()
    inner: set[Word] = set()
    for node in trie.inner:
        word = words[node]
        while word not in inner:
            inner.add(word)
            word = word[1:]
        require_room(len(inner), trie.m)
    return Trie.splitting(inner, trie.m)


def _stationary_law(after: Ints, laws: Floats) -> Floats:
    """The long-run law from a uniform start, which is the stationary law whenever there is only one."""
    states = len(laws)
    law = np.full(states, 1 / states)
    for _ in range(POWER_STEPS):
        moved = np.bincount(after.ravel(), (law[:, None] * laws).ravel(), states)
        if np.abs(moved - law).sum() < 1e-14:
            return moved / moved.sum()
        law = 0.75 * moved + 0.25 * law  # a lazy chain has no period

    # The chain mixes slowly. With a vanishing chance of restarting, its law solves a regular linear system.
    from scipy import sparse
    from scipy.sparse.linalg import spsolve

    moves = sparse.csc_array(
        (laws.ravel(), (after.ravel(), np.repeat(np.arange(states), laws.shape[1]))), (states,) * 2
    )
    law = np.abs(spsolve((1 + RESTART) * sparse.eye_array(states, format="csc") - moves, law))
    return law / law.sum()
