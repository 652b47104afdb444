"""Emissions from SciPy's distributions, and a short notation for them: "0.5 beta(12, 12) + 0.5 beta(20, 4)"."""

import re
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy import special

from hmmcore.arrays import Floats
from hmmcore.errors import DataError
from hmmcore.hmm.emissions import Emissions

NOTATION = {
    "normal(mean, sd)": lambda stats, mean, sd: stats.norm(mean, sd),
    "beta(a, b)": lambda stats, a, b: stats.beta(a, b),
    "gamma(shape, scale)": lambda stats, shape, scale: stats.gamma(shape, 0, scale),
    "lognormal(mean of ln, sd of ln)": lambda stats, mean, sd: stats.lognorm(sd, 0, np.exp(min(mean, 100))),
    "exponential(mean)": lambda stats, mean: stats.expon(0, mean),
    "uniform(low, high)": lambda stats, low, high: stats.uniform(low, high - low),
    "triangular(low, mode, high)": lambda stats, a, c, b: stats.triang((c - a) / (b - a or np.nan), a, b - a),
    "laplace(centre, scale)": lambda stats, centre, scale: stats.laplace(centre, scale),
    "student(df, centre, scale)": lambda stats, df, centre, scale: stats.t(df, centre, scale),
    "poisson(rate)": lambda stats, rate: stats.poisson(rate),
}
_TERM = re.compile(r"\s*(?P<weight>\d*\.?\d+)?\s*\*?\s*(?P<name>[a-z]+)\s*\((?P<arguments>[^()]*)\)\s*(?:\+(?=.)|$)")

Blend = list[tuple[float, Any]]
"""A mixture, as (weight, frozen distribution) pairs."""


class Laws(Emissions, family="scipy"):
    """For each state a frozen SciPy distribution, a list of (weight, distribution) pairs, or text in the notation."""

    def __init__(self, laws: Sequence[Any]) -> None:
        self.blends = [_as_blend(law) for law in laws]
        self.n_states = len(self.blends)
        kinds = {hasattr(law, "pmf") for blend in self.blends for _, law in blend}
        if len(kinds) != 1:
            raise DataError("The emission laws must be all continuous or all discrete.")
        self.discrete = kinds.pop()

    def log_density(self, points: Any) -> Floats:
        logs = lambda law: (law.logpmf if self.discrete else law.logpdf)(points)
        terms = [[np.log(weight) + logs(law) for weight, law in blend] for blend in self.blends]
        return np.stack([parts[0] if len(parts) == 1 else special.logsumexp(parts, axis=0) for parts in terms])

    def cdf(self, points: Floats) -> Floats:
        return np.stack([sum(weight * law.cdf(points) for weight, law in blend) for blend in self.blends])

    def draw(self, state: int, size: int, rng: np.random.Generator) -> np.ndarray:
        weights, laws = zip(*self.blends[state])
        samples = np.stack([law.rvs(size, random_state=rng) for law in laws])
        return samples[rng.choice(len(laws), size, p=weights), np.arange(size)]

    def moments(self) -> tuple[Floats, Floats]:
        means = np.array([sum(weight * law.mean() for weight, law in blend) for blend in self.blends])
        variances = [
            sum(weight * (law.var() + (law.mean() - mean) ** 2) for weight, law in blend)
            for blend, mean in zip(self.blends, means)
        ]
        return means, np.sqrt(variances)

    def to_dict(self) -> dict[str, Any]:
        def term(weight: float, law: Any) -> dict[str, Any]:
            _scipy_family(law.dist.name)
            named = {name: float(value) for name, value in law.kwds.items()}
            return {"weight": weight, "name": law.dist.name, "args": list(map(float, law.args)), "kwds": named}

        return {"laws": [[term(*pair) for pair in blend] for blend in self.blends]}

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Self:
        pair = lambda term: (term["weight"], _scipy_family(term["name"])(*term["args"], **term["kwds"]))
        return cls([[pair(term) for term in blend] for blend in fields["laws"]])


def _scipy_family(name: str) -> Any:
    from scipy import stats

    family = getattr(stats, name, None)
    if not isinstance(family, stats.rv_continuous | stats.rv_discrete):
        raise DataError(f"{name!r} is not one of SciPy's named distributions, so it cannot be saved or loaded.")
    return family


def _as_blend(law: Any) -> Blend:
    blend = _parse(law) if isinstance(law, str) else law if isinstance(law, list) else [(1.0, law)]
    for weight, part in blend:
        if not hasattr(part, "dist"):
            raise DataError(f"Expected a frozen SciPy distribution such as stats.beta(2, 5), not {part!r}.")
        if not weight > 0 or np.isnan(part.support()).any():
            raise DataError(f"The law {law if isinstance(law, str) else part.dist.name!r} has impossible parameters.")
    mass = sum(weight for weight, _ in blend)
    return [(float(weight / mass), part) for weight, part in blend]


def _parse(text: str) -> Blend:
    from scipy import stats

    blend, rest = [], text.lower().replace("−", "-").strip()
    while rest or not blend:
        term = _TERM.match(rest)
        form = next((form for form in NOTATION if term and form.startswith(term["name"] + "(")), None)
        if term is None or form is None:
            raise DataError(f"{text!r} is not a law. Write one of {', '.join(NOTATION)}, or a weighted sum of them.")
        try:
            arguments = [float(argument) for argument in term["arguments"].split(",")]
            if not all(abs(argument) < 1e12 for argument in arguments):
                raise ValueError
            blend.append((float(term["weight"] or 1), NOTATION[form](stats, *arguments)))  # type: ignore[operator]
        except (TypeError, ValueError):
            raise DataError(f"In {text!r}, write {form} with numbers under 10¹².") from None
        rest = rest[term.end() :]
    return blend
