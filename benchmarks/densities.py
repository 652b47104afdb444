"""Nonparametric emissions, against the papers' optimiser and against parametric EM in hmmlearn."""

from functools import partial

import numpy as np

import hmmcore as hc
from benchmarks.cases import Case
from benchmarks.hmm import blank_peer

TRUTH = hc.HMM([[0.85, 0.15], [0.2, 0.8]], ["beta(2, 6)", "0.6 beta(9, 6) + 0.4 beta(14, 3)"])
SIZES = range(2, 51)


def sample(n):
    return TRUTH.simulate(n, seed=7).values


def papers_optimiser(values):
    """CMA-ES on the histogram coefficients for every M, given the true Q and started at the true projection."""
    import cma

    for size in SIZES:
        bins = np.minimum((values * size).astype(int), size - 1)
        triples = np.zeros((size, size, size))
        np.add.at(triples, (bins[:-2], bins[1:-1], bins[2:]), size**1.5 / (len(bins) - 2))
        start = np.diff(TRUTH.emissions.cdf(np.linspace(0, 1, size + 1))) * np.sqrt(size)
        search = cma.CMAEvolutionStrategy(start.ravel(), 0.1, {"maxfevals": 10_000, "verbose": -9, "seed": 1})
        search.optimize(partial(_contrast, triples.reshape(size, -1)))


def _contrast(triples, point):
    middle = point.reshape(2, -1)
    first, last = (TRUTH.transition.T * TRUTH.stationary) @ middle, TRUTH.transition @ middle
    seen = (first @ triples).reshape(2, len(triples), -1)
    norm = np.sum((first @ first.T) * (middle @ middle.T) * (last @ last.T))
    return norm - 2 * np.sum(middle * (seen @ last[:, :, None])[:, :, 0])


def gaussian_em(values):
    blank_peer("gaussian", 2, n_iter=500, tol=-np.inf, random_state=0).fit(values[:, None])


def cases():
    peer = "hmmlearn, 500 Gaussian EM steps", gaussian_em
    yield Case("fit_densities, K = 2", 10_000, sample, hc.fit_densities, *peer)
    yield Case("fit_densities, K = 1..5", 10_000, sample, partial(hc.fit_densities, n_states=range(1, 6)))
    on_triples = partial(hc.fit_densities, method="least-squares", sizes=SIZES, support=(0, 1))
    yield Case("least squares, histograms, M = 2..50", 50_000, sample, on_triples, "CMA-ES", papers_optimiser)
    yield Case("least squares, cosines, M = 2..50", 50_000, sample, partial(on_triples, basis="cosine"))
    yield Case("spectral, M = 2..50", 50_000, sample, partial(on_triples, method="spectral"))
    two_columns = hc.HMM_PRESETS["two-columns"].model
    yield Case("fit_densities, two columns", 5000, lambda n: two_columns.simulate(n, 7).values, hc.fit_densities)

    fitted = lambda n: hc.fit_densities(sample(n))
    yield Case("held_out", 10_000, fitted, hc.DensityPath.held_out)
    yield Case("error_parts", 10_000, fitted, lambda path: path.error_parts(TRUTH))
    yield Case("select_per_state", 10_000, fitted, hc.DensityPath.select_per_state)
    yield Case("spectral_rank", 10_000, fitted, hc.DensityPath.spectral_rank)
    yield Case("check_identifiability", 10_000, fitted, hc.check_identifiability)
    yield Case("bootstrap of densities, 100 samples", 10_000, fitted, partial(hc.bootstrap, resamples=100))
