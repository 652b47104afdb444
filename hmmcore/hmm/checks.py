"""The signs that a fitted model is wrong, or that its states are not real, in plain sentences."""

from itertools import combinations
from typing import Any

import numpy as np
from scipy import special

from hmmcore.arrays import Floats, Ints
from hmmcore.hmm.diagnostics import autocorrelations, pseudo_residuals, stay_lengths
from hmmcore.hmm.model import HMM

LEVEL = 0.001
"""Of each test. Several are made of every fit, so a usual level would cry wolf."""


def check_fit(model: HMM, data: Any) -> dict[str, str]:
    """A sentence for each check that fails, under its name: search, memory, twins, shape, dependence or stays."""
    dataset = model.emissions.accept(data)
    n, found = int(dataset.observed.sum()), {}
    if model.fit is not None and model.fit.outcome != "converged":
        found["search"] = f"EM had not converged after {model.fit.steps:,} steps, so the likelihood may be higher."
    if model.n_states > 1:
        found |= _redundant_states(model, dataset, n)
    if n < 20:
        return found
    for residuals in pseudo_residuals(model, dataset).reshape(len(dataset), -1).T:
        if normality_p_value(residuals) < LEVEL:
            found["shape"] = "The pseudo-residuals are not normal, so the emission laws have the wrong shape."
        if independence_p_value(residuals, dataset.bounds) < LEVEL:
            found["dependence"] = "The pseudo-residuals are correlated: the data have memory that the states miss."
    if odd := _odd_stays(model, dataset):
        found["stays"] = f"Stays in state {', '.join(map(str, odd))} do not have the geometric lengths of the model."
    return found


def normality_p_value(residuals: Floats) -> float:
    """Neyman's smooth test, on the first four Legendre polynomials of Φ(residual). Fitting makes it conservative."""
    levels = 2 * special.ndtr(residuals[~np.isnan(residuals)]) - 1
    components = [(2 * degree + 1) * special.eval_legendre(degree, levels).mean() ** 2 for degree in range(1, 5)]
    return float(special.chdtrc(4, len(levels) * sum(components)))


def independence_p_value(residuals: Floats, bounds: Ints) -> float:
    """Box and Pierce's test, on the first ten autocorrelations."""
    table = autocorrelations(residuals, bounds, 10)
    return float(special.chdtrc(len(table), table["pairs"] @ table["correlation"] ** 2)) if len(table) else 1.0


def _redundant_states(model: HMM, data: Any, n: int) -> dict[str, str]:
    """States with the same row of Q are one state that emits a mixture. BIC says whether rows differ."""
    k, shares, fitted = model.n_states, model.stationary, model.log_likelihood(data)

    def could_share_a_row(states: list[int]) -> bool:
        transition = model.transition.copy()
        transition[states] = shares[states] @ transition[states] / shares[states].sum()
        loss = fitted - HMM(transition, model.emissions, model.initial).log_likelihood(data)
        return loss < (len(states) - 1) * (k - 1) / 2 * np.log(n)

    if could_share_a_row(list(range(k))):
        return {"memory": "The states show no memory, so they may only be copying the shape of the histogram."}
    roots = np.sqrt(model.transition)
    for i, j in sorted(combinations(range(k), 2), key=lambda pair: -roots[pair[0]] @ roots[pair[1]])[:3]:
        if could_share_a_row([i, j]):
            return {"twins": f"States {i + 1} and {j + 1} lead to the same futures: they may be one, of another shape."}
    return {}


def _odd_stays(model: HMM, data: Any) -> list[int]:
    """The states whose decoded stays are further from the expected than Dvoretzky, Kiefer and Wolfowitz allow."""
    odd = []
    for state, table in stay_lengths(model, data).groupby("state"):
        # Far out, a few stays that their sequence did not cut short would decide the curve.
        count = table["stays"].iloc[0]
        gap = (table["decoded"] - table["expected"])[table["stays"].shift(fill_value=count) >= count / 4].abs().max()
        if gap > 0.03 + np.sqrt(np.log(2 / LEVEL) / (2 * count)):
            odd.append(state)
    return odd
