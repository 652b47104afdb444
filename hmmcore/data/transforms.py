"""Logs, differences and log-returns. Every step keeps its place, its time and its ID."""

from dataclasses import replace
from typing import Any

import numpy as np

from hmmcore.data.checks import series_warnings
from hmmcore.data.datasets import Series, as_series
from hmmcore.data.origins import Origin
from hmmcore.errors import DataError, require_choice

TRANSFORMS = {"log": "ln xₜ", "difference": "xₜ − xₜ₋₁", "log-return": "ln xₜ − ln xₜ₋₁"}


def transformed(data: Any, transform: str) -> Series:
    """Apply one of `TRANSFORMS`. The first difference of each sequence is missing, and so is one after a gap."""
    require_choice("The transform", transform, tuple(TRANSFORMS))
    series = as_series(data)
    values, note = series.values, f"The values are {TRANSFORMS[transform]}."
    if transform != "difference":
        if len(found := np.argwhere(values <= 0)):
            raise DataError(
                f"A log needs values above 0, but {series.place(int(found[0, 0]))} holds {values[tuple(found[0])]:g}"
                + (f", and {len(found) - 1:,} more are 0 or less." if len(found) > 1 else ".")
            )
        values = np.log(values)
    if transform != "log":
        values = np.diff(values, axis=0, prepend=np.nan)
        values[series.bounds[:-1]] = np.nan
        note += " The first step of a sequence has none, and counts as missing."
        if np.isnan(values).all():
            raise DataError("There are no two successive values to take a difference of.")
    columns = tuple(f"{transform} of {name}" for name in series.columns)
    origin = series.origin and Origin.of("transformed", series.origin, transform)
    result = replace(series, values=values, columns=columns, origin=origin, notes=(*series.notes, note))
    outdated = series_warnings(series)
    kept = [warning for warning in series.warnings if warning not in outdated]
    return replace(result, warnings=(*kept, *series_warnings(result)))
