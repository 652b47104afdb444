"""The dial over results that are known on a grid of constants, such as the means of a study."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from hmmcore.plots.figures import numbers
from pages.parts.boards import Board, Panel, _payload


def grid_dial_board(
    constants: Sequence[float],
    panels: Sequence[Panel],
    *,
    default: float,
    landmarks: Mapping[str, float],
    sentence: Callable[[int], tuple[str, str]],
) -> Board:
    """Each constant shows the nearest of the grid. `sentence` gives its label and remark, as in `dial_board`."""
    positions, low, high = range(len(constants)), constants[0], constants[-1]
    headlines, details = zip(*map(sentence, positions))
    control = {
        "kind": "dial",
        "label": "Penalty constant",
        "symbol": "c",
        "range": [low, high],
        "lowest": low,
        "default": default,
        "landmarks": sorted([value, name] for name, value in landmarks.items() if low <= value <= high),
        "breakpoints": np.sqrt(np.multiply(constants[1:], constants[:-1])).tolist(),
        "labels": headlines,
        "places": numbers(constants),
        "remarks": details,
    }
    return Board(_payload(control, panels, positions), default, low)
