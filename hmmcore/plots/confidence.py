"""Charts of confidence intervals: repeated ones, their coverage and their width."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from hmmcore.arrays import Floats
from hmmcore.lessons.confidence import Intervals
from hmmcore.plots.bundles import strokes
from hmmcore.plots.figures import BLUE, GREEN, GREY, PURPLE, RED, Figure, axis, dots, figure, line

COLOURS = {"CLT": PURPLE, "Hoeffding": GREEN}


def intervals_figure(intervals: Intervals, mean: float, limits: tuple[float, float]) -> Figure:
    """One vertical bar for each sample. A miss also gets a cross, which shows even when its bar has no length."""
    caught, samples = intervals.catch(mean), np.arange(1, len(intervals.centres) + 1)
    ends = intervals.centres[:, None] + np.outer(intervals.half_widths, [-1, 1])
    places = np.column_stack([samples, samples])
    traces = [
        strokes(places[caught], ends[caught], "catches p", BLUE, width=2),
        strokes(places[~caught], ends[~caught], "", RED, width=3),
        dots(samples[~caught], intervals.centres[~caught], "misses", RED, size=8, symbol="x", hoverinfo="skip"),
        line([0, samples[-1] + 1], [mean, mean], "true mean p", GREY, dash="dash", width=2, hoverinfo="skip"),
    ]
    return figure(traces, axis("sample", [0, samples[-1] + 1], showgrid=False), axis("interval", limits))


def coverage_figure(places: Floats, coverages: Mapping[str, Floats], promised: float, x: dict[str, Any]) -> Figure:
    traces = [line(places, values, name, COLOURS[name]) for name, values in coverages.items()]
    traces.append(line(places[[0, -1]], [promised] * 2, "promised", GREY, dash="dash", width=2))
    lowest = min(promised, *(values.min() for values in coverages.values()))
    return figure(traces, x, axis("chance of catching p", [max(lowest - 0.05, 0), 1.02], tickformat=".0%"))


def width_figure(places: Floats, half_widths: Mapping[str, Floats], x: dict[str, Any]) -> Figure:
    traces = [line(places, values, name, COLOURS[name]) for name, values in half_widths.items()]
    widths = np.concatenate(list(half_widths.values()))
    return figure(traces, x, axis("mean half-width", [widths.min() / 1.3, widths.max() * 1.3], log=True))
