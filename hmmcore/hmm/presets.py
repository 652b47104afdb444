"""Named models to simulate from. Some are there to fail."""

from dataclasses import dataclass

import numpy as np

from hmmcore.arrays import Floats
from hmmcore.hmm.model import HMM

Matrix = tuple[tuple[float, ...], ...]

PAPERS_TWO = ((0.8, 0.2), (0.3, 0.7))
PAPERS_THREE = ((0.8, 0.1, 0.1), (0.2, 0.7, 0.1), (0.1, 0.2, 0.7))
STICKY_TWO = ((0.9, 0.1), (0.1, 0.9))
STICKY_THREE = ((0.9, 0.05, 0.05), (0.05, 0.9, 0.05), (0.05, 0.05, 0.9))
DEFAULT_SEPARATION = 0.6
TWO_BETAS = ("beta(2, 5)", "beta(4, 2)")


@dataclass(frozen=True)
class Preset:
    title: str
    story: str
    transition: Matrix
    laws: tuple[str, ...]
    n: int

    @property
    def model(self) -> HMM:
        return HMM(self.transition, self.laws)


def separated(separation: float) -> tuple[str, ...]:
    """Three Beta laws that are well apart at 1, and merge into one at 0."""
    return tuple(f"beta({5 + side * 3.5 * separation:.4g}, {5 - side * 3.5 * separation:.4g})" for side in (-1, 0, 1))


def stickiness_range(transition: Floats) -> tuple[float, float]:
    """The least mean chance of staying that `with_stickiness` can reach, and the matrix's own."""
    leaving = 1 - np.diag(transition)
    return (float(1 - leaving.mean() / leaving.max()) if leaving.any() else 1.0), float(1 - leaving.mean())


def with_stickiness(transition: Floats, stickiness: float) -> Floats:
    """I + λ·(Q − I), with λ such that the diagonal has this mean. The states keep their long-run shares."""
    lowest, own = stickiness_range(transition)
    still = np.eye(len(transition))
    return (still + (1 - max(stickiness, lowest)) / (1 - own) * (transition - still)).clip(0) if own < 1 else transition


HMM_PRESETS = {
    "two-betas": Preset(
        "Two states (papers)", "De Castro, Gassiat and Lacour's first experiment.", PAPERS_TWO, TWO_BETAS, 50_000
    ),
    "three-betas": Preset(
        "Three states (papers)",
        "The three-state experiment, at the size of Lehéricy's figure.",
        PAPERS_THREE,
        ("beta(1.5, 5)", "beta(6, 6)", "beta(7, 2)"),
        3000,
    ),
    "three-gaussians": Preset(
        "Three Gaussians",
        "Means two standard deviations apart. The histogram alone would not show three.",
        STICKY_THREE,
        ("normal(0, 1)", "normal(2, 1)", "normal(4, 1)"),
        1000,
    ),
    "three-poissons": Preset(
        "Three Poisson rates", "Counts from quiet, busy and hectic spells.", STICKY_THREE,
        ("poisson(1)", "poisson(5)", "poisson(11)"), 500,
    ),
    "smooth-and-rough": Preset(
        "One smooth, one rough",
        "No single basis size suits both states.",
        STICKY_TWO,
        ("beta(2, 3)", "0.4 beta(20, 80) + 0.3 beta(60, 60) + 0.3 beta(80, 20)"),
        10_000,
    ),
    "equal-means": Preset(
        "Equal means and variances",
        "The states differ only in shape, which Gaussian states cannot see.",
        ((0.97, 0.03), (0.03, 0.97)),
        ("normal(0, 1)", "0.5 normal(-0.95, 0.31) + 0.5 normal(0.95, 0.31)"),
        5000,
    ),
    "skewed": Preset(
        "Skewed emissions",
        "Two states. Gaussian BIC adds more, only to copy the skew.",
        STICKY_TWO,
        ("gamma(2, 1)", "lognormal(1.9, 0.45)"),
        3000,
    ),
    "separation": Preset(
        "Close states",
        "As the densities merge, the parameters go first, then the choice of K. The law of triples stays accurate.",
        PAPERS_THREE,
        separated(DEFAULT_SEPARATION),
        5000,
    ),
    "two-columns": Preset(
        "Two columns",
        "One state is a round cloud, and the other lies along a diagonal.",
        STICKY_TWO,
        ("beta(3, 6) x beta(6, 3)", "0.5 beta(6, 8) x beta(3, 9) + 0.5 beta(10, 3) x beta(7, 5)"),
        5000,
    ),
    "no-states": Preset(
        "Fails: no hidden states", "Independent lognormal values. Any state found is invented.", ((1.0,),),
        ("lognormal(0, 1)",), 2000,
    ),
    "independent": Preset(
        "Fails: independent states",
        "The rows of Q are equal, so Q is singular and only the mixture can be known.",
        ((0.5, 0.5), (0.5, 0.5)),
        TWO_BETAS,
        10_000,
    ),
    "rare-state": Preset(
        "Fails: a rare state", "One step in two hundred is in the second state.", ((0.998, 0.002), (0.4, 0.6)),
        TWO_BETAS, 3000,
    ),
    "too-little": Preset(
        "Fails: too little data", "The papers' two states, from 60 values.", PAPERS_TWO, TWO_BETAS, 60
    ),
}  # fmt: skip
