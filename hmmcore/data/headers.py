"""Where a table starts and ends among titles, units and footnotes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mode

from hmmcore.data.cells import Kind, counts_up, kind_of, usual_kind
from hmmcore.errors import require_whole

Row = list[str]
HEAD_ROWS = 400
"""How many rows, not counting comments, are searched for the header."""
JUDGED_ROWS = 30
JUDGED_COLUMNS = 40

_UNIT = re.compile(r"[(\[].*[)\]]|units?|-|%|.*/.*|°.*|deg.*|[yd]{2,4}\W.*|[kcmµn]?[mgsl]|h?pa|pp[mb]|usd|eur", re.I)
_SUMMARY = re.compile(
    r"(grand )?(totals?|sum|summe|gesamt|totaal|totale|mean|average|moyenne|median|std|sd|min|max|count)\b.{0,12}", re.I
)
_RULE = re.compile(r"[-=:+ ]{3,}")
_DAMAGED_NUMBER = re.compile(r".*\d[.,]+\d+|(about|approx|ca?)?\W*\d[\W\d]*", re.I)
_FOOTNOTE = re.compile(r"(sources?|notes?|total)\b|```|©|\(\d+ rows", re.I)


@dataclass(frozen=True)
class Start:
    """Positions among the first rows: the column names, if any, and the first row of data."""

    header: int | None
    data: int


def is_comment(cell: str) -> bool:
    return cell.startswith(("#", "//", "% ", "```")) and kind_of(re.split(r"[,;\s|]", cell)[0]) != "missing"


def extent(row: Row) -> int:
    """The number of cells up to the last that is filled."""
    return next((len(row) - back for back, cell in enumerate(reversed(row)) if cell), 0)


def judged(items: Sequence) -> Sequence:
    """The rows or lines that are surest to be data: the last of those seen, as titles come first."""
    return items[-min(JUDGED_ROWS, max(len(items) // 2, 3)) :] if len(items) > 3 else items[-2:]


def find_start(rows: list[Row], header: int | None) -> Start:
    """`header` is the user's choice: a row counted from 1, 0 for no header, or None to guess."""
    if header:
        number = require_whole("The header row", header, 1, len(rows))
        return Start(number - 1, number)
    filled = [index for index, row in enumerate(rows) if any(row)]
    live = [index for index in filled if not is_comment(rows[index][0])] or filled
    if not live:
        return Start(None, len(rows))
    body = [rows[index] for index in judged(live)]
    width = mode(map(extent, reversed(body)))
    kinds = [usual_kind(row[j] for row in body if j < len(row)) for j in range(min(width, JUDGED_COLUMNS))]
    typed: dict[int, Kind] = {j: kind for j, kind in enumerate(kinds) if kind not in ("text", "missing")}
    if not typed:
        return _start_of_words(rows, live, width, guess=header is None)
    first = _first_data_row(rows, live, typed)
    if header is not None:
        return Start(None, first)
    if first != live[-1] and _lists_times(rows[first], rows[live[live.index(first) + 1]]):
        return Start(first, first + 1)
    above = [index for index in filled if index < first][-3:]
    if len(above) > 1 and above[-2] == first - 2 and _is_damaged_data(rows[first - 1], rows[first - 2], body, typed):
        return Start(first - 2, first - 1)
    return Start(_best_header(rows, above, body, width), first)


def is_footer(row: Row, earlier: list[Row], after_gap: bool) -> bool:
    """Whether the last row of a table is a total or a footnote. `earlier` are rows of data."""
    cells = [(j, cell) for j, cell in enumerate(row) if cell]
    j, label = cells[0]
    column = [other[j] for other in earlier]
    if kind_of(label) != "text" or label in column:
        return any(
            _SUMMARY.fullmatch(cell) and not row[0] and all(cell != other[k] for other in earlier) for k, cell in cells
        )
    if len(row) == 1:
        return bool(_FOOTNOTE.match(label)) or (after_gap and " " in label and usual_kind(column) == "number")
    alone = all(kind_of(cell) == "text" for _, cell in cells) and (len(cells) == 1 or usual_kind(column) != "text")
    return (alone and j == 0) or bool(_SUMMARY.fullmatch(label) or _FOOTNOTE.match(label))


def _first_data_row(rows: list[Row], live: list[int], typed: dict[int, Kind]) -> int:
    def fits(index: int) -> list[bool]:
        kinds = {j: kind_of(rows[index][j]) for j in typed if j < len(rows[index])}
        return [kind == typed[j] for j, kind in kinds.items() if kind != "missing"]

    def is_data(index: int) -> bool:
        row, votes = rows[index], fits(index)
        if not votes:
            return len(row) > max(typed) and _is_missing_data(row)
        under_names = index > 0 and len(fits(index - 1)) == len(typed) and not any(fits(index - 1))
        return votes[0] or 2 * sum(votes) + under_names > len(votes)

    position = next((position for position, index in enumerate(live) if is_data(index)), 0)
    # Details such as "Station,123" pass for data, until a header follows that is wider or set apart.
    for later in range(position + 1, min(position + JUDGED_ROWS, len(live) - 1)):
        index, following = live[later], rows[live[later + 1]]
        names = _filled(rows[index]) > 1 and fits(index) and not any(fits(index))
        wider = all(_filled(rows[before]) < _filled(rows[index]) for before in live[position:later])
        apart = not any(rows[index - 1]) and all(kind_of(rows[before][0]) == "text" for before in live[position:later])
        if (names or _lists_times(rows[index], following)) and (wider or apart):
            return next((index for index in live[later:] if is_data(index)), index)
    return live[position]


def _best_header(rows: list[Row], above: list[int], body: Sequence[Row], width: int) -> int | None:
    """Of a row of groups, one of names and one of units, the names are the most varied."""
    used = sum(any(row[j] for row in body if j < len(row)) for j in range(width))

    def merit(index: int) -> tuple[int, bool, int]:
        cells = [cell for cell in rows[index][:width] if cell]
        units = 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in cells) >= len(cells) and any(rows[index - 1])
        return len(set(cells)), not units, index

    def could_be(index: int) -> bool:
        row = rows[index]
        if is_comment(row[0]):
            names = uncommented(row)
            return index == above[-1] and len(names) == width and len(names[0]) < 30 and row[0][0] == "#"
        return 2 * _filled(row) >= used and len(row) >= min(width, max(width - 1, 2))

    return max(filter(could_be, above), key=merit, default=None)


def uncommented(row: Row) -> Row:
    """The names in a header that is written as a comment."""
    if not row or not row[0].startswith("#"):
        return row
    first = row[0].lstrip("# ")
    return [first, *row[1:]] if first else row[1:]


def _start_of_words(rows: list[Row], live: list[int], width: int, guess: bool) -> Start:
    """With no numbers to go by, a header is a row whose words never come again."""
    first = next((index for index in live if 2 * _filled(rows[index]) > width), live[0])
    below = {cell.lower() for index in live if index > first for cell in rows[index]}
    if width == 1:  # Titles stand apart from a lone column by a blank row.
        gap = next((index for index in live[1:4] if not any(rows[index - 1])), None)
        later = {rows[index][0] for index in live[4:]}
        if gap and later and not any(rows[index][0] in later for index in live if index < gap):
            return _start_of_words(rows, [index for index in live if index >= gap], width, guess)
    names = [cell.lower() for cell in rows[first] if cell]
    is_header = guess and below and 2 * sum(name in below for name in names) < len(names)
    if width == 1 and len(names[0]) == 1 and all(len(word) <= 1 for word in below):
        is_header = is_header and names[0] in "xs"
    return Start(first, first + 1) if is_header else Start(None, first)


def _lists_times(row: Row, following: Row) -> bool:
    """Whether a row holds the times of the columns, as when time runs across."""
    last = slice(max(extent(row) - 6, 1), extent(row))
    if len(row[last]) < 3:
        return False
    if all(kind_of(cell) == "date" for cell in row[last]):
        return usual_kind(following[last]) != "date"
    labelled = kind_of(row[0]) != "number" or row[0] == "0" or len(row[0]) == 4
    return labelled and counts_up(row[last], at_least=4) and not counts_up(following[last])


def _is_missing_data(row: Row) -> bool:
    """Whether a row with no value in any numeric column is data, and not a rule, units or names beside an index."""
    if all(_RULE.fullmatch(cell) for cell in row if cell):
        return False
    if not row[0]:
        return set(row) != {"", "-"} and all(kind_of(cell) == "missing" for cell in row)
    return _filled(row) > 1 or kind_of(row[0]) == "missing"


def _is_damaged_data(row: Row, above: Row, body: Sequence[Row], typed: dict[int, Kind]) -> bool:
    """Whether a row between names and data is the first of the data, with a stray word for a number."""
    if _filled(above) < _filled(row) or len(row) <= max(typed):
        return False
    labels = [(j, cell) for j, cell in enumerate(row) if cell and j not in typed]
    recur = bool(labels) and all(any(other[j : j + 1] == [cell] for other in body) for j, cell in labels)
    return recur or all(_DAMAGED_NUMBER.fullmatch(row[j]) for j in typed)


def _filled(row: Row) -> int:
    return len(row) - row.count("")
