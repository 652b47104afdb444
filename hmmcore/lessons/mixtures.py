"""The mixture inequality on a series short enough to sum over every path of states. All in bits."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from hmmcore.errors import DataError
from hmmcore.hmm import fit_hmm, mixture_log_probability, regret_bound
from hmmcore.lessons.universal import BIT
from hmmcore.work import Progress, stage

MOST_VALUES = 10
LARGEST_VALUE = 1000


def mixture_regrets(
    values: Sequence[float], family: str, k: int, tau: float, progress: Progress | None = None
) -> pd.DataFrame:
    """For each prefix length n: −log₂ of the best k-state likelihood, −log₂ q_k, their difference, and its bound.

    Gaussian states have variance 1. The first n is the first with k different values, which a fit needs.
    """
    x = np.asarray(values, dtype=float)
    if not 2 <= len(x) <= MOST_VALUES or not (np.abs(x) <= LARGEST_VALUE).all():
        raise DataError(f"Give 2 to {MOST_VALUES} numbers, none larger than {LARGEST_VALUE:,} in size.")
    if family == "poisson" and (unfit := (x < 0) | (x % 1 != 0)).any():
        raise DataError(f"Poisson states emit whole numbers from 0 up, and {x[unfit][0]:g} is not one.")
    lengths = [n for n in range(2, len(x) + 1) if len(set(x[:n])) >= k]
    if not lengths:
        raise DataError(f"{k} states need at least {k} different values.")
    rows = []
    for n in lengths:
        stage(progress)(n / (len(x) + 1))
        # A fit refuses more parameters than values. Copies of the series lift that, and leave the maximiser as it is.
        copies = [x[:n]] * (k * (k + 1) // n + 1)
        best = fit_hmm(copies, family, k, initial="free", variance=1.0 if family == "gaussian" else "own")
        mixture = mixture_log_probability(x[:n], family, k, tau=tau)
        rows.append([-best.log_likelihood(x[:n]), -mixture, regret_bound(x[:n], family, k, tau=tau)])
    table = pd.DataFrame(np.array(rows) / BIT, pd.Index(lengths, name="n"), ["best", "mixture", "bound"])
    return table.assign(regret=table["mixture"] - table["best"])
