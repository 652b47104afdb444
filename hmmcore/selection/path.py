"""A family of fitted models, and which of them each penalty constant selects."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd

from hmmcore.arrays import Floats
from hmmcore.errors import DataError
from hmmcore.selection.calibration import Calibration, calibrate
from hmmcore.selection.staircase import Staircase
from hmmcore.selection.tables import criterion_table
from hmmcore.work import Progress

Model = TypeVar("Model")


class SelectionPath(Generic[Model]):
    """Selects the eligible row of `table` that minimises contrast + constant × shape.

    Each method subclasses this with its `model`, `risks` and `held_out`. Without a `default_constant`, the slope
    heuristic gives it where it is reliable, and `fallback_constant` where it is not.
    """

    contrast_name = "contrast"
    """What the contrast is, with its unit, for axes and reports."""
    shape_name = "shape"
    risk_name = "true error"
    held_out_name = "held-out contrast"

    def __init__(
        self,
        table: pd.DataFrame,
        *,
        default_constant: float | None = None,
        fallback_constant: float | None = None,
        landmarks: Mapping[str, float] | None = None,
        lowest_constant: float = 0.0,
        notes: Sequence[str] = (),
    ) -> None:
        self.table = table if "eligible" in table else table.assign(eligible=True)
        if not self.table["eligible"].any():
            raise DataError("No model is eligible for selection.")
        self.landmarks = dict(landmarks or {})
        """Constants with a name, such as AIC and BIC."""
        self.lowest_constant = lowest_constant
        """Below this the table may lack the minimiser, so smaller constants are refused."""
        self.notes = list(notes)
        """What the user should know about this fit, in plain sentences."""
        self._default_constant = default_constant
        self._fallback_constant = fallback_constant
        self._calibrations: dict[str, Calibration] = {}

    @staticmethod
    def from_table(frame: pd.DataFrame) -> "SelectionPath[Any]":
        """A path from other software: columns label, shape, dimension and contrast, or capushe's four."""
        return SelectionPath(criterion_table(frame))

    def model(self, row: int) -> Model:
        """The fitted model of one row of the table."""
        raise DataError("This path came from a table, so it holds no fitted models. Use row() and table.")

    def risks(self, truth: Any) -> Floats:
        """The true error of each row's model, given the model that made the data. The oracle is its minimiser."""
        raise DataError("This path came from a table, so its true errors are unknown.")

    def held_out(self, progress: Progress | None = None) -> Floats:
        """Each row's contrast on contiguous blocks that were left out of a refit. Lower is better."""
        raise DataError("This path came from a table, so it has no data to hold out.")

    @cached_property
    def staircase(self) -> Staircase:
        """The exact breakpoints, and the row selected between each two."""
        contrast = self.table["contrast"].where(self.table["eligible"], np.inf).to_numpy(float)
        shape, dimension = self.table["shape"].to_numpy(float), self.table["dimension"].to_numpy(float)
        return Staircase.of(contrast, shape, dimension, self.lowest_constant)

    @property
    def breakpoints(self) -> Floats:
        """The constants, increasing, at which the selection changes."""
        return self.staircase.breakpoints

    @property
    def default_constant(self) -> float:
        if self._default_constant is not None:
            return self._default_constant
        calibration = self.calibrate()
        if calibration.reliable or self._fallback_constant is None:
            return calibration.constant
        return self._fallback_constant

    def row(self, constant: float | None = None) -> int:
        """The position in `table` of the selected model. A tie goes to the simpler one."""
        return int(self.staircase.row(self._checked(constant)))

    def select(self, constant: float | None = None) -> Model:
        return self.model(self.row(constant))

    def interval(self, row: int) -> tuple[float, float] | None:
        """The constants [low, high) that select a row, or None if none does."""
        steps = np.flatnonzero(self.staircase.rows == row)
        edges = [self.lowest_constant, *self.breakpoints.tolist(), np.inf]
        return (edges[steps[0]], edges[steps[0] + 1]) if len(steps) else None

    def criterion(self, constant: float | None = None) -> pd.DataFrame:
        """The table at one constant, with each row's penalty, criterion and gap to the selected model."""
        penalty = self._checked(constant) * self.table["shape"]
        criterion = self.table["contrast"] + penalty
        return self.table.assign(
            penalty=penalty, criterion=criterion, gap=criterion - criterion.iloc[self.row(constant)]
        )

    def oracle(self, risks: Floats) -> int:
        """The eligible row of least risk."""
        return int(np.nanargmin(np.where(self.table["eligible"], risks, np.nan)))

    def calibrate(self, method: str = "jump") -> Calibration:
        """The slope heuristic, by maximal "jump", "threshold" or robust "slope"."""
        if not self._calibrations:
            self._calibrations = calibrate(self.table, self.staircase, self.lowest_constant)
        if method not in self._calibrations:
            raise DataError(f"method must be one of {', '.join(map(repr, self._calibrations))}, not {method!r}.")
        return self._calibrations[method]

    def _checked(self, constant: float | None) -> float:
        if constant is None:
            return self.default_constant
        if not self.lowest_constant <= constant < np.inf:
            raise DataError(f"The constant must be a finite number from {self.lowest_constant:g} up, not {constant}.")
        return constant

    def __repr__(self) -> str:
        label = self.table["label"].iloc[self.row()]
        return f"<{type(self).__name__} of {len(self.table)} models: {label} at constant {self.default_constant:.3g}>"
