"""The charts of a hidden Markov model show what they claim to."""

import json

import numpy as np
import pytest

import hmmcore as hc
from hmmcore.data.datasets import as_series
from hmmcore.plots.emissions import emission_plot
from hmmcore.plots.series import ribbons_figure, series_figure
from hmmcore.plots.states import colours_along, diagram_figure, matrix_figure

TRUTH = hc.HMM([[0.9, 0.1], [0.2, 0.8]], hc.Gaussian([5, 0], [1, 1]))


def curves(figure):
    return [trace for trace in figure["data"] if trace.get("hovertemplate", "").startswith("state")]


def test_a_thinned_series_keeps_each_states_extremes():
    values, states = TRUTH.simulate(200_000)
    values[[7, 123_457]], values[50:900] = [-40, 60], np.nan
    for state, trace in enumerate(series_figure(as_series(values), states)["data"]):
        drawn, own = np.array(trace["y"], float), values[states == state]
        assert len(drawn) <= 1500
        assert [np.nanmin(drawn), np.nanmax(drawn)] == pytest.approx([np.nanmin(own), np.nanmax(own)], abs=1e-3)


def test_colours_follow_the_truth_and_hold_along_the_dial():
    data = hc.simulated(TRUTH, 500)
    path = hc.fit_orders(data, "gaussian", 4)
    colours = colours_along(path, data, TRUTH)
    assert colours[1].tolist() == [1, 0]
    for row in (row for row in colours if row > 1):
        means = dict(zip(colours[row], path.model(row).emissions.means))
        assert len(means) == row + 1 and means[0] > 2.5 > means[1]
    cell = matrix_figure(path.model(1), colours[1], TRUTH)["data"][1]["text"][0]
    assert cell == f"{path.model(1).transition[0, 0]:.2f}<br>(0.80)"


def test_the_curves_and_the_histogram_have_the_same_mass_despite_an_outlier():
    values = TRUTH.simulate(2000).values
    values[0] = 1e6
    figure = emission_plot(as_series(values))(TRUTH)
    masses = [np.trapezoid(trace["y"], trace["x"]) for trace in (figure["data"][0], *curves(figure))]
    assert masses == pytest.approx([1, 2 / 3, 1 / 3], abs=0.01)
    assert "1 beyond the axis" in figure["layout"]["xaxis"]["title"]["text"]


@pytest.mark.parametrize("name", ["earthquakes", "geyser", "seattle_wet_dry", "sp500"])
@pytest.mark.parametrize("k", [1, 3])
def test_every_kind_of_data_gives_strict_json(name, k):
    data = hc.load_example(name)
    model = hc.fit_hmm(data, hc.suggest_family(data), k)
    figures = [emission_plot(data, model)(model), diagram_figure(model), series_figure(data, model.viterbi(data))]
    figures.append(ribbons_figure(data, {"smoothed": model.smooth(data)}, window=(5, 60)))
    assert all(len(figure["data"]) >= k for figure in json.loads(json.dumps(figures, allow_nan=False)))


def test_no_line_joins_one_sequence_to_the_next():
    data = as_series([[1.0, 2, 3], [4.0, 5]])
    figure = series_figure(data, np.zeros(5, int), window=(1, 5))
    assert figure["data"][0]["y"] == [2, 3, None, 4, 5]
    assert [divider["x0"] for divider in figure["layout"]["shapes"]] == [3.5]
