"""The cells of workbooks and Parquet files. Both are compressed, so their sizes are checked before they unpack."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook

from hmmcore.data.headers import Row
from hmmcore.data.sources import Remarks, require_small_unpacked, shown
from hmmcore.errors import DataError, require_choice
from hmmcore.limits import MAX_CELLS, require_at_most


def sheet_names(content: bytes) -> list[str]:
    return _open_workbook(content).sheet_names


def sheet_rows(content: bytes, sheet: str | None, remarks: Remarks) -> Iterator[Row]:
    """The rows of one sheet as text. By default, the sheet with the most cells."""
    workbook = _open_workbook(content)
    names = workbook.sheet_names
    if sheet is not None:
        require_choice("The sheet", sheet, tuple(names))
    try:
        sheets = (workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names if sheet in (None, name))
        chosen = max(sheets, key=lambda sheet: sheet.height * sheet.width, default=None)
    except CalamineError as error:
        raise DataError(f"This workbook is damaged ({error}).") from None
    if chosen is None or not chosen.height:
        raise DataError("The sheet is empty.")
    if len(names) > 1:
        remarks.notes.append(f"Read the sheet {shown(chosen.name)}, one of {len(names)}.")
    return ([_as_text(cell) for cell in row] for row in chosen.iter_rows())


def parquet_cells(content: bytes) -> pa.Table:
    """The columns that hold single values, as text."""
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(io.BytesIO(content))
        about = file.metadata
        require_at_most(about.num_rows * about.num_columns, MAX_CELLS, "cells")
        require_small_unpacked(sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups)))
        schema = pa.schema(
            [(field.name, pa.string()) for field in file.schema_arrow if not pa.types.is_nested(field.type)]
        )
        batches, size = [], 0
        # Repeated values are stored once, so the stated size can be far below the real one.
        for batch in file.iter_batches(batch_size=4096, columns=schema.names, use_threads=False):
            require_small_unpacked(size := size + batch.nbytes)
            batches.append(batch.cast(schema))
        return pa.Table.from_batches(batches, schema)
    except (pa.ArrowException, OSError) as error:
        raise DataError(f"This Parquet file cannot be read ({error}).") from None


def _open_workbook(content: bytes) -> CalamineWorkbook:
    try:
        if content.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                require_small_unpacked(sum(member.file_size for member in archive.infolist()))
                for name in archive.namelist():
                    if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                        require_at_most(_area(archive.read(name)), MAX_CELLS, "cells between a sheet's corners")
        return CalamineWorkbook.from_filelike(io.BytesIO(content))
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise DataError(
            f"This is not a workbook that can be opened ({error}). Unzip it or remove its password first."
        ) from None


def _area(sheet: bytes) -> int:
    """The reader holds every cell up to the furthest filled one, so one far cell can cost gigabytes."""
    last = max(sheet.rfind(b"</v>"), sheet.rfind(b"</is>"), 0)
    row = re.match(rb'<row r="(\d+)"', sheet[max(sheet.rfind(b"<row ", 0, last), 0) :][:30])
    letters = max(
        re.findall(rb'<c r="([A-Z]{2,3})\d+"[^>/]*>', sheet), key=lambda name: (len(name), name), default=b"T"
    )
    return (int(row[1]) if row else 1) * sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))


def _as_text(cell: Any) -> str:
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell).strip()
