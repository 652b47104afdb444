"""The mixture inequalities, by enumeration, and the penalty that is built on them."""

import numpy as np
import pytest
from scipy.special import gammaln

import hmmcore as hc
from tests.oracles import hmm as oracle

CASES = [(family, dependence) for family in ("gaussian", "poisson") for dependence in ("markov", "independent")]


@pytest.mark.parametrize(("family", "dependence"), CASES)
def test_the_mixture_is_the_integral_over_its_prior(family, dependence):
    values = [-1.2, 2.1, 1.7] if family == "gaussian" else [0, 7, 4]
    expected = oracle.mixture_probability(values, family, 2, 0.8, dependence == "markov")
    found = hc.mixture_log_probability(values, family, 2, tau=0.8, dependence=dependence)
    assert found == pytest.approx(np.log(expected), abs=1e-7)


@pytest.mark.parametrize(("family", "dependence"), CASES)
def test_the_regret_stays_under_its_bound(family, dependence):
    rng, slacks = np.random.default_rng(0), []
    for _ in range(120):
        k, n, size = rng.integers(1, 4), rng.integers(2, 7), 10 ** rng.uniform(-1, 1)
        values = (rng.normal(size, size / 3, n) if family == "gaussian" else rng.poisson(size, n)).tolist()
        options = {"tau": 10 ** rng.uniform(-0.5, 1), "dependence": dependence}
        ceiling = np.log(oracle.likelihood_ceiling(values, family, k, dependence == "markov"))
        regret = ceiling - hc.mixture_log_probability(values, family, k, **options)
        assert regret >= 0
        slacks.append(hc.regret_bound(values, family, k, **options) - regret)
    assert 0 <= min(slacks) < 0.5


def test_the_penalty_is_the_formula_of_the_manual():
    values = hc.HMM_PRESETS["three-gaussians"].model.simulate(3000).values
    path = hc.fit_orders(values, "gaussian", 4, penalty="mdl", variance=1, centre=2, alpha=3, tau=2)
    n, k = len(values), np.arange(1, 5)
    chain = np.log(k) - k * (gammaln(k / 2) - gammaln(0.5)) + k**2 * (k - 1) / (4 * n) + k / (12 * n)
    means = k * np.abs(values - 2).max() ** 2 / 8 + k / 2 * np.log(4 / k + 1 / n)
    assert path.table["shape"].to_numpy() == pytest.approx(np.cumsum((k**2 + 3) / 2 * np.log(n) + chain + means))
    assert path.select().n_states == 3
    assert "approximate" not in path.mdl.guarantee


def test_the_guarantee_says_where_it_stops():
    nile = hc.load_example("nile")
    assert "only approximate" in hc.fit_orders(nile, "gaussian", 2, penalty="mdl").mdl.guarantee
    with pytest.raises(hc.DataError, match="common or known variance"):
        hc.fit_orders(nile, "gaussian", penalty="mdl", variance="own")
