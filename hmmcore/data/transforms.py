"""Logs, roots, differences and log-returns. Every step keeps its place, its time and its ID."""

from dataclasses import replace
from typing import Any

import numpy as np

from hmmcore.arrays import Bools
from hmmcore.data.checks import series_warnings
from hmmcore.data.datasets import Series, as_series
from hmmcore.data.origins import Origin
from hmmcore.errors import DataError, require_choice

TRANSFORMS = {"log": "ln xₜ", "square-root": "√xₜ", "difference": "xₜ − xₜ₋₁", "log-return": "ln xₜ − ln xₜ₋₁"}


def transformed(data: Any, transform: str) -> Series:
    """Apply one of `TRANSFORMS`. The first difference of each sequence is missing, and so is one after a gap."""
    require_choice("The transform", transform, tuple(TRANSFORMS))
    series = as_series(data)
    values, note = series.values, f"The values are {TRANSFORMS[transform]}."
    if transform == "square-root":
        _require_none(series, values < 0, "A square root needs values from 0 up", "")
        values = np.sqrt(values)
    if transform in ("log", "log-return"):
        advice = " Take square roots, or list 0 as a missing-value code." * bool(np.nanmin(values) == 0)
        _require_none(series, values <= 0, "A log needs values above 0", advice)
        values = np.log(values)
    if transform in ("difference", "log-return"):
        values = np.diff(values, axis=0, prepend=np.nan)
        values[series.bounds[:-1]] = np.nan
        note += " The first step of a sequence has none, and counts as missing."
        if np.isnan(values).all():
            raise DataError("There are no two successive values to take a difference of.")
    columns = tuple(f"{transform.replace('square-', 'square ')} of {name}" for name in series.columns)
    origin = series.origin and Origin.of("transformed", series.origin, transform)
    result = replace(series, values=values, columns=columns, origin=origin, notes=(*series.notes, note))
    outdated = series_warnings(series)
    kept = [warning for warning in series.warnings if warning not in outdated]
    return replace(result, warnings=(*kept, *series_warnings(result)))


def _require_none(series: Series, unusable: Bools, need: str, advice: str) -> None:
    if len(found := np.argwhere(unusable)):
        more = f" ({len(found):,} values in all)" * (len(found) > 1)
        place, value = series.place(int(found[0, 0])), series.values[tuple(found[0])]
        raise DataError(f"{need}, but {place} holds {value:g}{more}.{advice}")
