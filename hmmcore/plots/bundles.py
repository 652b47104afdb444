"""Ways to keep a chart quick when it is redrawn at every step of a drag."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hmmcore.plots.figures import Trace, line, numbers


def strokes(x: ArrayLike, y: ArrayLike, name: str, colour: str, **more: Any) -> Trace:
    """One trace with a stroke for each row of y. x has the same shape, or is one row for all."""
    rows = np.broadcast_arrays(np.asarray(x, dtype=float), np.asarray(y, dtype=float))
    places, heights = (numbers(np.column_stack([part, np.full(len(part), np.nan)]).ravel(), 4) for part in rows)
    return line([], [], name, colour, hoverinfo="skip", **more) | {"x": places, "y": heights}


def fixed_margins(x: dict[str, Any], y: dict[str, Any]) -> dict[str, Any]:
    """Arguments for `figure` that spare Plotly measuring the labels at each redraw."""
    return {"x": x | {"automargin": False}, "y": y | {"automargin": False}, "margin": {"l": 62, "b": 44}}
