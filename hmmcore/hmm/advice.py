"""What a careful analyst would notice about the data, or about a fit, in plain sentences."""

from typing import Any

import numpy as np

from hmmcore.data.datasets import Series, Symbols
from hmmcore.hmm.model import HMM

OUTLIER_GAP = 5.0


def suggest_family(data: Series | Symbols) -> str:
    """Categorical for symbols, Poisson for counts whose neighbours differ by about their square root, else Gaussian."""
    if isinstance(data, Symbols):
        return "categorical"
    x = data.values[data.observed]
    if x.ndim > 1 or len(x) < 2 or x.min() < 0 or (x != np.round(x)).any():
        return "gaussian"
    # Within a state √count has standard deviation ½, so the median gap between neighbours is 0.48.
    gap = np.median(np.abs(np.diff(np.sqrt(x))))
    return "poisson" if x.mean() < 5 or (0.25 < gap < 1 and x.mean() < 50) else "gaussian"


def data_notes(data: Series | Symbols, *, ties: bool = True) -> list[str]:
    """Outliers, trends, and heavy `ties`."""
    if isinstance(data, Symbols) or data.values.ndim > 1:
        return []
    steps = np.flatnonzero(data.observed)
    x = data.values[steps]
    notes: list[str] = []
    if len(x) < 20:
        return notes
    low, middle, high = np.quantile(x, [0.02, 0.5, 0.98])
    beyond = np.maximum(x - high, low - x) > OUTLIER_GAP * (high - low)
    if high > low and beyond.any():
        worst = int(np.argmax(np.abs(x - middle)))
        others = f", as do {beyond.sum() - 1} more" if beyond.sum() > 1 else ""
        notes.append(f"The value {x[worst]:.6g} in {data.place(steps[worst])} lies far from the rest{others}.")
    if ties:
        notes += _heavy_tie(x)
    if data.n_sequences == 1 and _drifts(x):
        notes.append("The series trends or wanders, so states may only slice its level. Try its differences.")
    return notes


def _heavy_tie(x: Any) -> list[str]:
    values, counts = np.unique(x, return_counts=True)
    top = int(np.argmax(counts))
    beside = np.r_[counts[max(top - 1, 0) : top], counts[top + 1 : top + 2], 0].max()
    if counts[top] >= max(5, 0.03 * len(x), 4 * beside) and len(values) > 20:
        return [f"The value {values[top]:.6g} is repeated {counts[top]:,} times."]
    return []


def _drifts(x: Any) -> bool:
    """The level moves far for the size of its steps, and does so bit by bit rather than by a few switches."""
    spread = np.diff(np.quantile(x, [0.1, 0.9]))[0]
    steps = np.abs(np.diff(x))
    levels = np.array([np.median(block) for block in np.array_split(x, 10)])
    moves = np.diff(levels)
    steady = abs(np.sign(moves).sum()) >= 7 and np.median(np.abs(moves)) > 0.05 * spread
    lag = max(len(x) // 50, 10)
    growing = np.median(np.abs(x[lag:] - x[:-lag])) > 2.5 * np.median(steps) > 0
    return bool(steady or (growing and np.median(steps) < 0.1 * spread))


def identifiability_notes(model: HMM, n: int) -> list[str]:
    """Which of the three conditions for identifying an HMM from triples nearly fails, at this sample size."""
    if model.n_states == 1:
        return []
    checks, notes = identifiability(model), []
    weak = max(0.15, min(0.3, 4 / np.sqrt(n)))
    if checks["invertible"] < weak:
        notes.append(
            "The transition matrix is nearly singular: the next state hardly depends on the present one, "
            "so the emission densities cannot be told from their mixture."
        )
    if checks["irreducible"] < max(0.02, 10 / n):
        state = int(np.argmin(model.stationary))
        notes.append(
            f"State {state + 1} is rarely visited ({model.stationary[state]:.1%}), so its density is uncertain."
        )
    elif checks["mixing"] < 5 / n:
        notes.append("The chain is nearly reducible: it switches so rarely that the states' shares are unknown.")
    if checks["aperiodic"] < 0.03:
        notes.append("The chain is nearly periodic: it cycles through its states in lockstep.")
    if checks["independent"] < weak:
        notes.append(
            "The emission densities are nearly linearly dependent: one is almost a mixture of the others, "
            "so fewer states may do."
        )
    return notes


def identifiability(model: HMM) -> dict[str, float]:
    """How far each condition is from failing, on a scale where 0 is failure and 1 is ideal.

    invertible: the least singular value of D^½·Q·D^(−½), with D = diag(π).
    irreducible: the rarest state's share. mixing: the distance from 1 of the second eigenvalue of Q.
    aperiodic: 1 − the largest modulus of an eigenvalue away from the positive axis.
    independent: the least singular value of the densities, each of unit norm in L² of their mixture's inverse.
    """
    root = np.sqrt(model.stationary)
    eigenvalues = np.linalg.eigvals(model.transition)
    turning = np.abs(eigenvalues[np.abs(np.angle(eigenvalues)) > 0.2])
    rng = np.random.default_rng(0)
    points = np.concatenate([model.emissions.draw(state, 1000, rng) for state in range(model.n_states)])
    logs = model.emissions.log_density(points)
    shares = np.exp(logs - logs.max(axis=0))
    shares /= shares.sum(axis=0)
    shares /= np.linalg.norm(shares, axis=1, keepdims=True)
    return {
        "invertible": float(np.linalg.svd(root[:, None] * model.transition / root, compute_uv=False).min()),
        "irreducible": float(model.stationary.min()),
        "mixing": float(np.sort(np.append(np.abs(1 - eigenvalues), 1.0))[1]),
        "aperiodic": float(1 - turning.max(initial=0.0)),
        "independent": float(np.linalg.svd(shares, compute_uv=False).min()),
    }
