"""Charts along time: the series coloured by state, and the states' probabilities."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from hmmcore.arrays import Ints
from hmmcore.data.datasets import Series, Symbols
from hmmcore.plots.emissions import MOST_SYMBOLS, column_name, symbol_name
from hmmcore.plots.figures import FAINT, GREY, Figure, axis, colour_of, dots, figure, line, plain, translucent
from hmmcore.plots.states import Colours

MOST_DOTS = 1200
BUCKETS = 500
MOST_DIVIDERS = 40


class Timeline:
    """The steps from `start` to `stop`, in buckets of `size` steps if there are more than `most`."""

    def __init__(self, data: Series | Symbols, window: tuple[int, int] | None = None, most: int = MOST_DOTS) -> None:
        self.start, self.stop = window or (0, len(data))
        self.steps, length = slice(self.start, self.stop), self.stop - self.start
        self.size = 1 if length <= most else -(-length // min(most, BUCKETS))
        self.firsts = np.arange(0, length, self.size)
        self.title, self.places = "step", self.start + self.firsts + 1
        times = None if data.times is None or data.n_sequences > 1 else data.times[self.places - 1]
        if times is not None and times.dtype.kind in "Mif" and times.is_monotonic_increasing and times.is_unique:
            self.title = plain(times.name or "time")
            self.places = (times.tz_localize(None) if times.dtype.kind == "M" else times).to_numpy()
        joins = data.bounds[(data.bounds > self.start) & (data.bounds < self.stop)]
        self.joins = joins if len(joins) <= MOST_DIVIDERS else joins[:0]

    def figure(self, traces: list[Any], y: dict[str, Any], thinning: str) -> Figure:
        title = self.title + f" ({thinning} {self.size:,} steps)" * (self.size > 1)
        ends = self.places[[0, -1]]
        margin = (ends[1] - ends[0]) / 150 if len(self.places) > 1 else 1
        limits = dots([ends[0] - margin, ends[1] + margin], [])["x"]
        style = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "line": {"color": GREY, "width": 1, "dash": "dot"}}
        dividers = [style | {"x0": join + 0.5, "x1": join + 0.5} for join in self.joins.tolist()]
        frame = {"l": 84, "r": 8, "t": 8, "b": 40}  # fixed, so that charts one above the other line up
        return figure(traces, axis(title, range=limits), y, shapes=dividers, margin=frame)


def series_figure(
    data: Series | Symbols,
    states: Ints,
    colours: Colours = None,
    *,
    window: tuple[int, int] | None = None,
    column: int = 0,
    most: int = MOST_DOTS,
    legend: bool = True,
) -> Figure:
    """The values, each in the colour of its state.

    Past `most` steps, a stroke spans each state's least and greatest value in a bucket of steps, so no extreme is lost.
    """
    time, heights = Timeline(data, window, most), axis(column_name(data, column))
    if isinstance(data, Symbols):
        values = np.where(data.observed, data.codes, np.nan)[time.steps]
        names = list(map(symbol_name, data.alphabet)) if len(data.alphabet) <= MOST_SYMBOLS else []
        heights = axis("symbol", tickvals=list(range(len(names))), ticktext=names)
    else:
        values = data.values.reshape(len(data), -1)[time.steps, column]
    traces, palette = [], np.arange(states.max() + 1) if colours is None else colours
    if time.size == 1:
        breaks = data.bounds[(data.bounds > time.start) & (data.bounds < time.stop)] - time.start
        joined = np.insert(time.places, breaks, time.places[breaks]), np.insert(values, breaks, np.nan)
        traces.append(line(*joined, colour=FAINT, width=1, hoverinfo="skip"))
    least_stroke = 0.006 * np.nan_to_num(np.fmax.reduce(values) - np.fmin.reduce(values))
    for state, tint in enumerate(colour_of(int(index)) for index in palette):
        name, own = f"state {state + 1}", states[time.steps] == state
        if time.size == 1:
            trace = dots(time.places[own], values[own], name, tint, size=7 if len(values) < 400 else 4.5)
        else:
            low, high = (bound.reduceat(np.where(own, values, np.nan), time.firsts) for bound in (np.fmin, np.fmax))
            seen, pad = ~np.isnan(low), np.maximum(least_stroke - (high - low) / 2, 0)
            strokes = np.column_stack([low - pad, high + pad, low * np.nan])[seen].ravel()
            trace = line(np.repeat(time.places[seen], 3), strokes, name, translucent(tint, 0.8), width=2)
        traces.append(trace | {"showlegend": legend})
    return time.figure(traces, heights, "a stroke is a state's range over")


def ribbons_figure(
    data: Series | Symbols,
    ribbons: Mapping[str, np.ndarray],
    colours: Colours = None,
    window: tuple[int, int] | None = None,
    true_states: Ints | None = None,
) -> Figure:
    """One ribbon for each path of states, or each (n, K) table of their probabilities, which are stacked."""
    time, traces = Timeline(data, window), []
    rows = [(name, table, colours) for name, table in ribbons.items()]
    rows += [] if true_states is None else [("truth", true_states, None)]
    sizes, around = np.diff(np.append(time.firsts, time.stop - time.start)), np.r_[time.places, time.places[::-1]]
    for place, (_, table, palette) in enumerate(rows):
        laws = table[time.steps] if table.ndim > 1 else np.eye(table.max() + 1)[table[time.steps]]
        means = np.add.reduceat(laws, time.firsts) / sizes[:, None]
        edges = (0.86 * np.cumsum(np.pad(means, ((0, 0), (1, 0))), axis=1) - 0.43 - place).round(2)
        for state in range(laws.shape[1]):
            outline = np.r_[edges[:, state], edges[::-1, state + 1]]
            corner = np.r_[True, (outline[1:-1] != outline[:-2]) | (outline[1:-1] != outline[2:]), True]
            corner[len(edges) - 1 : len(edges) + 1] = True
            style = {"fill": "toself", "fillcolor": colour_of(state if palette is None else int(palette[state]))}
            traces.append(line(around[corner], outline[corner], width=0, shape="hvh", hoverinfo="skip") | style)
    names: dict[str, Any] = {"tickvals": [-place for place in range(len(rows))], "ticktext": [row[0] for row in rows]}
    return time.figure(traces, axis("", [0.5 - len(rows), 0.5], showgrid=False, **names), "means over")
