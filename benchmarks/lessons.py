"""Regression, code lengths and Monte Carlo studies."""

from functools import partial

import numpy as np

import hmmcore as hc
from benchmarks.cases import Case

TRUTH = hc.Curve.named("doppler")
DIMENSIONS = range(1, 101)


def pairs(n):
    return TRUTH.simulate(n, seed=7).values.T


def nested_fits_by_qr(sample):
    """The best that NumPy offers: one QR of the Chebyshev matrix. It loses accuracy near interpolation."""
    x, y = sample
    q, _ = np.linalg.qr(np.polynomial.chebyshev.chebvander(2 * x - 1, DIMENSIONS[-1] - 1))
    return y @ y - np.cumsum((q.T @ y) ** 2)


def regressions(sample, **options):
    return hc.fit_regressions(*sample, sigma=TRUTH.sigma, dimensions=DIMENSIONS, **options)


def regression_study(replications):
    return hc.run_study(TRUTH, partial(hc.fit_regressions, sigma=TRUTH.sigma), 200, replications)


def study_of(truth, fit, n):
    return lambda replications: hc.run_study(truth, fit, n, replications)


def cases():
    yield Case("fit_regressions, 100 polynomials", 10_000, pairs, regressions, "NumPy QR", nested_fits_by_qr)
    yield Case("fit_regressions, 100 Fourier", 10_000, pairs, partial(regressions, basis="fourier"))
    yield Case("fit_regressions, 100 piecewise", 10_000, pairs, partial(regressions, basis="piecewise"))
    yield Case("fit_regressions, all subsets of 100", 10_000, pairs, partial(regressions, subsets=True))
    yield Case("RegressionPath.risks", 10_000, lambda n: regressions(pairs(n)), lambda path: path.risks(TRUTH))
    yield Case("RegressionPath.held_out", 10_000, lambda n: regressions(pairs(n)), lambda path: path.held_out())
    yield Case("Curve.simulate", 100_000, int, TRUTH.simulate)

    yield Case("hoeffding_half_width", 1000, int, partial(hc.hoeffding_half_width, coverage=0.95))
    yield Case("kt_code_length", 1_000_000, lambda n: np.random.default_rng(7).integers(4, size=n), hc.kt_code_length)
    yield Case("nml_complexity, 4 letters", 1_000_000, int, partial(hc.nml_complexity, alphabet_size=4))
    yield Case("minimax_redundancy", 1000, int, hc.minimax_redundancy)

    tree, chain = hc.TREE_PRESETS["Renewal process"], hc.HMM_PRESETS["three-gaussians"].model
    orders = partial(hc.fit_orders, family="gaussian", max_states=4)
    yield Case("run_study, samples of 200 for regression", 100, int, regression_study)
    yield Case("run_study, samples of 2,000 for trees", 100, int, study_of(tree, hc.fit_context_trees, 2000))
    yield Case("run_study, samples of 200 for states", 10, int, study_of(chain, orders, 200))
    yield Case("Study.summary, 100 constants", 100, regression_study, lambda s: s.summary(np.geomspace(0.1, 100, 100)))
    yield Case("Study.rules", 100, regression_study, hc.Study.rules)
    yield Case("Study.best_constants", 100, regression_study, hc.Study.best_constants)
