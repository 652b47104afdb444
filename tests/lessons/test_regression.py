import itertools
import pickle

import numpy as np
import pytest

import hmmcore as hc
from hmmcore.lessons.regression import BASES
from hmmcore.lessons.repetition import Repetition
from tests.oracles import lessons as oracle

TRUTH = hc.Curve.named("bump")


@pytest.fixture
def sample():
    """Uneven, unsorted, and with repeats."""
    random = np.random.default_rng(0)
    x = random.choice(random.beta(2, 2, 60), 80)
    return x, TRUTH.predict(x) + random.normal(0, 0.3, 80)


@pytest.mark.parametrize("basis", BASES)
def test_fits_contrasts_and_risks_match_least_squares(sample, basis):
    x, y = sample
    path = hc.fit_regressions(x, y, basis, 0.3, range(1, 15))
    for row in range(14):
        matrix = oracle.design_matrix(x, basis, row + 1)
        fitted = oracle.least_squares(matrix, y)
        assert path.table["dimension"][row] == np.linalg.matrix_rank(matrix)
        assert path.table["contrast"][row] == pytest.approx(((y - fitted) ** 2).sum())
        assert path.model(row).predict(x) == pytest.approx(fitted, abs=1e-7)
        assert path.model(row).predict(x + 1e-12) == pytest.approx(fitted, abs=1e-6)
        assert path.risks(TRUTH)[row] == pytest.approx(((fitted - TRUTH.predict(x)) ** 2).mean())


def test_polynomials_match_exact_fractions_up_to_interpolation():
    x, y = [k * k for k in range(32)], np.random.default_rng(1).integers(100, size=32).tolist()
    path = hc.fit_regressions(x, y, sigma=1, dimensions=range(1, 33))
    assert path.table["contrast"].tolist() == pytest.approx(oracle.exact_polynomial_residuals(x, y), rel=1e-9, abs=1e-9)


@pytest.mark.parametrize("basis", BASES)
def test_the_full_dimension_interpolates(basis):
    x, y = TRUTH.simulate(400).values.T
    path = hc.fit_regressions(x, y, basis, 0.3, [1, 400])
    assert path.model(1).predict(x) == pytest.approx(y, abs=1e-9)


@pytest.mark.parametrize("basis", BASES[:2])
@pytest.mark.parametrize("law", ["uniform", "lognormal", "standard_cauchy"])
def test_the_basis_stays_orthonormal_on_any_design(basis, law):
    x = getattr(np.random.default_rng(2), law)(size=600)
    vectors = hc.fit_regressions(x, x, basis, 1, range(1, 501)).spaces.vectors
    assert np.abs(vectors @ vectors.T - np.eye(len(vectors))).max() < 1e-11


@pytest.mark.parametrize("basis", BASES)
def test_units_change_nothing_but_units(sample, basis):
    x, y = sample
    path, moved = hc.fit_regressions(x, y, basis), hc.fit_regressions(1e6 + 1e3 * x, 1e3 + 1e-4 * y, basis)
    assert moved.row() == path.row()
    assert moved.sigma == pytest.approx(1e-4 * path.sigma, rel=1e-4)


@pytest.mark.parametrize("basis", BASES)
def test_leave_one_out_matches_refitting(sample, basis):
    x, y = sample
    matrix = oracle.design_matrix(x, basis, 4)
    refits = [np.linalg.lstsq(np.delete(matrix, i, 0), np.delete(y, i), rcond=None)[0] for i in range(len(x))]
    expected = np.mean((y - (matrix * refits).sum(axis=1)) ** 2)
    assert hc.fit_regressions(x, y, basis, dimensions=[1, 2, 4]).held_out()[2] == pytest.approx(expected)


def test_best_subsets_match_trying_them_all():
    x, y = TRUTH.simulate(9).values.T
    matrix = oracle.design_matrix(x, "fourier", 9)
    path = hc.fit_regressions(x, y, "fourier", 0.3, range(1, 10), subsets=True)
    for row in range(9):
        fits = (oracle.least_squares(matrix[:, kept], y) for kept in itertools.combinations(range(9), row + 1))
        best = min(fits, key=lambda fitted: ((y - fitted) ** 2).sum())
        assert path.table["contrast"][row] == pytest.approx(((y - best) ** 2).sum(), abs=1e-12)
        assert path.fitted(row) == pytest.approx(best)
        assert path.risks(TRUTH)[row] == pytest.approx(((best - TRUTH.predict(x)) ** 2).mean())


@pytest.mark.parametrize("options", [{"basis": basis} for basis in BASES] + [{"basis": "fourier", "subsets": True}])
def test_sigma_is_estimated(options):
    dimensions = range(1, 801) if "subsets" in options else None
    path = hc.fit_regressions(TRUTH.simulate(800), dimensions=dimensions, **options)
    assert path.sigma == pytest.approx(0.3, rel=0.1)
    assert "σ is estimated" in path.notes[0]


@pytest.mark.parametrize(
    ("y", "dimension"), [(np.zeros(50), 1), (np.full(50, 0.1), 1), (1e9 + np.arange(50.0) ** 2, 3)]
)
def test_data_without_noise_get_the_smallest_exact_model(y, dimension):
    path = hc.fit_regressions(np.arange(50), y)
    assert path.table["dimension"][path.row()] == dimension


def test_gaps_and_unreachable_dimensions_are_reported():
    path = hc.fit_regressions([1, 2, 2, 3, None, 3], [1, 2, 3, np.nan, 5, 6], sigma=1, dimensions=range(1, 9))
    assert path.table["dimension"].tolist() == [1, 2, 3]
    assert path.notes == ["Rows left out for a missing x or y: 2.", "These x values allow no dimension above 3."]


@pytest.mark.parametrize(
    ("name", "basis", "true_dimension"),
    [("cubic", "polynomial", 4), ("waves", "fourier", 15), ("steps", "piecewise", 5), ("flat", "fourier", 1)],
)
def test_the_true_model_is_recognised(name, basis, true_dimension):
    truth = hc.Curve.named(name)
    path = hc.fit_regressions(truth.simulate(200), basis=basis)
    assert path.table["dimension"][path.verdicts(truth) == 0].tolist() == [true_dimension]


@pytest.mark.parametrize("name", ["bump", "waves", "corner"])
def test_a_function_that_is_only_approached_has_no_true_model(name):
    truth = hc.Curve.named(name)
    assert hc.fit_regressions(truth.simulate(400)).verdicts(truth) is None


def test_a_fit_simulates_on_its_own_points_and_travels(sample):
    model = pickle.loads(pickle.dumps(hc.fit_regressions(*sample).select()))
    x, y = model.simulate(8000, seed=1).values.T
    assert set(x) == set(sample[0])
    assert (y - model.predict(x)).std() == pytest.approx(model.sigma, rel=0.03)


@pytest.mark.parametrize("basis", BASES)
def test_monte_carlo_confirms_the_decomposition_and_that_aic_is_unbiased(basis):
    path = hc.fit_regressions(TRUTH.simulate(60), basis=basis, sigma=0.3)
    repetition = Repetition(path, TRUTH, 6000)
    assert repetition.errors.mean(axis=0) == pytest.approx(repetition.risk, rel=0.02)
    aic = repetition.residuals.mean(axis=0) + 2 * repetition.variance - 60 * 0.3**2
    assert aic == pytest.approx(repetition.risk, rel=0.03)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"y": [1, 2, 3]}, "same length"),
        ({"y": None}, "two columns"),
        ({"y": [1, "two", 3, 4]}, "Row 2"),
        ({"y": [1, 2, np.inf, 4]}, "row 3"),
        ({"y": [1, 2, None, None]}, "at least 3"),
        ({"y": [1, 2, 3, 1e200]}, "Rescale"),
        ({"y": [0, 1e-200, 3e-200, 0]}, "Rescale"),
        ({"x": [7, 7, 7, 7]}, "Every x is 7"),
        ({"basis": "wavelet"}, "basis"),
        ({"basis": "piecewise", "subsets": True}, "basis"),
        ({"sigma": 0}, "sigma"),
        ({"dimensions": []}, "at least one"),
        ({"dimensions": [0, 1]}, "Each dimension"),
        ({"dimensions": range(1, 10**12)}, "Each dimension"),
        ({"dimensions": [9]}, "up to 4"),
        ({"dimensions": [4]}, "Give sigma"),
    ],
)
def test_bad_input_is_named(changes, cause):
    with pytest.raises(hc.DataError, match=cause):
        hc.fit_regressions(**{"x": [1, 2, 3, 4], "y": [1, 3, 2, 5]} | changes)
