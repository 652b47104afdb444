"""Text to numbers, whatever the decimal mark, the grouping of digits or the unit beside them."""

from collections.abc import Callable, Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hmmcore.arrays import Floats
from hmmcore.data.cells import MISSING_NUMBERS, WITH_UNIT
from hmmcore.data.grids import converted, holds
from hmmcore.data.sources import Remarks, shown
from hmmcore.data.tables import Table
from hmmcore.errors import DataError, require_choice

_COMMA_NOTE = "Commas were read as decimal marks."
_USUAL_BLANKS = ["NA", "N/A", "#N/A", "NULL", "null", "."]
_EITHER_WAY = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
"""1,234 and 1.234 are each a thousand times more in one country than in another."""


class StrayWord(DataError):
    """A cell that is not a number, among numbers."""

    def __init__(self, message: str, cell: str = "") -> None:
        super().__init__(message)
        self.cell = cell


def column_numbers(
    table: Table, name: str, decimal: str | None = None, missing: Collection[str] = (), remarks: Remarks | None = None
) -> Floats:
    place = lambda index: f"Row {table.rows[index]} of column {shown(name)}"
    return to_numbers(table.cells[name], table, place, decimal, missing, remarks or Remarks())


def to_numbers(
    cells: pa.ChunkedArray, table: Table, place: Callable[[int], str], decimal: str | None, missing: Collection[str],
    remarks: Remarks,
) -> Floats:  # fmt: skip
    """The cells as numbers, with NaN where missing. Any other text is refused, and `place` says where it is."""
    require_choice("The decimal mark", decimal, (None, ".", ","))
    first = cells[:1000]
    mark = decimal or _mark_shown(first)
    if mark is None and not _count(first, "[.,]") and not (table.separator == ";" and holds(cells, b".")):
        mark = "."
    if mark and (numbers := _plain_numbers(cells, mark)) is not None:
        remarks.notes += [_COMMA_NOTE] * (mark == ",")
        return numbers
    text = _without_unit(_tidied(cells, missing), remarks)
    mark = decimal or _decimal_mark(text, table, remarks)
    valid = pc.match_substring_regex(text, _pattern(mark)).fill_null(True).to_numpy()
    if not valid.all():
        strays = np.flatnonzero(~valid)
        more = f" Nor are {len(strays) - 1:,} later cells." if len(strays) > 2 else ""
        cell, advice = cells[strays[0]].as_py(), "Correct it, or list it as a missing-value code."
        kind = "a number with a decimal comma" if mark == "," else "a number"
        problem = f"{place(int(strays[0]))} holds {shown(cell)}, which is not {kind}.{more}"
        if len(strays) > max(len(cells) / 2, 1) and not pc.any(pc.match_substring_regex(text, r"^\d")).as_py():
            raise DataError(f"{problem} If the file holds labels or text, read it as symbols.")
        raise StrayWord(f"{problem} {advice}", cell.strip())
    for grouping in " '" + ("," if mark == "." else "."):
        text = pc.replace_substring(text, grouping, "")
    if mark == ",":
        remarks.notes.append(_COMMA_NOTE)
    return _cast(pc.replace_substring(pc.replace_substring(text, ",", "."), "d", "e"))


def _plain_numbers(cells: pa.ChunkedArray, mark: str) -> Floats | None:
    """The quick way, for cells with no grouping, unit or stray word."""
    if mark == ",":
        if holds(cells, b"."):
            return None
        cells = pc.replace_substring(cells, ",", ".")
    blanks = pa.array(_USUAL_BLANKS)
    if pc.any(pc.is_in(cells[:5000], blanks)).as_py():
        cells = pc.if_else(pc.is_in(cells, blanks), None, cells)
    try:
        return _cast(cells)
    except pa.ArrowInvalid:
        return None


def _cast(cells: pa.ChunkedArray) -> Floats:
    return np.require(converted(cells, pa.float64()), requirements="W")


def _tidied(cells: pa.ChunkedArray, missing: Collection[str]) -> pa.ChunkedArray:
    if not pc.all(pc.string_is_ascii(cells)).as_py():
        cells = pc.replace_substring(pc.replace_substring(pc.utf8_normalize(cells, "NFKC"), "−", "-"), "’", "'")
    text = pc.ascii_lower(pc.ascii_trim_whitespace(cells))
    codes = pa.array([*MISSING_NUMBERS, *(code.strip().lower() for code in missing)])
    text = pc.if_else(pc.is_in(text, codes), None, text)
    for last, negative in (")", r"^\((.*\d.*)\)$"), ("-", r"^([^-+]*\d)-$"):  # Accountants' negatives.
        if pc.any(pc.ends_with(text, last)).as_py():
            text = pc.replace_substring_regex(text, negative, r"-\1")
    return text


def _without_unit(text: pa.ChunkedArray, remarks: Remarks) -> pa.ChunkedArray:
    """Remove a unit or a currency sign, if every value has the same one."""
    filled = text.drop_null()
    match = WITH_UNIT.fullmatch(filled[0].as_py()) if len(filled) else None
    unit = match and (match["before"] or match["after"] or "").strip()
    if not unit:
        return text
    pattern = rf"^([-+]?)\Q{unit}\E ?|([\d.]) ?\Q{unit}\E$"
    if _count(filled, pattern) < len(filled) * 0.9:
        return text
    remarks.notes.append(f"The unit {shown(unit)} beside the numbers was set aside, and they were not rescaled.")
    return pc.replace_substring_regex(text, pattern, r"\1\2")


def _pattern(mark: str) -> str:
    grouping = "[ ',]" if mark == "." else "[ '.]"
    whole = rf"(\d+|[1-9]\d{{0,2}}({grouping}\d{{2,3}})*{grouping}\d{{3}})"
    return rf"^[-+]?(({whole}([{mark}]\d*)?|[{mark}]\d+)([ed][-+]?\d+)?|inf|infinity)$"


def _count(text: pa.ChunkedArray, pattern: str) -> int:
    return pc.sum(pc.match_substring_regex(text, pattern)).as_py() or 0


def _mark_shown(text: pa.ChunkedArray) -> str | None:
    """The decimal mark under which more of the cells are numbers, if they differ."""
    point, comma = _count(text, _pattern(".")), _count(text, _pattern(","))
    return None if point == comma else "." if point > comma else ","


def _decimal_mark(text: pa.ChunkedArray, table: Table, remarks: Remarks) -> str:
    """By the column's own cells, then by the other columns, and last by the custom that goes with the separator."""
    if mark := _mark_shown(text[:2000]) or _mark_shown(text):
        return mark
    doubtful = text.filter(pc.match_substring_regex(text, _EITHER_WAY))
    if not len(doubtful):
        return "."
    others = [cell for name in table.names[:40] if table.kind(name) == "number" for cell in table.sample(name)]
    if mark := _mark_shown(pa.chunked_array([others], pa.string())):
        return mark
    example = doubtful[0].as_py()
    seen = "," if "," in example else "."
    # 987 beside 1,234 suggests thousands; 2 beside 1,234 suggests decimals.
    hundreds = _count(text, r"^-?\d{3}$") > 0
    decimal_comma, grouping_point = not hundreds and table.separator != ",", hundreds and table.separator == ";"
    is_decimal = decimal_comma if seen == "," else not grouping_point
    if seen == "," or table.separator == ";":
        reading = example.replace(seen, "." if is_decimal else "")
        remarks.warnings.append(f"{shown(example)} was read as {reading}. If that is wrong, set the decimal mark.")
    return seen if is_decimal else ",."[seen == ","]
