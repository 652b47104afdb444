"""Any tabular file as named columns of text, without its titles, comments and footnotes."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hmmcore.arrays import Ints
from hmmcore.data import dialects
from hmmcore.data.cells import Kind, counts_up, kind_of, tidy, usual_kind
from hmmcore.data.grids import cells_of, encode, holds, regular_cells
from hmmcore.data.headers import HEAD_ROWS, Row, extent, find_start, is_footer, uncommented
from hmmcore.data.sources import Remarks, Source, as_text, counted, shown
from hmmcore.data.workbooks import parquet_cells, sheet_rows
from hmmcore.errors import DataError, require_choice
from hmmcore.limits import MAX_CELLS, MAX_COLUMNS, require_at_most

Column = str | int
"""A column's name, or its position from 0."""


@dataclass
class Table:
    cells: pa.Table
    """Text, with null for an empty cell."""
    rows: Ints
    """The number of each row in the file, from 1."""
    has_header: bool
    remarks: Remarks
    separator: str = ""
    _codes: dict[str, tuple[Ints, list[str]]] = field(default_factory=dict)
    _kinds: dict[str, Kind] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def names(self) -> list[str]:
        return self.cells.column_names

    def sample(self, name: str) -> list[str]:
        """The first filled cells of a column."""
        cells = self.cells[name]
        return [cell.strip() for cell in (cells.drop_null() if cells.null_count else cells)[:100].to_pylist()]

    def kind(self, name: str) -> Kind:
        if name not in self._kinds:
            kind = usual_kind(self.sample(name))
            self._kinds[name] = (
                usual_kind(self.cells[name].unique().drop_null()[:100].to_pylist()) if kind == "missing" else kind
            )
        return self._kinds[name]

    def distinct(self, name: str) -> int:
        return len(self.codes(name)[1])

    def codes(self, name: str) -> tuple[Ints, list[str]]:
        if name not in self._codes:
            self._codes[name] = encode(self.cells[name])
        return self._codes[name]

    def find(self, column: Column) -> str:
        """A column's exact name. Case, spaces and underscores need not match."""
        if str(column) in self.names:
            return str(column)
        if isinstance(column, int) and -len(self.names) <= column < len(self.names):
            return self.names[column]
        key = lambda name: re.sub(r"[\s_]", "", tidy(str(name)).casefold())
        for name in self.names:
            if key(name) == key(column):
                return name
        raise DataError(f"There is no column {shown(column)} with values in it. The columns are {listed(self.names)}.")


def listed(names: list[str]) -> str:
    return ", ".join(map(shown, names[:12])) + (f" and {len(names) - 12:,} more" if len(names) > 12 else "")


def load_table(
    source: Source,
    limit: int,
    *,
    header: int | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Table:
    """`limit` is the most rows that the caller can use."""
    remarks = Remarks()
    if source.is_parquet:
        cells = parquet_cells(source.content)
        return _finish(cells, cells.column_names, 1, remarks)
    if not source.is_workbook:
        return text_table(source.utf8(encoding, remarks), limit, header, separator, remarks)
    rows = sheet_rows(source.content, sheet, remarks)
    head = list(islice(rows, HEAD_ROWS))
    names, start = _names_and_start(head, header, remarks)
    return _finish(cells_of(chain(head[start:], rows)), names, start + 1, remarks)


def text_table(utf8: bytes, limit: int, header: int | None, separator: str | None, remarks: Remarks) -> Table:
    if separator is not None:
        require_choice("The separator", separator, (*dialects.SEPARATORS, ""))
    if re.match(rb"\s*(\[1\] |(c\(|\[)\s*[-\d.])", utf8):  # As R or Python prints a vector.
        utf8 = re.sub(rb"\[\d+\] |^\s*(c\(|\[)|[\])]\s*$", b"", utf8).replace(b"\n", b" ").replace(b"\r", b"")
    lines = dialects.head_of(utf8)
    size = sum(map(len, lines))
    separator = dialects.guess_separator(lines) if separator is None else separator or dialects.NO_SEPARATOR
    one_line = sum(not line.isspace() for line in lines) == 1 and len(as_text(utf8).strip()) <= size
    if one_line and separator != dialects.NO_SEPARATOR:
        return _one_line("".join(lines).strip(), separator, limit, remarks)
    gutters = dialects.gutters_of(lines) if separator == " " else []
    if separator != " ":
        require_at_most(max(line.count(separator) for line in lines), MAX_COLUMNS, "columns")
    head = [next(dialects.split_rows([line], separator, gutters)) for line in lines]
    names, start = _names_and_start(head, header, remarks)
    width = max(len(names), len(head[start]))
    if 2 * len(utf8) / size * len(lines) > limit or len(utf8) > MAX_CELLS:  # Counting is slow, so estimate first.
        n_lines = utf8.count(b"\n") or utf8.count(b"\r")
        require_at_most(n_lines - len(lines), limit, "rows")
        require_at_most(n_lines * max(width, len(head[-1])), MAX_CELLS, "cells")
    above = "".join(lines[:start])
    cells = regular_cells(utf8, above.count("\n"), separator, width)
    if cells is None:
        body = dialects.lines_of(as_text(utf8)[len(above) :].rstrip("\n"))
        cells = cells_of(dialects.split_rows(body, separator, gutters))
    if names and len(names) == extent(head[start]) - 1 and _has_row_names(head[start:], lines[start - 1], separator):
        names = ["", *names]
    if separator == dialects.NO_SEPARATOR and not names and "," in lines[start]:
        remarks.notes.append("Each line was read as one value. If its comma parts two columns, set the separator.")
    return _finish(cells, names, start + 1, remarks, separator)


def _names_and_start(head: list[Row], header: int | None, remarks: Remarks) -> tuple[Row, int]:
    start = find_start(head, header)
    first = next((index for index in range(start.data, len(head)) if any(head[index])), None)
    if first is None:
        raise DataError("The file has no rows of data.")
    skipped = [index for index in range(start.data) if any(head[index]) and index != start.header]
    if skipped:
        example = shown(" ".join(filter(None, head[skipped[0]])))
        remarks.notes.append(f"Skipped {counted(len(skipped), 'row')} above the data, from {example}.")
    if start.header is None:
        return [], first
    names = head[start.header]
    if len(names) == 1 and first == start.header + 2 and head[first - 1] == [""]:
        first -= 1  # In a lone column, an empty cell under the header is a missing value.
    return (uncommented(names) if len(uncommented(names)) >= len(head[first]) else names), first


def _has_row_names(rows: list[Row], header_line: str, separator: str) -> bool:
    """R writes no name over its row names, and a space splits a time stamp in two."""
    if separator == " " and kind_of(rows[0][1]) == "clock":
        return True
    counter = counts_up([row[0] for row in rows[:10] if row]) or kind_of(rows[0][0]) == "text"
    return counter and (separator != "," or header_line.startswith('"'))


def _one_line(line: str, separator: str, limit: int, remarks: Remarks) -> Table:
    """A single line of values is a single column."""
    require_at_most(line.count(separator), limit, "values")
    whole = pa.array([line.strip(separator)])
    cells = (pc.utf8_split_whitespace(whole) if separator == " " else pc.split_pattern(whole, separator)).flatten()
    cells = pc.utf8_trim(cells, ' "')
    first = [cell.as_py() for cell in cells[:20]]
    if len(first) > 1 and usual_kind(first) == "text":
        raise DataError(f"The file has one line, {shown(line)}, and no rows of data.")
    if kind_of(first[0]) == "text" and usual_kind(first[1:]) == "number":
        return _finish(pa.table({"": cells[1:]}), first[:1], 2, remarks, separator)
    return _finish(pa.table({"": cells}), [], 1, remarks, separator)


def _finish(cells: pa.Table, names: Row, first_row: int, remarks: Remarks, separator: str = "") -> Table:
    rows: Ints = np.arange(first_row, first_row + len(cells))
    cells, rows = _without_comments(cells, rows, remarks)
    cells, rows = _without_blank_rows(cells, rows, remarks)
    cells, rows = _without_footer(cells, rows, remarks)
    used = [j for j, column in enumerate(cells.columns) if column.null_count < len(column)]
    if not used:
        raise DataError("The file has no rows of data.")
    if names and used[-1] >= len(names) and separator in (",", " "):
        row = rows[pc.index(cells.column(used[-1]).is_valid(), True).as_py()]
        raise DataError(
            f"Row {row} has {used[-1] + 1} cells, but the header has {len(names)}. "
            f"Put quotes round any value that holds {dialects.SEPARATORS[separator]}."
        )
    if empty := [names[j] for j in sorted(set(range(len(names))) - set(used)) if names[j]]:
        remarks.notes.append(f"No values in {listed(empty)}.")
    # An empty column such as "week 3", between others, is a step that is missing from every row.
    steps = [j for j, name in enumerate(names[: used[-1]]) if j > used[0] and name[-1:].isdigit()]
    used = sorted({*used, *steps})
    unique: dict[str, None] = {}
    for j in used:
        name = " ".join(names[j].split()) if j < len(names) and names[j] else f"column {j + 1}"
        unique[f"{name} (column {j + 1})" if name in unique else name] = None
    return Table(cells.select(used).rename_columns(list(unique)), rows, bool(names), remarks, separator)


def _without_comments(cells: pa.Table, rows: Ints, remarks: Remarks) -> tuple[pa.Table, Ints]:
    """Among the data, a comment is a # and a space, since #12 may be an ID and # a symbol."""
    if not cells.num_columns:
        return cells, rows
    first = cells.column(0)
    if not holds(first, b"#"):
        return cells, rows
    found = (
        pc.match_substring_regex(first, r"^#+ ." if cells.num_columns == 1 else r"^#+( |$)").fill_null(False).to_numpy()
    )
    if not 0 < found.sum() < len(rows) / 2:
        return cells, rows
    remarks.notes.append(f"Skipped {counted(found.sum(), 'comment')} among the data, from row {rows[found][0]}.")
    return cells.filter(~found), rows[~found]


def _without_blank_rows(cells: pa.Table, rows: Ints, remarks: Remarks) -> tuple[pa.Table, Ints]:
    columns = [column for column in cells.columns if column.null_count < len(column)]
    if sum(not column.null_count for column in columns) > (len(columns) > 1):
        return cells, rows
    keep = np.zeros(len(rows), dtype=bool)
    for column in columns:
        keep |= pc.invert(pc.utf8_is_space(column)).fill_null(False).to_numpy()
    inside = np.maximum.accumulate(keep[::-1])[::-1]
    gaps = inside & ~keep
    if len(columns) == 1 and (keep[1:] & keep[:-1]).any():  # Unless double-spaced, a lone column's blank is a gap.
        keep = inside
        if gaps.any():
            remarks.notes.append(f"{counted(gaps.sum(), 'empty row')}, from row {rows[gaps][0]}, counted as missing.")
    elif gaps.any():
        remarks.notes.append(f"Skipped {counted(gaps.sum(), 'empty row')}, from row {rows[gaps][0]}.")
    return (cells, rows) if keep.all() else (cells.filter(keep), rows[keep])


def _without_footer(cells: pa.Table, rows: Ints, remarks: Remarks) -> tuple[pa.Table, Ints]:
    columns = [column for column in cells.columns[:40] if column.null_count < len(column)]
    as_rows = lambda part: [
        [(cell or "").strip() for cell in row] for row in zip(*(c[part].to_pylist() for c in columns))
    ]
    tail = as_rows(slice(max(len(rows) - 30, len(rows) // 2), None))
    earlier = as_rows(slice(0, min(len(rows) // 2, 200)))
    end = len(rows)
    while tail and earlier and any(tail[-1]) and is_footer(tail[-1], earlier, after_gap=not all(map(any, tail[-4:]))):
        label = next(filter(None, tail.pop()))
        remarks.notes.append(f"Skipped row {rows[end - 1]} below the data: {shown(label)}.")
        end -= 1
        while tail and not any(tail[-1]):
            tail.pop()
            end -= 1
    return cells[:end], rows[:end]
