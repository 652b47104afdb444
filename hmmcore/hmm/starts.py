"""Varied starting points for EM."""

import numpy as np

from hmmcore.arrays import Floats, Ints
from hmmcore.data.datasets import Symbols
from hmmcore.hmm.families import Family
from hmmcore.hmm.kernels.chains import stationary_law
from hmmcore.hmm.kernels.em import INDEPENDENT, STATIONARY
from hmmcore.hmm.kernels.recursions import SMALLEST_PROBABILITY
from hmmcore.hmm.kernels.vectors import width_for

LEVELS = 12
MOST_SYMBOLS = 80
PAIR_STEPS = 60


def assemble(family: Family, transition: Floats, emissions: Floats, initial: Floats | None = None) -> Floats:
    """The kernels' parameter matrix, obeying the family's rule for the chain."""
    k, width = len(transition), width_for(len(transition))
    transition = np.maximum(transition / transition.sum(axis=1, keepdims=True), SMALLEST_PROBABILITY)
    if initial is None or family.chain in (STATIONARY, INDEPENDENT):
        initial = stationary_law(transition)
    theta = np.zeros((1 + width + len(emissions), width))
    theta[0, :k] = np.maximum(initial, SMALLEST_PROBABILITY)
    theta[1 : 1 + k, :k] = theta[0, :k] if family.chain == INDEPENDENT else transition
    theta[1 + width :, :k] = emissions
    return theta


def from_labels(family: Family, labels: Ints, k: int) -> Floats:
    pairs = np.bincount(labels[:-1] * k + labels[1:], minlength=k * k).reshape(k, k) + 1.0
    return assemble(family, pairs, family.from_labels(labels, k))


def ranks_of(family: Family) -> Floats:
    """(steps, columns): each step's rank, from −1 to 1, with 0 where it is missing."""
    values, counts = family.problem.values, family.problem.counts
    ranks = np.zeros(values.shape)
    for column in range(values.shape[1]):
        _, tie = np.unique(np.nan_to_num(values[:, column]), return_inverse=True)
        sizes = np.bincount(tie, counts)
        ranks[:, column] = ((2 * np.cumsum(sizes) - sizes) / family.n - 1)[tie] * (counts > 0)
    return ranks[family.problem.codes]


def segmented(family: Family, ranks: Floats, k: int, index: int, rng: np.random.Generator) -> Floats:
    """Cut a local average of some feature of the data into k levels, and take the levels for states.

    The feature is in turn the level, the level again, the spread, or a random shape. The first start is the plainest.
    """
    n, d = ranks.shape
    mixed = lambda: ranks[:, 0] if d == 1 else ranks @ rng.standard_normal(d) / np.sqrt(d)
    if index % 4 < 2:
        feature = mixed()
    else:
        feature = mixed() * mixed() if index % 4 == 2 else np.sin(rng.uniform(2, 12) * mixed() + rng.uniform(0, 7))
    if index % 4 and family.chain != INDEPENDENT:
        window = int(np.exp(rng.uniform(np.log(3), np.log(max(n / 10, 4)))))
        sums = np.cumsum(np.pad(feature, (window // 2 + 1, window - 1 - window // 2), mode="reflect"))
        feature = sums[window:] - sums[:-window]
    feature = feature + 1e-6 * rng.random(n)
    shares = np.cumsum(rng.dirichlet(np.full(k, 1.5)) if index else np.full(k, 1 / k))[:-1]
    sample = np.sort(feature[:: 1 + n // 1000])
    return from_labels(family, np.searchsorted(sample[(shares * len(sample)).astype(int)], feature), k)


def from_pairs(family: Family, ranks: Floats, k: int, count: int, rng: np.random.Generator) -> list[Floats]:
    """Starts that explain which value follows which, such as vowels and consonants, where averages see nothing.

    EM fits P(a, b) = Σ_ij J_ij·B_i(a)·B_j(b) to the table of successive levels, at a cost that does not grow with n.
    """
    if isinstance(family.data, Symbols):
        rarity = np.argsort(np.argsort(-family.problem.counts, kind="stable"))
        levels = np.minimum(rarity, MOST_SYMBOLS)[family.problem.codes]
    else:
        levels = ((ranks[:, rng.integers(ranks.shape[1])] + 1) * LEVELS / 2).astype(int)
    size = levels.max() + 1
    seen = np.bincount(levels[:-1] * size + levels[1:], minlength=size**2).reshape(size, size) + 1e-6
    joint, emitted = rng.exponential(size=(count, k, k)), seen.sum(axis=0) * rng.exponential(size=(count, k, size))
    for _ in range(PAIR_STEPS):
        emitted /= emitted.sum(axis=2, keepdims=True)
        ahead = joint @ emitted
        ratio = seen / (emitted.mT @ ahead)
        behind = emitted @ ratio
        joint, emitted = joint * (behind @ emitted.mT), emitted * (ahead @ ratio.mT + joint.mT @ behind)
    thresholds = np.cumsum(emitted / emitted.sum(axis=1, keepdims=True), axis=1)[:, :-1]
    draws = rng.random(len(levels))
    labellings = ((draws > bounds[:, levels]).sum(axis=0) for bounds in thresholds)
    return [
        assemble(family, moves + 0.02 * moves.mean(), family.from_labels(labels, k))
        for moves, labels in zip(joint, labellings)
    ]


def neighbour(family: Family, theta: Floats, k: int, index: int, rng: np.random.Generator) -> Floats:
    """A start near a fit of k states: with one state removed and another split, or with its zeros let go."""
    if index % 3 and k > 2:
        return split(family, without(family, theta, k, int(rng.integers(k))), k, int(rng.integers(4 * k - 4)), rng)
    emissions, blur = theta[-family.n_rows :, :k], rng.uniform(0.05, 0.5)
    shares = (1 - blur) * np.eye(k) + blur * rng.dirichlet(np.ones(k), k)
    transition = (1 - blur) * theta[1 : 1 + k, :k] + blur * rng.dirichlet(np.ones(k), k)
    blurred = [family.nudged(column, 2, rng)[rng.integers(2)] for column in shares @ emissions.T]
    return assemble(family, transition, np.transpose(blurred))


def split(family: Family, theta: Floats, k: int, index: int, rng: np.random.Generator) -> Floats:
    """A fit of k − 1 states with one state split in two: each state in turn, then each again in another way."""
    kind, state = divmod(index, k - 1)
    old, new = family.nudged(theta[-family.n_rows :, state], kind, rng)
    share = 0.5 if kind < 2 else rng.uniform(0.03, 0.5)
    transition, emissions, _ = _with_twin(family, theta, k, state, share)
    emissions[:, state], emissions[:, -1] = old, new
    twins = slice(state, k, k - 1 - state)
    stickiness = 0.8 if kind < 2 else (0, 0.5, 0.9, 0.99)[rng.integers(4)]
    transition[twins, twins] *= 1 - stickiness
    for twin in state, -1:
        transition[twin, twin] += stickiness * theta[1 + state, state]
    if kind >= 2:
        transition *= np.exp(0.5 * rng.standard_normal((k, k)))
    return assemble(family, transition + 1e-3 * rng.random() ** 2, emissions)


def duplicated(family: Family, theta: Floats, k: int) -> Floats:
    """The same law as the fit of k − 1 states, written with k."""
    return assemble(family, *_with_twin(family, theta, k, 0, 0.5))


def without(family: Family, theta: Floats, k: int, state: int) -> Floats:
    """A fit of k states, less one."""
    kept = np.array([other for other in range(k) if other != state])
    rows = theta[1 + kept]
    transition = rows[:, kept] + rows[:, state, None] * theta[1 + state, kept] + 1e-4
    return assemble(family, transition, theta[-family.n_rows :, kept])


def _with_twin(family: Family, theta: Floats, k: int, state: int, share: float) -> tuple[Floats, Floats, Floats]:
    origin, portion = np.array([*range(k - 1), state]), np.ones(k)
    portion[state], portion[-1] = 1 - share, share
    return theta[1 + origin][:, origin] * portion, theta[-family.n_rows :, origin], theta[0, origin] * portion
