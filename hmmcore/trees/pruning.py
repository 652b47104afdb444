"""The Context algorithm of Bühlmann and Wyner, "Variable length Markov chains"."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from hmmcore.errors import DataError
from hmmcore.trees.kernels.branching import with_ancestors
from hmmcore.trees.pasts import Sample, grow
from hmmcore.trees.tree import Context, ContextTree
from hmmcore.trees.trie import Trie
from hmmcore.work import Progress, stage


class PrunedTree(ContextTree):
    """Children are pruned one by one, and those pruned from a node share one law, that of their pooled counts."""

    cutoff: float
    states: list[Context]
    """The contexts in the authors' sense: the nodes kept that lack a child. Each has m − 1 parameters."""
    contrast: float
    """−log-likelihood in nats, each symbol under the maximum-likelihood law of the deepest node kept on its past."""

    @property
    def dimension(self) -> int:
        return len(self.states) * (len(self.alphabet) - 1)


def context_algorithm(
    data: Any,
    cutoff: float | None = None,
    max_depth: int | None = None,
    *,
    alphabet: Iterable[Hashable] | None = None,
    progress: Progress | None = None,
) -> PrunedTree:
    """Grow every context seen twice, then prune each leaf s with Σₐ N(s, a)·ln[p̂(a|s) / p̂(a|parent)] ≤ `cutoff`.

    The default cutoff is half the 95% quantile of χ² with m − 1 degrees of freedom, as in R's VLMC.
    """
    sample = Sample.of(data, alphabet, max_depth)
    sample.require_learnable()
    if cutoff is None:
        from scipy.special import chdtri

        cutoff = float(chdtri(sample.m - 1, 0.05) / 2)
    if not 0 < cutoff < np.inf:
        raise DataError(f"The cutoff must be a positive number, not {cutoff}.")
    pasts, branches = grow(sample, negligible=cutoff, progress=stage(progress, 0, 0.7))

    # A child's gain is part of its parent's split's, so only splits that gain the cutoff can keep one.
    promising = with_ancestors(branches.gain > cutoff, branches.parent.astype(np.int64))
    grown = branches.only(np.flatnonzero(promising)[::-1]).trie(pasts)
    counts = pasts.counts(grown)
    stage(progress)(0.85)
    logs = np.log(np.where(counts > 0, grown.laws(counts, prior=0.0), 1))
    gains = np.einsum("sa,sa->s", counts, logs - logs[grown.parents])
    kept = with_ancestors((gains > cutoff) & (counts.sum(axis=1) >= 2), grown.parents)
    kept[0] = True

    kept_children = kept[1:].reshape(-1, sample.m).sum(axis=1)
    still_split = kept_children > 0
    nodes = np.flatnonzero(np.append(True, np.repeat(still_split, sample.m)))
    trie = Trie(sample.m, np.searchsorted(nodes, grown.inner[still_split]))
    kept, counts = kept[nodes], counts[nodes]
    own = counts * kept[:, None]
    own[trie.inner] -= own[1:].reshape(-1, sample.m, sample.m).sum(axis=1)
    laws = trie.laws(np.where(own.any(axis=1, keepdims=True), own, counts * kept[:, None]))

    tree = PrunedTree.from_nodes(sample.alphabet, trie, laws, counts)
    is_state, words = kept.copy(), trie.words()
    is_state[trie.inner] = kept_children[still_split] < sample.m
    tree.cutoff, tree.states = cutoff, [tree.labels(words[node]) for node in np.flatnonzero(is_state)]
    tree.contrast = -float(np.sum(own * np.log(np.where(own > 0, trie.laws(own, prior=0.0), 1))))
    return tree
