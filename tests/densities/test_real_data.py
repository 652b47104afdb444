"""Units, outliers, ties and atoms; saved models; and what is refused."""

import json

import numpy as np
import pytest

import hmmcore as hc
import hmmcore.work
from hmmcore.densities.scale import Scale

STATES = np.arange(1500) // 30 % 2
NOISE = np.random.default_rng(11).normal(size=1500)
BASE = 3 * STATES + NOISE
ESTIMATORS = [
    ("likelihood", "spline"), ("likelihood", "histogram"), ("least-squares", "histogram"), ("least-squares", "cosine"),
    ("least-squares", "spline"), ("spectral", "cosine"), ("spectral", "histogram"),
]  # fmt: skip


def accuracy(model, values):
    return np.mean(model.viterbi(values) == STATES)


@pytest.mark.parametrize(("method", "basis"), ESTIMATORS)
def test_heavy_tails_get_true_densities_that_can_be_saved_and_drawn_from(method, basis):
    values = np.exp(BASE)
    model = hc.fit_densities(values, 2, method, basis).select()
    points = np.sinh(np.linspace(-12, 14, 200_001)) / 100
    assert model.density(points).min() >= 0
    assert np.trapezoid(model.density(points), points) == pytest.approx(1, abs=5e-3)
    assert accuracy(model, values) > 0.95
    assert hc.load_model(model.to_json()).log_likelihood(values) == model.log_likelihood(values)
    sample, states = model.simulate(20_000)
    levels = model.emissions.cdf(sample)[states, np.arange(20_000)]
    assert np.quantile(levels, [0.1, 0.5, 0.9]) == pytest.approx([0.1, 0.5, 0.9], abs=0.015)


@pytest.mark.parametrize(("factor", "shift"), [(1e-150, 0), (3600, 1e9)])
@pytest.mark.parametrize("method", ["likelihood", "least-squares"])
def test_other_units_change_only_the_units(method, factor, shift):
    plain, moved = (hc.fit_densities(values, method=method) for values in (BASE, factor * BASE + shift))
    points = np.linspace(-2, 5, 50) + 1e-3
    assert moved.row() == plain.row()
    assert factor * moved.select().density(factor * points + shift) == pytest.approx(
        plain.select().density(points), abs=2e-3
    )


@pytest.mark.parametrize("values", [BASE, np.exp(2 * BASE), -np.exp(BASE), np.sinh(3 * NOISE)])
def test_the_scale_rises_inverts_and_has_the_slope_that_it_reports(values):
    scale, unit = Scale.fitted(np.sort(values), (), ()), np.linspace(1e-4, 1 - 1e-4, 500)
    back = scale.from_unit(unit)
    again, log_slope = scale.to_unit(back)
    assert (np.diff(back) > 0).all() and again == pytest.approx(unit, abs=1e-9)
    assert np.exp(-log_slope) == pytest.approx(
        (scale.from_unit(unit + 1e-8) - scale.from_unit(unit - 1e-8)) / 2e-8, rel=1e-3
    )


def test_one_outlier_leaves_the_densities_as_they_were():
    spoilt, points = np.where(np.arange(1500) == 70, 1e12, BASE), np.linspace(-2, 5, 50)
    clean, model = hc.fit_densities(BASE).select(), hc.fit_densities(spoilt).select()
    assert model.density(points) == pytest.approx(clean.density(points), abs=0.03)
    assert np.isfinite(model.log_likelihood(spoilt))


@pytest.mark.parametrize("values", [BASE.round(), BASE.round(1), np.random.default_rng(0).poisson(0.8 + 4 * STATES)])
def test_rounding_does_not_drive_the_size_up(values):
    path = hc.fit_densities(values)
    assert path.table["size"][path.row()] <= 16 and accuracy(path.select(), values) > 0.95


@pytest.mark.parametrize("method", ["likelihood", "least-squares"])
def test_a_dry_state_is_all_zeros(method):
    rain = STATES * np.exp(NOISE)
    path = hc.fit_densities(rain, method=method)
    model = path.select()
    assert model.emissions.atoms.tolist() == [0] and "0 (50% of the data)" in path.notes[0]
    assert model.emissions.atom_probabilities.ravel() == pytest.approx([1, 0], abs=0.02)
    assert accuracy(model, rain) == 1 and np.mean(model.simulate(20_000).values == 0) == pytest.approx(0.5, abs=0.08)


@pytest.mark.parametrize("method", ["likelihood", "least-squares", "spectral"])
def test_the_result_does_not_depend_on_the_threads(method, monkeypatch):
    def contrasts(spare_threads):
        monkeypatch.setattr(hmmcore.work, "SPARE_THREADS", spare_threads)
        return hc.fit_densities(BASE.round(1), (1, 2, 3), method, sizes=range(3, 12)).table["contrast"].tolist()

    assert contrasts(0) == contrasts(3)


@pytest.mark.parametrize("method", ["likelihood", "least-squares", "spectral"])
def test_progress_reaches_the_end_and_cancels_by_raising(method):
    shares = []
    hc.fit_densities(BASE, method=method, progress=shares.append)
    assert len(shares) > 10 and min(shares) >= 0 and shares[-1] == max(shares) == 1
    with pytest.raises(ZeroDivisionError):
        hc.fit_densities(BASE, method=method, progress=lambda share: 1 / (share < 0.3))


def test_each_failing_condition_is_named():
    def notes(transition, laws, n=4000):
        return " ".join(hc.check_identifiability(hc.fit_densities(hc.HMM(transition, laws).simulate(n, 1).values)))

    apart = ["normal(0, 1)", "normal(6, 1)"]
    assert notes([[0.9, 0.1], [0.1, 0.9]], apart) == ""
    assert "fewer than 2 states" in notes([[0.5, 0.5], [0.5, 0.5]], apart)
    assert "nearly periodic" in notes([[0.002, 0.998], [0.998, 0.002]], apart)
    assert "rarely visited" in notes([[0.997, 0.003], [0.3, 0.7]], apart)
    assert "linearly dependent" in notes([[0.9, 0.1], [0.1, 0.9]], ["normal(0, 1)", "normal(0.1, 1)"])


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (BASE[:10], {}, "too short"),
        (np.ones(100), {}, "are equal"),
        (STATES, {}, "two values"),
        (list(BASE.reshape(-1, 2)), {"method": "least-squares"}, "runs of three"),
        (BASE.reshape(-1, 3), {}, "3 columns"),
        (BASE, {"support": (0, 1)}, "outside the support"),
        (BASE, {"support": "unit"}, "two numbers"),
        (BASE, {"method": "likelihood", "basis": "cosine"}, "can be negative"),
        (BASE, {"method": "kernel"}, "method"),
        (BASE, {"sizes": [500]}, "sizes"),
        (BASE, {"sizes": [2], "n_states": 3}, "at least 3 basis functions"),
        (BASE, {"n_states": []}, "empty"),
        (BASE, {"n_states": 21}, "n_states"),
    ],
)
def test_refusals_name_the_cause(data, options, cause):
    with pytest.raises(hc.DataError, match=cause):
        hc.fit_densities(data, **options)


def test_a_saved_model_that_was_tampered_with_is_refused():
    saved = hc.fit_densities(BASE).select().to_json()
    fields = json.loads(saved)
    fields["emissions"]["states"][0]["coefficients"][0] += 0.5
    with pytest.raises(hc.DataError, match="do not make a density"):
        hc.load_model(json.dumps(fields))
