"""The mixture inequalities and the penalty of Chambaz, Garivier and Gassiat.

The mixture q_k averages over every parameter of k states: Dirichlet(½) transition rows, and means that are N(0, τ²)
for Gaussian data of unit variance or Gamma(½, rate τ) for counts. Everything is in nats.
"""

from itertools import product

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln, logsumexp

from hmmcore.arrays import Floats
from hmmcore.errors import DataError, require_choice
from hmmcore.limits import require_at_most

ALPHA = 2.1
DEFAULT_TAU = {"gaussian": 3.0, "poisson": 0.1}
MOST_PATHS = 300_000


def regret_bound(
    values: ArrayLike,
    family: str,
    k: int,
    *,
    tau: float | None = None,
    dependence: str = "markov",
    n_sequences: int = 1,
) -> float:
    """An upper bound on sup_θ ln p_θ(values) − ln q_k(values). Categorical values are counts of each symbol."""
    x = np.asarray(values, dtype=float)
    n = x.sum() if family == "categorical" else len(x)
    chain = n_sequences * np.log(k) + k * _kt_regret(k, n) if dependence == "markov" else _kt_regret(k, n)
    if family == "categorical":
        return float(chain + k * _kt_regret(len(x), n))
    tau = _checked_tau(family, tau)
    if family == "gaussian":
        return float(chain + k / 2 * np.log1p(n * tau**2 / k) + k * np.abs(x).max() ** 2 / (2 * tau**2))
    return float(chain + k / 2 * np.log1p(n / (k * tau)) + k * tau * x.max())


def mdl_penalties(bounds: Floats, n: int, alpha: float) -> Floats:
    """pen(k) = Σ_{ℓ≤k} [bound(ℓ) + (α/2)·ln n], for which P(too many states) ≤ 1/(n^(α/2) − 1)."""
    if not 0 < alpha < np.inf:
        raise DataError(f"alpha must be a positive number, not {alpha!r}.")
    return np.cumsum(bounds + alpha / 2 * np.log(n))


def mixture_log_probability(
    values: ArrayLike, family: str, k: int, *, tau: float | None = None, dependence: str = "markov"
) -> float:
    """ln q_k(values), exactly. It sums over all kⁿ paths of states, so it is for tiny n."""
    x, tau = np.asarray(values, dtype=float), _checked_tau(family, tau)
    require_at_most(k ** min(len(x), 64), MOST_PATHS, "paths of states")
    visits = np.eye(k)[np.array(list(product(range(k), repeat=len(x))))]
    sizes, sums = visits.sum(axis=1), x @ visits
    if dependence == "markov":
        chain = _log_kt(visits[:, :-1].mT @ visits[:, 1:]).sum(axis=1) - np.log(k)
    else:
        chain = _log_kt(sizes)
    if family == "gaussian":
        states = tau**2 * sums**2 / (2 + 2 * sizes * tau**2) - np.log1p(sizes * tau**2) / 2
        common = -(x @ x + len(x) * np.log(2 * np.pi)) / 2
    else:
        states = np.log(tau / np.pi) / 2 + gammaln(sums + 0.5) - (sums + 0.5) * np.log(sizes + tau)
        common = -gammaln(x + 1).sum()
    return float(logsumexp(chain + states.sum(axis=1)) + common)


def _kt_regret(m: int, n: float) -> float:
    """(m − 1)/2·ln n + c′: the most that Krichevsky and Trofimov's code loses on n draws from m symbols."""
    return (m - 1) / 2 * np.log(n) - gammaln(m / 2) + gammaln(0.5) + m * (m - 1) / (4 * n) + 1 / (12 * n)


def _log_kt(counts: Floats) -> Floats:
    m = counts.shape[-1]
    return gammaln(m / 2) - gammaln(counts.sum(axis=-1) + m / 2) + (gammaln(counts + 0.5) - gammaln(0.5)).sum(axis=-1)


def _checked_tau(family: str, tau: float | None) -> float:
    require_choice("family", family, tuple(DEFAULT_TAU))
    if tau is not None and not 0 < tau < np.inf:
        raise DataError(f"tau must be a positive number, not {tau!r}.")
    return DEFAULT_TAU[family] if tau is None else tau
