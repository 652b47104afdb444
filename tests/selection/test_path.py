"""The staircase against a search of every model, and tables from other software."""

import numpy as np
import pandas as pd
import pytest

import hmmcore as hc
from tests.oracles import selection as oracle

SMALL = pd.DataFrame({"label": list("abcd"), "dimension": [1, 2, 3, 4], "contrast": [10.0, 4, 3.5, 2]})


def tied_table(seed):
    """Whole numbers, so that equal shapes, equal contrasts and points in line are all common, and exact."""
    rng = np.random.default_rng(seed)
    shape = rng.integers(0, 12, 25)
    contrast = (12 - shape) ** 2 // 3 + rng.integers(0, 4, 25)
    eligible = np.r_[True, rng.random(24) < 0.8]
    dimension = 2 * shape + rng.integers(0, 2, 25)
    return pd.DataFrame({"shape": shape, "dimension": dimension, "contrast": contrast, "eligible": eligible})


@pytest.mark.parametrize("seed", range(30))
def test_every_constant_selects_the_eligible_minimiser_and_a_tie_the_simpler(seed):
    table = tied_table(seed)
    path, rows = hc.SelectionPath.from_table(table), table[["shape", "dimension", "contrast"]].to_numpy().tolist()
    models = [row for row, eligible in zip(rows, table["eligible"]) if eligible]
    assert path.breakpoints.tolist() == [constant for constant, _, _ in oracle.steps(models)]
    for constant in np.arange(0, 12, 0.125):
        assert table["eligible"][path.row(constant)]
        assert rows[path.row(constant)] == oracle.selected(models, constant)


def test_intervals_tile_the_constants_and_skip_a_model_that_never_wins():
    path = hc.SelectionPath.from_table(SMALL)
    assert [path.interval(row) for row in range(4)] == [(6, np.inf), (1, 6), None, (0, 1)]


def test_the_criterion_table_gives_each_gap_to_the_selected_model():
    table = hc.SelectionPath.from_table(SMALL).criterion(2)
    assert table["criterion"].tolist() == [12, 8, 9.5, 10]
    assert table["gap"].tolist() == [4, 0, 1.5, 2]


def test_the_oracle_is_an_eligible_model_of_known_risk():
    path = hc.SelectionPath.from_table(SMALL.assign(eligible=[True, False, True, True]))
    assert path.oracle(np.array([np.nan, 0.1, 0.3, 0.2])) == 3


def test_a_path_covers_no_constant_under_its_lowest():
    path = hc.SelectionPath(SMALL.assign(shape=SMALL["dimension"]), lowest_constant=2)
    assert path.breakpoints.tolist() == [6]
    assert path.interval(1) == (2, 6)
    assert path.calibrate().constant >= 2
    for constant in 1.9, -1, np.nan, np.inf:
        with pytest.raises(hc.DataError, match="from 2 up"):
            path.row(constant)


@pytest.mark.parametrize("columns", [["Model", "pen", "complexity", "contrast"], ["V1", "V2", "V3", "V4"]])
def test_capushe_s_columns_are_read_by_name_or_by_place(columns):
    table = hc.SelectionPath.from_table(pd.DataFrame([["a", 0.1, 1, 5], ["b", 0.2, 3, 2]], columns=columns)).table
    assert table.iloc[1].to_dict() == {"label": "b", "dimension": 3, "contrast": 2, "shape": 0.2, "eligible": True}


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (SMALL.drop(columns="contrast"), "It has: label, dimension"),
        (SMALL.iloc[:0], "no rows"),
        (SMALL.assign(contrast=[1, "n/a", 3, 4]), "contrast in row 2 is 'n/a'"),
        (SMALL.assign(dimension=[1, 2, -3, 4]), "row 3 is negative"),
        (SMALL.assign(eligible=False), "No model is eligible"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(table, message):
    with pytest.raises(hc.DataError, match=message):
        hc.SelectionPath.from_table(table)


def test_a_table_has_no_fitted_models_and_says_so():
    with pytest.raises(hc.DataError, match="holds no fitted models"):
        hc.SelectionPath.from_table(SMALL).select(1)
