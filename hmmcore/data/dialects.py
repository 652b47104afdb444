"""How the lines of a text file split into cells."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from hmmcore.data.cells import NUMBER, counts_up, kind_of, tidy
from hmmcore.data.headers import HEAD_ROWS, Row, is_comment, judged
from hmmcore.data.sources import as_text
from hmmcore.errors import DataError

NO_SEPARATOR = "\x1f"
SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
HEAD_CHARACTERS = 1_000_000
# Possessive quantifiers would suit this, but Python 3.11.2 matches them wrongly.
_RECORD = re.compile(r"""(?:[^\n"]+|(?<![^,;\t\n])"(?:[^"]|""){0,300}"(?![^,;\t\n])|")*\n?""")


def lines_of(text: str) -> Iterator[str]:
    """The lines one at a time, each with its line feed."""
    return (match[0] for match in re.finditer(r"[^\n]*\n|[^\n]+", text))


def head_of(utf8: bytes) -> list[str]:
    """The first lines. One whose quoted cell holds a line break, as long headers often do, counts as one."""
    lines, room = [], HEAD_ROWS
    for match in _RECORD.finditer(as_text(utf8, HEAD_CHARACTERS)):
        if not room or not match[0]:
            break
        lines.append(match[0])
        room -= not is_comment(match[0])
    return lines


def content_lines(head: list[str]) -> list[str]:
    filled = [line.rstrip("\n")[:5000] for line in head if line.strip()]
    return [line for line in filled if not is_comment(line.lstrip())] or filled


def guess_separator(head: list[str]) -> str:
    """The first of tab, semicolon, bar, comma and space that splits most lines of data."""
    if declared := re.fullmatch(r'"?sep=([,;|\t])"?\s*', head[0]):
        return declared[1]
    lines = content_lines(head)
    for separator in "\t;|, ":
        rows = [next(split_rows([line], separator)) for line in judged(lines)]
        splits = 2 * sum(len(row) > 1 for row in rows) > len(rows)
        if splits and not (separator in ", " and _is_inside_cells(separator, lines, rows)):
            return separator
    return NO_SEPARATOR


def split_rows(lines: Iterable[str], separator: str, gutters: Sequence[tuple[int, int]] = ()) -> Iterator[Row]:
    """The cells of each row. `gutters` place the cells of aligned text where some are blank or hold spaces."""
    try:
        if separator == " ":
            yield from (_split_on_spaces(line, gutters) for line in lines)
        else:
            for row in csv.reader(lines, delimiter=separator, skipinitialspace=True):
                yield [cell.strip() for cell in row]
    except csv.Error as error:
        raise DataError(f"The text cannot be split into cells, perhaps for an unclosed quote ({error}).") from None


def gutters_of(head: list[str]) -> list[tuple[int, int]]:
    """The spans that are blank in every line of data, if the text is aligned."""
    lines = content_lines(head)
    lines = [
        line.expandtabs() for line in lines[len(lines) // 10 + 1 :] if kind_of(line.split()[-1]) != "text"
    ] or list(judged(lines))
    ink = "".join(" " if set(column) == {" "} else "x" for column in zip_longest(*lines, fillvalue=" "))
    gutters = [match.span() for match in re.finditer(r"(?<=x) +(?=x)", ink)]
    widths = sorted(len(line.split()) for line in lines)
    return gutters if len(gutters) + 1 >= widths[len(widths) // 2] else []


def _split_on_spaces(line: str, gutters: Sequence[tuple[int, int]]) -> Row:
    if '"' in line:
        return [quoted or bare for quoted, bare in re.findall(r'"([^"]*)"|(\S+)', line)]
    words = line.split()
    if not gutters or len(words) == len(gutters) + 1 or not words or is_comment(words[0]):
        return words
    line = line.rstrip().expandtabs().ljust(gutters[-1][1])
    cuts = [line.find("  " if "  " in line[start:end] else " ", start, end) for start, end in gutters]
    return words if -1 in cuts else [line[start:end].strip() for start, end in zip([0, *cuts], [*cuts, None])]


def _is_inside_cells(mark: str, lines: list[str], rows: list[Row]) -> bool:
    """Whether commas or spaces belong to the values, as in 1,5 or 1 234 or "light rain"."""
    widths, body = {len(row) for row in rows}, judged(lines)
    has_index = counts_up([row[0] for row in rows])
    under_one_word = len(next(split_rows(lines[:1], mark))) == 1 and len(lines) > 3
    if mark == " " and under_one_word and not lines[-1].startswith('"'):
        phrases = all(kind_of(cell) == "text" for row in rows for cell in row)
        if phrases or (not has_index and all(kind_of(line) == "number" for line in body)):
            return True
    pieces = [piece for line in body for piece in (line.split() if mark == "," else [line.strip()])]
    if len(lines) == len(pieces) == 1 or not all(NUMBER.fullmatch(tidy(piece)) for piece in pieces if mark in piece):
        return False
    headers = (row for line in lines[:30] if kind_of((row := next(split_rows([line], mark)))[-1]) == "text")
    if any(len(row) == max(widths) and (mark == " " or " " not in row[0] or " " not in lines[-1]) for row in headers):
        return False
    many_columns = max(widths) > 2 and len(pieces) == len(rows)
    return len(widths) > 1 or not (has_index or many_columns)
