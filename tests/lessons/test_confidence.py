import math

import numpy as np
import pytest
from scipy import stats

import hmmcore as hc
from hmmcore.lessons.confidence import MeanExperiment


@pytest.mark.parametrize(("n", "coverage", "low", "high"), [(1, 0.5, 0, 1), (100, 0.95, 0, 1), (10**7, 0.999, -3, 8)])
def test_the_half_width_makes_hoeffdings_bound_equal_the_miss_rate(n, coverage, low, high):
    t = hc.hoeffding_half_width(n, coverage, low, high)
    assert 2 * math.exp(-2 * n**2 * t**2 / (n * (high - low) ** 2)) == pytest.approx(1 - coverage)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((0, 0.9), "n must"),
        ((2.5, 0.9), "n must"),
        ((9, 95), "coverage"),
        ((9, np.nan), "coverage"),
        ((9, 0.9, 2, 1), "low"),
    ],
)
def test_bad_settings_are_named(arguments, cause):
    with pytest.raises(hc.DataError, match=cause):
        hc.hoeffding_half_width(*arguments)


@pytest.mark.parametrize("p", [0.005, 0.1, 0.5])
def test_exact_coverage_matches_a_plain_sum(p):
    sizes = np.array([2, 7, 30, 200])
    found = MeanExperiment("bernoulli", p, 0.9).performance(sizes)
    for n, coverage in zip(sizes, found["CLT"].coverage):
        caught = [h for h in range(n + 1) if abs(h / n - p) <= stats.norm.ppf(0.95) * math.sqrt(h * (n - h) / n**3)]
        assert coverage == pytest.approx(stats.binom.pmf(caught, n, p).sum())
    assert (found["Hoeffding"].coverage >= 0.9).all()


def test_drawn_intervals_catch_the_mean_as_often_as_computed():
    experiment, sizes = MeanExperiment("bernoulli", 0.1), np.array([10, 60])
    for kind, intervals in experiment.intervals(sizes, 20_000).items():
        exact = experiment.performance(sizes)[kind].coverage
        assert intervals.catch(0.1).mean(axis=0) == pytest.approx(exact, abs=0.01)


def test_the_uniform_law_has_its_textbook_width():
    found = MeanExperiment("beta", 0.5).performance(np.array([400]))["CLT"]
    assert found.half_width[0] == pytest.approx(1.96 / math.sqrt(12 * 400), rel=0.01)
    assert found.coverage[0] == pytest.approx(0.95, abs=0.015)
