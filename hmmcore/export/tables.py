"""A model's results as tables, and tables as CSV. States are numbered from 1, as on screen."""

import codecs
import io
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from hmmcore.data.datasets import Dataset, Series, Symbols
from hmmcore.errors import DataError
from hmmcore.hmm import HMM

GRID_POINTS = 400
MOST_COUNTS = 10_000


def state_table(model: HMM, data: Any) -> pd.DataFrame:
    """One row for each step, missing ones too, against the file's own IDs, times and row numbers.

    Filtered states use the past only. Smoothed states use the whole sequence, one step at a time, and the Viterbi
    states are the likeliest path as a whole.
    """
    dataset = model.emissions.accept(data)
    columns = [*_places(dataset), *_observations(dataset), ("viterbi_state", model.viterbi(dataset) + 1)]
    for name, laws in ("smoothed", model.smooth(dataset)), ("filtered", model.filter(dataset)):
        columns.append((f"{name}_state", laws.argmax(axis=1) + 1))
        columns += [(f"{name}_p{state + 1}", law.clip(max=1)) for state, law in enumerate(laws.T)]
    return _frame(columns)


def density_table(model: HMM, data: Any) -> pd.DataFrame:
    """Each state's density over the range of the data, or its probability of each count or symbol.

    Where a nonparametric model has atoms, they come first, and the column `measure` tells them from densities.
    """
    dataset = model.emissions.accept(data)
    if isinstance(dataset, Symbols):
        points: Any = list(dataset.alphabet)
    elif dataset.values.ndim > 1:
        raise DataError("A table of densities needs data in one column.")
    elif model.emissions.discrete:
        top = np.nanmax(dataset.values)
        points = (np.arange(top + 1) if top < MOST_COUNTS else np.unique(dataset.values[dataset.observed])).astype(int)
    else:
        # Quantiles put points where the data are, which an even grid fails to do under a heavy tail.
        values, shares = dataset.values[dataset.observed], np.linspace(0, 1, GRID_POINTS)
        points = np.unique([np.linspace(values.min(), values.max(), GRID_POINTS), np.quantile(values, shares)])
    heights, measures = model.density(points), []
    if len(atoms := getattr(model.emissions, "atoms", ())):
        measures = [("measure", ["probability"] * len(atoms) + ["density"] * len(points))]
        points, heights = np.append(atoms, points), np.hstack([model.emissions.atom_probabilities, heights])
    by_state = [(f"state_{state + 1}", height) for state, height in enumerate(heights)]
    return _frame([(next(iter(dataset.columns), "value"), points), *measures, *by_state])


def to_csv(table: pd.DataFrame) -> bytes:
    """UTF-8 CSV with every digit kept, in which no spreadsheet takes a name or a symbol for a formula."""
    table = table.reset_index() if any(table.index.names) else table
    columns = [_csv_column(column) for _, column in table.items()]
    names = _as_plain_text(pa.array(list(map(str, table.columns)), pa.string())).to_pylist()
    output = io.BytesIO()
    output.write(codecs.BOM_UTF8)  # Excel needs the mark to read UTF-8.
    pyarrow.csv.write_csv(pa.Table.from_arrays(columns, names), output)
    return output.getvalue()


def _places(data: Dataset) -> Iterable[tuple[str, Any]]:
    lengths = np.diff(data.bounds)
    if data.ids is not None:
        yield str(data.ids.name), data.ids.repeat(lengths)
    elif data.n_sequences > 1:
        yield "sequence", np.arange(1, data.n_sequences + 1).repeat(lengths)
    if data.times is not None:
        yield str(data.times.name), data.times
    yield "step", np.arange(1, len(data) + 1) - data.bounds[:-1].repeat(lengths)
    if data.rows is not None:
        yield "file_row", data.rows


def _observations(data: Series | Symbols) -> Iterable[tuple[str, Any]]:
    if isinstance(data, Symbols):
        labels = pd.Categorical.from_codes(data.codes, pd.Index(data.alphabet, tupleize_cols=False))
        return [(next(iter(data.columns), "symbol"), labels)]
    columns = data.values.reshape(len(data), -1).T
    return zip(data.columns or ["value"] * len(columns), columns)


def _frame(columns: list[tuple[str, Any]]) -> pd.DataFrame:
    """Where a name occurs twice, as when the file has its own "step", the later one gets an underscore."""
    named: dict[str, Any] = {}
    for name, values in columns:
        while name in named:
            name += "_"
        named[name] = values
    return pd.DataFrame(named, copy=False)


def _csv_column(column: pd.Series) -> Any:
    if column.dtype.kind in "biuf":
        return pa.array(column)
    if column.dtype.kind == "M":
        if column.dt.normalize().equals(column):
            return pa.array(column).cast(pa.date32())
        return pa.array(column.dt.as_unit("s") if column.dt.floor("s").equals(column) else column)
    codes, labels = pd.factorize(column)
    return _as_plain_text(pa.array(list(map(str, labels)), pa.string())).take(pa.array(codes, mask=codes < 0))


def _as_plain_text(cells: pa.Array) -> pa.Array:
    """A leading apostrophe is the spreadsheets' own mark for text. Lone signs and numbers need none."""
    harmless = pc.match_substring_regex(cells, r"^[-+]\d*\.?\d*$")
    return pc.if_else(harmless, cells, pc.replace_substring_regex(cells, r"^(\s*[-=+@])", r"'\1"))
