"""Charts that a dial moves, held still at one constant."""

from typing import Any

import numpy as np

from hmmcore.plots.figures import RED, Figure, Trace, numbers


def at_constant(figure: Figure, constant: float, step: int, cursor: Any = None) -> Figure:
    """Apply each trace's `meta` as the dial does. `step` is the place on the staircase, and `cursor` a line's x."""
    baselines = (trace["meta"]["baselines"] for trace in figure["data"] if "baselines" in trace.get("meta", ()))
    baseline = next((heights[step] for heights in baselines), 0)
    traces = [_trace_at(trace, constant, step, baseline) for trace in figure["data"]]
    layout = dict(figure["layout"])
    for before, after in zip(figure["data"], traces):
        if "x" in before.get("meta", ()) and "z" not in traces[0]:  # The minimum of a criterion sets the scale.
            top = 2.7 * (after["y"][0] or 1)
            layout["yaxis"] = layout["yaxis"] | {"range": [-0.03 * top, top]}
    if cursor is not None:
        line = {"type": "line", "x0": cursor, "x1": cursor, "yref": "paper", "y0": 0, "y1": 1, "line": {"color": RED}}
        layout["shapes"] = [*layout.get("shapes", ()), line]
    return {"data": traces, "layout": layout}


def _trace_at(trace: Trace, constant: float, step: int, baseline: float) -> Trace:
    meta = trace.get("meta", {})
    shown = {name: value for name, value in trace.items() if name != "meta"}
    if "until" in meta:
        until = np.array(meta["until"], float)
        since = np.array(meta.get("from") or np.zeros(len(until)), float)
        return _thinned(shown, ~(constant < since) & ~(constant >= until))
    if "slope" not in meta:
        return trace
    heights = np.array(meta["intercept"], float) + constant * np.array(meta["slope"], float)
    heights -= baseline * meta.get("lowered", False)
    if "x" in meta:
        return shown | {"x": [meta["x"][step]], "y": numbers(heights[[step]])}
    if "z" not in trace:
        return shown | {"y": numbers(heights)}
    gaps = heights - np.nanmin(heights)
    return shown | {"z": numbers(gaps), "zmin": 0, "zmax": float(np.nanquantile(gaps, 0.6)) or 1}


def _thinned(part: Any, kept: np.ndarray) -> Any:
    if isinstance(part, dict):
        return {name: _thinned(inner, kept) for name, inner in part.items()}
    if isinstance(part, list) and len(part) == len(kept):
        return [item for item, keep in zip(part, kept) if keep]
    return part
