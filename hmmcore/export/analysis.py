"""One result, with all that went into it."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd

from hmmcore.data.datasets import Series, Symbols, as_series, as_symbols
from hmmcore.errors import DataError
from hmmcore.export.tables import density_table, state_table
from hmmcore.hmm import parameter_table
from hmmcore.selection import SelectionPath
from hmmcore.trees import ContextTree


@dataclass(frozen=True, eq=False)
class Selection:
    """`fit(data)` gave `path`, and `row` is the model reported at `constant`."""

    fit: "partial[SelectionPath[Any]]"
    path: SelectionPath[Any]
    constant: float
    row: int

    @property
    def label(self) -> str:
        return str(self.path.table["label"].iloc[self.row])

    @property
    def is_minimiser(self) -> bool:
        return self.row == self.path.row(self.constant)

    @property
    def settings(self) -> dict[str, Any]:
        """Every option of the fit, the defaults included."""
        parameters = list(inspect.signature(self.fit).parameters.values())[1:]
        return {option.name: option.default for option in parameters if option.name != "progress"}

    def criterion_table(self) -> pd.DataFrame:
        """`path.criterion`, with the range of constants that selects each row."""
        rows, edges = self.path.staircase.rows, [self.path.lowest_constant, *self.path.breakpoints, np.inf]
        ranges = np.full((2, len(self.path.table)), np.nan)
        ranges[:, rows] = edges[:-1], edges[1:]
        selected = np.arange(len(self.path.table)) == self.path.row(self.constant)
        return self.path.criterion(self.constant).assign(
            constant=self.constant, selected=selected, selected_from=ranges[0], selected_until=ranges[1]
        )


@dataclass(frozen=True, eq=False)
class Analysis:
    """A model and the data that it describes. Without a `selection`, the model was fitted elsewhere."""

    model: Any
    data: Series | Symbols
    selection: Selection | None = None

    @classmethod
    def of(
        cls,
        data: Any,
        fit: Callable[..., SelectionPath[Any]],
        constant: float | None = None,
        *,
        path: SelectionPath[Any] | None = None,
        row: int | None = None,
    ) -> Self:
        """`fit` is one of the `fit_*` functions, or a `functools.partial` of one. Give `path` to spare the refit."""
        fit = partial(fit)
        if fit.args or not getattr(fit.func, "__module__", "").startswith("hmmcore."):
            raise DataError("fit must be a function of hmmcore, with any options bound by name in functools.partial.")
        path = fit(data) if path is None else path
        constant = float(path.default_constant if constant is None else constant)
        selection = Selection(fit, path, constant, path.row(constant) if row is None else int(row))
        model = path.model(selection.row)
        symbolic = isinstance(model, ContextTree) or model.emissions.family == "categorical"
        return cls(model, as_symbols(data) if symbolic else as_series(data), selection)

    def tables(self) -> dict[str, Callable[[], pd.DataFrame]]:
        """The tables that this result has, by title. Each is built when called."""
        tables: dict[str, Callable[[], pd.DataFrame]] = {}
        if self.selection:
            tables["Criterion"] = self.selection.criterion_table
        if isinstance(self.model, ContextTree):
            return tables | {"Contexts": self.model.to_frame}
        tables["Parameters"] = partial(parameter_table, self.model)
        if self.model.emissions.n_columns == 1:
            tables["Densities"] = partial(density_table, self.model, self.data)
        return tables | {"States": partial(state_table, self.model, self.data)}
