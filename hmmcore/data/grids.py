"""Cells of text in Arrow columns, with null for an empty cell."""

from collections.abc import Iterable
from itertools import islice, zip_longest
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from hmmcore.arrays import Ints
from hmmcore.data.dialects import NO_SEPARATOR
from hmmcore.data.headers import Row
from hmmcore.limits import MAX_CELLS, MAX_COLUMNS, require_at_most
from hmmcore.work import Progress, parallel_map

SHARED_BYTES = 2_000_000
"""Two threads share a file of this size."""


def regular_cells(utf8: bytes, skipped_lines: int, separator: str, width: int) -> pa.Table | None:
    """Arrow's parser is the quick one, but gives None unless the rows are of equal length."""
    quoted = b'"' in utf8
    if separator == " ":
        return None if quoted else _between_spaces(utf8, skipped_lines, width)
    if quoted and f'{separator} "'.encode() in utf8[:100_000]:
        return None
    names, tail = list(map(str, range(width))), utf8[-1000:]
    end = len(utf8) - len(tail) + len(tail.rstrip(b"\r\n"))
    # A quoted cell may hold a line end, so only a file without quotes can be cut at any one.
    middle = utf8.find(b"\n", end // 2, end) + 1 if end > SHARED_BYTES and skipped_lines < 100 and not quoted else 0
    pieces = [(0, middle, skipped_lines), (middle, end, 0)] if middle else [(0, end, skipped_lines)]
    parsing = pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False, newlines_in_values=quoted)
    as_text = pyarrow.csv.ConvertOptions(
        column_types=dict.fromkeys(names, pa.string()),
        null_values=["", " "],
        strings_can_be_null=True,
        check_utf8=False,
    )

    def parse(piece: tuple[int, int, int], _: Progress) -> pa.Table:
        start, stop, skipped = piece
        reading = pyarrow.csv.ReadOptions(column_names=names, skip_rows=skipped, use_threads=False)
        return pyarrow.csv.read_csv(pa.BufferReader(pa.py_buffer(utf8)[start:stop]), reading, parsing, as_text)

    try:
        return pa.concat_tables(parallel_map(parse, pieces))
    except pa.ArrowInvalid:
        return None


def converted(cells: pa.ChunkedArray, kind: pa.DataType) -> Any:
    """The cells as a NumPy array of that type. Arrow raises if one of them is not."""
    return pa.chunked_array(parallel_map(lambda chunk, _: chunk.cast(kind), cells.chunks), kind).to_numpy()


def cells_of(rows: Iterable[Row]) -> pa.Table:
    """Rows of any length as columns. Batches keep few Python strings alive at once."""
    batches: list[pa.Table] = []
    rows, count, width = iter(rows), 0, 1
    while batch := list(islice(rows, max(200_000 // width, 200) if batches else 10)):
        count, width = count + len(batch), max(width, *map(len, batch))
        require_at_most(width, MAX_COLUMNS, "columns")
        require_at_most(count * width, MAX_CELLS, "cells")
        columns = list(zip_longest(*batch)) or [(None,) * len(batch)]
        batches.append(
            pa.table(
                {str(j): pa.array([cell or None for cell in column], pa.string()) for j, column in enumerate(columns)}
            )
        )
    return pa.concat_tables(batches, promote_options="default")


def encode(cells: pa.ChunkedArray) -> tuple[Ints, list[str]]:
    """Each cell's position among the trimmed labels, and those labels in order of appearance. An empty cell is ""."""
    encoded = cells.fill_null("").dictionary_encode().combine_chunks()
    merged, labels = pc.utf8_trim_whitespace(encoded.dictionary).to_pandas().str.normalize("NFC").factorize()
    codes = encoded.indices.to_numpy()
    return codes if len(labels) == len(merged) else merged[codes], labels.tolist()


def holds(cells: pa.ChunkedArray, mark: bytes) -> bool:
    """A quick test for a character in any cell. Cells that were sliced away may count."""
    return any(mark in chunk.buffers()[2].to_pybytes() for chunk in cells.chunks if chunk.buffers()[2])


def _between_spaces(utf8: bytes, skipped_lines: int, width: int) -> pa.Table | None:
    lines = regular_cells(utf8, skipped_lines, NO_SEPARATOR, 1)
    if lines is None:
        return None
    words = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines.column(0)))
    if not pc.all(pc.equal(pc.list_value_length(words), width)).as_py():
        return None
    return pa.table({str(j): pc.list_element(words, j) for j in range(width)})
