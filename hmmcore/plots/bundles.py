"""Many strokes in one trace, which redraws far faster than a trace for each."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hmmcore.plots.figures import Trace, line, numbers


def strokes(x: ArrayLike, y: ArrayLike, name: str, colour: str, **more: Any) -> Trace:
    """One stroke for each row of y, with gaps between them. x has the same shape, or is one row for all."""
    rows = np.broadcast_arrays(np.asarray(x, dtype=float), np.asarray(y, dtype=float))
    places, heights = (numbers(np.column_stack([part, np.full(len(part), np.nan)]).ravel(), 4) for part in rows)
    return line([], [], name, colour, hoverinfo="skip", **more) | {"x": places, "y": heights}
