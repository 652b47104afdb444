"""The codes that a context tree competes with, all on the symbols that its path scores."""

from typing import NamedTuple

import numpy as np

from hmmcore.trees.paths import TreePath, chains_of
from hmmcore.trees.weighting import weighted_bits
from hmmcore.work import Progress, stage


class RivalCodes(NamedTuple):
    """Lengths in bits. The chain is the fixed-order one of shortest two-part code, which is BIC's choice."""

    raw: float
    """n·log₂ m."""
    chain_order: int
    chain_model: float
    chain_data: float
    ctw: float


def rival_codes(path: TreePath, progress: Progress | None = None) -> RivalCodes:
    """The raw size, the best fixed-order chain and CTW with β = ½, under the path's own depth limit."""
    sample = path.pasts.sample
    chains = chains_of(sample, stage(progress, 0, 0.3))
    best = chains.row(1.0)
    model, data = (float(bits[best]) for bits in chains.description_bits())
    ctw = weighted_bits(sample, 0.5, stage(progress, 0.3, 1))
    return RivalCodes(sample.n * float(np.log2(sample.m)), best, model, data, ctw)
