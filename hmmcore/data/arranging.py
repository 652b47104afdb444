"""From the rows of a table to sequences in time order."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from hmmcore.arrays import Ints
from hmmcore.data import roles
from hmmcore.data.cells import kind_of
from hmmcore.data.numerals import column_numbers
from hmmcore.data.sources import Remarks, counted, shown
from hmmcore.data.tables import Column, Table
from hmmcore.data.times import dates_from_numbers, is_monotone, parse_clocks, parse_dates
from hmmcore.errors import DataError

Group = Column | Literal[False] | None
Time = Column | Sequence[Column] | Literal[False] | None


@dataclass(frozen=True)
class Arrangement:
    """Step i of the dataset is cell `order[i]`. The other fields are the dataset's."""

    order: Ints | slice
    bounds: Ints
    rows: Ints
    times: pd.Index | None = None
    ids: pd.Index | None = None

    def context(self) -> dict[str, Any]:
        return {"bounds": self.bounds, "rows": self.rows, "times": self.times, "ids": self.ids}


def named_columns(table: Table, *choices: Time) -> list[str]:
    """The columns that the user gave a role."""
    given = [choice for choice in choices if choice is not None and choice is not False]
    return [
        table.find(column) for choice in given for column in ([choice] if isinstance(choice, str | int) else choice)
    ]


def arrange_down(table: Table, values: list[str], group: Group, time: Time, day_first: bool | None) -> Arrangement:
    """One row is one step. None asks for a guess, and False for no such column."""
    remarks, id_column = table.remarks, next(iter(named_columns(table, group)), None)
    taken = values + named_columns(table, group)
    candidates = (
        roles.time_candidates(table, taken) if time is None else [named_columns(table, time)] * (time is not False)
    )
    for names in candidates:
        said = Remarks()
        times = _times_of(table, names, day_first, said, required=time is not None)
        if times is None:
            continue
        guessed = roles.guess_group(table, taken + names, times) if group is None else id_column
        codes, ids = _groups_of(table, guessed, said)
        ordered = _time_order(table, names, times, codes, said, trusted=time is not None or times.dtype.kind == "M")
        if ordered is not None:
            remarks.notes += said.notes
            remarks.warnings += said.warnings
            return _arrangement(table, ordered, codes, ids, _time_index(times[ordered], names))
    if time is None:
        for name in table.names[: roles.GUESSED_COLUMNS]:
            if name not in taken and roles.is_named(name, roles.TIME_NAME):
                remarks.warnings.append(
                    f"The column {shown(name)} gives no clear order in time, so the rows are in the file's order."
                )
                break
    codes, ids = _groups_of(table, roles.guess_group(table, taken, None) if group is None else id_column, remarks)
    return _arrangement(table, slice(None) if codes is None else np.argsort(codes, kind="stable"), codes, ids, None)


def arrange_across(
    table: Table, steps: list[str], group: Group, time: Time, day_first: bool | None, *, join: bool = False
) -> tuple[pa.ChunkedArray, Arrangement]:
    """One row is one sequence, or with `join` the next stretch of a single one. Returns the cells in step order."""
    n_rows, times = len(table), None
    if table.has_header and time is not False and not join:
        if all(kind_of(name) == "date" for name in steps):
            times = parse_dates(pa.chunked_array([steps]), day_first, table.remarks)
        elif all(name.isdigit() and len(name) < 16 for name in steps):
            times = np.array(steps, dtype=np.int64)
        if times is not None and is_monotone(times) and times[0] > times[-1]:
            steps, times = steps[::-1], times[::-1]
            table.remarks.notes.append("The columns ran newest first, and were put in time order.")
        if times is None or pd.isna(times).any():
            times = np.array(steps, dtype=object)
    cells = pa.chunked_array(
        [chunk for column in table.cells.select(steps).columns for chunk in column.chunks]
    ).combine_chunks()
    filled = cells.is_valid().to_numpy(zero_copy_only=False).reshape(len(steps), n_rows).T
    inside = np.maximum.accumulate(filled[:, ::-1], axis=1)[:, ::-1]
    row, step = np.nonzero(inside)
    lengths = inside.sum(axis=1)
    cells = pa.chunked_array([cells.take(step * n_rows + row)])
    if join:
        table.remarks.notes.append("The values were read left to right, line after line, as one sequence.")
        return cells, Arrangement(slice(None), np.array([0, len(row)]), table.rows[row])
    table.remarks.notes.append(f"Each row was read as one sequence, from {shown(steps[0])} to {shown(steps[-1])}.")
    if (lengths < len(steps)).any():
        table.remarks.notes.append("Empty cells at the end of a row end its sequence.")
    labels = (
        named_columns(table, group) if group is not None else [name for name in table.names[:4] if name not in steps]
    )
    labels = next(([name] for name in labels if len(table.cells[name].unique()) == n_rows), labels)
    ids = None
    if labels:
        columns = [table.cells[name].fill_null("").to_pylist() for name in labels]
        ids = pd.Index([" / ".join(parts) for parts in zip(*columns)], name=" / ".join(labels))[lengths > 0]
    index = None if times is None else pd.Index(times[step], name="time")
    return cells, Arrangement(slice(None), np.cumsum([0, *lengths[lengths > 0]]), table.rows[row], index, ids)


def _arrangement(
    table: Table, order: Ints | slice, codes: Ints | None, ids: pd.Index | None, times: pd.Index | None
) -> Arrangement:
    bounds = np.array([0, len(table)]) if codes is None else np.concatenate([[0], np.cumsum(np.bincount(codes))])
    return Arrangement(order, bounds, table.rows[order], times, ids)


def _groups_of(table: Table, name: str | None, remarks: Remarks) -> tuple[Ints | None, pd.Index | None]:
    if name is None:
        return None, None
    codes, labels = table.codes(name)
    if "" in labels[1:]:  # Spreadsheets often name a subject on its first row only.
        blank = codes == labels.index("")
        remarks.warnings.append(_filled_down(name, table.rows[blank]))
        codes, kept = pd.factorize(codes[np.maximum.accumulate(np.where(blank, 0, np.arange(len(codes))))])
        labels = [labels[code] for code in kept]
    remarks.notes.append(f"The column {shown(name)} splits the rows into {counted(len(labels), 'sequence')}.")
    return codes, pd.Index(labels, name=name)


def _times_of(
    table: Table, names: list[str], day_first: bool | None, remarks: Remarks, required: bool
) -> np.ndarray | None:
    first = names[0]
    if table.kind(first) == "clock":
        times = parse_clocks(table.cells[first])
        midnights = np.cumsum(np.diff(times, prepend=times[:1]) < -np.timedelta64(20, "h"))
        return times + midnights.astype("m8[D]")
    clocks = [parse_clocks(table.cells[name]) for name in names[1:] if table.kind(name) == "clock"]
    if table.kind(first) != "number":
        times = parse_dates(table.cells[first], day_first, remarks)
    else:
        try:
            parts = [column_numbers(table, name) for name in names if table.kind(name) != "clock"]
        except DataError:
            if required or roles.is_named(first, f"{roles.DATE_NAME}|{roles.CALENDAR['year']}"):
                raise
            return None
        if len(parts) > 1:
            calendar = pd.DataFrame({"day": 1} | dict(zip(roles.CALENDAR, parts)))
            times = pd.to_datetime(calendar, errors="coerce").to_numpy()
            if np.isnat(times).mean() > 0.5 and not required:
                return None
        else:
            dates = dates_from_numbers(parts[0]) if roles.is_named(first, roles.DATE_NAME) else None
            times = parts[0] if dates is None else dates
    return _completed(table, first, times + clocks[0] if clocks and times.dtype.kind == "M" else times, remarks)


def _completed(table: Table, name: str, times: np.ndarray, remarks: Remarks) -> np.ndarray:
    """Refuse a time that cannot be read. A row with none stays beside its neighbour."""
    unread = np.flatnonzero(pd.isna(times))
    if not len(unread):
        return times
    for index, cell in zip(unread, table.cells[name].take(unread).fill_null("").to_pylist()):
        if kind_of(cell) != "missing" or len(unread) == len(times):
            raise DataError(
                f"Row {table.rows[index]} of column {shown(name)} holds {shown(cell)}, which is not a date like the "
                "others. Correct it, or keep the file's order by choosing no time column (time=False)."
            )
    remarks.warnings.append(_filled_down(name, table.rows[unread]))
    return pd.Series(times).ffill().bfill().to_numpy()


def _filled_down(name: str, rows: Ints) -> str:
    return f"{counted(len(rows), 'row')} with no {shown(name)}, from row {rows[0]}, took that of the row above."


def _time_order(
    table: Table, names: list[str], times: np.ndarray, codes: Ints | None, remarks: Remarks, trusted: bool
) -> Ints | slice | None:
    """The rows by sequence and time. None if a column that may not be a time would shuffle them."""
    order: Any = slice(None) if codes is None else np.argsort(codes, kind="stable")
    within: Any = slice(None) if codes is None else np.diff(codes[order]) == 0
    ticks = times.view(np.int64) if times.dtype.kind in "mM" else times
    steps, label = np.diff(ticks[order])[within], shown(" and ".join(names))
    if len(steps) and not steps.any():
        return order if trusted else None
    if (steps < 0).any():
        backwards = (steps <= 0).all()
        position = np.arange(len(times))
        order = np.lexsort([-position if backwards else position, ticks, *([] if codes is None else [codes])])
        steps = np.diff(ticks[order])[within]
        on_a_grid = (steps > 0).all() and np.isclose(steps, np.median(steps)).mean() > 0.7
        if not (trusted or backwards or (on_a_grid and times.dtype.kind != "m")):
            return None
        remarks.notes.append(
            f"The rows {'ran newest first' if backwards else 'were out of order'}, and were put in order of {label}."
        )
    if len(steps):
        _remark_on_steps(steps, table.rows[order][1:][within], label, remarks)
    return order


def _remark_on_steps(steps: np.ndarray, rows: Ints, label: str, remarks: Remarks) -> None:
    repeats = steps == 0
    if repeats.any():
        remarks.warnings.append(
            f"{label} repeats in {counted(repeats.sum(), 'row')}, from row {rows[repeats][0]}. All were kept. "
            "If the file holds several series, choose their ID column."
        )
        steps, rows = steps[~repeats], rows[~repeats]
    gaps = steps > 1.5 * np.median(steps[:10_000])
    if gaps.any():
        remarks.notes.append(
            f"{label} has {counted(gaps.sum(), 'gap')}, the first before row {rows[gaps][0]}. "
            "Rows count as successive steps all the same."
        )


def _time_index(times: np.ndarray, names: list[str]) -> pd.Index:
    if times.dtype.kind == "m":
        return pd.Index(pd.DatetimeIndex(np.datetime64("1970-01-01") + times).time.astype(str), name=names[0])
    if times.dtype.kind == "f" and np.abs(times).max() < 2**53 and ((whole := times.astype(np.int64)) == times).all():
        times = whole
    return pd.Index(times, name=" and ".join(names), copy=False)
