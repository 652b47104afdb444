"""Charts of a path over both K and M, of the spectral rank, and of states that merge."""

from typing import Any

import numpy as np
import pandas as pd

from hmmcore.arrays import Floats
from hmmcore.densities import DensityPath
from hmmcore.densities.spectral import SpectralRank
from hmmcore.plots.figures import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PINK,
    RED,
    Figure,
    axis,
    colour_of,
    dots,
    figure,
    line,
    numbers,
    translucent,
)
from hmmcore.plots.selection import model_axis

SINGULAR_VALUES = 12


def criterion_map(path: DensityPath, constant: float | None = None) -> Figure:
    """The criterion over (M, K) as its gap to the minimum, which is marked. `meta` is as in `criterion_figure`."""
    table, steps, best = path.criterion(constant), path.staircase.rows, [path.row(constant)]
    sizes, states = np.unique(table["size"]), table["n_states"].to_numpy()
    columns = np.searchsorted(sizes, table["size"])
    excess, shape = (table["contrast"] - table["contrast"].min()).to_numpy(), table["shape"].to_numpy()
    cells = {
        "type": "heatmap", "x": columns.tolist(), "y": states.tolist(), "z": numbers(table["gap"]),
        "zmin": 0, "zmax": float(table["gap"].quantile(0.6)) or 1, "xgap": 1, "ygap": 1, "showscale": False,
        "colorscale": [[0, translucent(GREEN, 1)], [0.25, translucent(GREEN, 0.45)], [1, translucent(GREEN, 0.07)]],
        "text": table["label"].tolist(), "hovertemplate": "%{text}: %{z:.3~g} above the minimum<extra></extra>",
        "hoverongaps": False, "meta": {"intercept": numbers(excess, 7), "slope": numbers(shape, 7)},
    }  # fmt: skip
    minimum = dots(columns[best], states[best], "minimum", RED, size=13, hoverinfo="skip")
    minimum["meta"] = {"x": columns[steps].tolist(), "intercept": states[steps].tolist(), "slope": [0] * len(steps)}
    labelled = range(0, len(sizes), -(-len(sizes) // 8))
    ticks: dict[str, Any] = {"tickvals": list(labelled), "ticktext": sizes[labelled].tolist(), "showgrid": False}
    across = axis("basis size M", [-0.5, len(sizes) - 0.5], **ticks)
    return figure(
        [cells, minimum], across, axis("states K", [states[0] - 0.5, states[-1] + 0.5], dtick=1, showgrid=False)
    )


def scores_by_states(path: DensityPath, scores: Floats, is_error: bool) -> Figure:
    """A curve against M for each K: of true errors, or of held-out scores as their gap to the best."""
    best, sizes, states = [path.oracle(scores)], path.table["size"].to_numpy(), path.table["n_states"].to_numpy()
    heights = scores if is_error else scores - scores[best]
    traces = [
        line(
            sizes[states == k],
            heights[states == k],
            f"K = {k}" if k == states[0] else f"{k}",
            colour_of(k - 1),
            width=2,
        )
        for k in np.unique(states).tolist()
    ]
    traces.append(dots(sizes[best], heights[best], "", PINK, size=15, symbol="star", hoverinfo="skip"))
    if is_error:
        side = axis(path.risk_name, [heights.min() / 2, min(heights.max() * 1.5, heights.min() * 1000)], log=True)
    else:
        top = 1.3 * np.nanquantile(heights, 0.7) or 1.0
        side = axis("gap to the best", [-0.06 * top, top], exponentformat="power")
    return figure(traces, model_axis(path, "size"), side)


def rank_figure(rank: SpectralRank) -> Figure:
    """The leading singular values of the moments of pairs, against the level that noise would stay under."""
    places = np.arange(1, len(rank.singular_values) + 1)[:SINGULAR_VALUES]
    values, counted = rank.singular_values[:SINGULAR_VALUES], places <= rank.n_states
    traces = [
        line(places, rank.thresholds[:SINGULAR_VALUES], "threshold", ORANGE, dash="dash", width=2),
        dots(places[counted], values[counted], "a state", BLUE, size=11),
        dots(places[~counted], values[~counted], "noise", GREY, size=8),
    ]
    return figure(
        traces, axis("rank", dtick=1), axis("singular value", [max(values[-1], 1e-6) / 2, 2 * values[0]], log=True)
    )


def separation_figure(
    sweep: pd.DataFrame, curves: dict[str, str], side: dict[str, Any], current: float | None
) -> Figure:
    """Columns of a `separation_sweep`, named by `curves`, with a line at the `current` separation."""
    traces = [
        line(sweep["separation"], sweep[column], name, colour, mode="lines+markers")
        for (column, name), colour in zip(curves.items(), (BLUE, ORANGE))
    ]
    mark = {"type": "line", "x0": current, "x1": current, "yref": "paper", "y0": 0, "y1": 1, "line": {"color": RED}}
    return figure(traces, axis("separation", [0, 1.04]), side, shapes=[mark] * (current is not None))
