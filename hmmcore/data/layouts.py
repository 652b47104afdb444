"""Which way time runs in a file: down a column, along each row, or through running text."""

import re

from hmmcore.data import dialects, roles
from hmmcore.data.cells import counts_up, kind_of
from hmmcore.data.headers import judged
from hmmcore.data.tables import Table

TABLE_LAYOUTS = {
    "columns": "Table, a row for each step",
    "rows": "Table, a row for each sequence",
    "flat": "One list, line after line",
}
TEXT_LAYOUTS = {
    "characters": "Characters, spaces too",
    "letters": "Characters, without spaces",
    "lines": "Characters, a sequence a line",
    "words": "Words",
    "fasta": "FASTA records",
}
_FASTA = re.compile(rb"\s*(?:(?:[;#]|```).*\n\s*)*>.*\n\s*[A-Za-z*-]+\s*(\n|$|[A-Za-z]{10}\s)")
_STEP_NAME = r"(t|time|day|week|month|year|wave|visit|trial|step|period) ?\d+|\D{0,3}(1[5-9]|20)\d\d"
_WRAPPING_WIDTHS = (50, 60, 70, 80)


def table_layout(table: Table, symbols: bool) -> str:
    if _is_wrapped(table) and (len(table) > 2 or not symbols):
        return "flat"
    return "rows" if _columns_across(table, symbols) else "columns"


def step_columns(table: Table, layout: str, symbols: bool) -> list[str]:
    """The columns that hold the values, when time runs along the rows."""
    return table.names if layout == "flat" else _columns_across(table, symbols) or _after_labels(table)


def is_fasta(utf8: bytes) -> bool:
    return bool(_FASTA.match(utf8[:100_000].replace(b"\r", b"\n")))


def text_layout(utf8: bytes, file_name: str) -> str | None:
    """One of TEXT_LAYOUTS, or None for a table."""
    if is_fasta(utf8):
        return "fasta"
    head = dialects.head_of(utf8)
    lines, separator = dialects.content_lines(head), dialects.guess_separator(head)
    words = [word for line in lines for word in re.split(r"[\s,;]+", line.strip())]
    repetitive = len(words) > 1 and len(set(words)) <= max(len(words) / 2, 2)
    if separator == dialects.NO_SEPARATOR:
        return _unseparated_layout(lines, repetitive)
    in_blocks_of_ten = len(set("".join(words))) <= 6 and min(map(len, words[:-1]), default=0) >= 10
    if separator == " " and in_blocks_of_ten:
        return "letters"
    few_words = repetitive and len(set(words)) <= 10 + len(words) / 20 + len(lines)
    if len(lines) == 1:
        is_list = separator != " " and " " not in lines[0].replace(separator + " ", "")
        return "words" if few_words or is_list else "characters"
    rows = [next(dialects.split_rows([line], separator)) for line in judged(lines)]
    even = sum(len(row) == len(rows[len(rows) // 2]) for row in rows) >= 0.9 * len(rows) - (len(rows) > 5)
    typed = any(all(len(row) > j and kind_of(row[j]) != "text" for row in rows[:-1]) for j in range(len(rows[0])))
    named_as_table = file_name.lower().endswith((".csv", ".tsv"))
    tight = separator != " " and not any(separator + " " in line for line in lines)
    if named_as_table or tight or separator == "\t" or few_words or (even and (typed or len(rows) > 9)):
        return None
    return "characters"


def _unseparated_layout(lines: list[str], repetitive: bool) -> str | None:
    """Short lines are one label each. Long ones are a wrapped sequence if their lengths agree."""
    body = judged(lines)
    longest = max(map(len, body))
    decimals = kind_of(body[-1]) == "number" and "." in body[-1]
    if len(lines) > 1 and longest < (30 if repetitive or decimals else 12):
        return None
    if any(" " in line.strip() for line in lines):
        return "characters"
    *full, last = (len(line.strip()) for line in lines)
    wrapped = len(set(full)) == 1 and (last < full[0] or (last == full[0] and last in _WRAPPING_WIDTHS))
    return "letters" if wrapped or not full else "lines"


def _is_wrapped(table: Table) -> bool:
    """Whether a bare block of values looks like one list wrapped over lines: only its last line is short."""
    columns = table.cells.columns
    if table.has_header or len(columns) < 3 or len(table) < 2 or counts_up(table.sample(table.names[0])):
        return False
    alike = len({table.kind(name) for name in table.names[: roles.GUESSED_COLUMNS]}) == 1
    return alike and not columns[-1][-1].is_valid and all(column[:-1].null_count == 0 for column in columns)


def _columns_across(table: Table, symbols: bool) -> list[str]:
    """The columns that are steps of time, if each row looks like a sequence."""
    names = table.names
    if any(table.kind(name) == "date" or roles.is_named(name, roles.TIME_NAME) for name in names[:3]):
        return []
    if not table.has_header:
        alike = symbols and len(names) > 3 and table.kind(names[-1]) == table.kind(names[1])
        wide = len(names) > max(len(table), 9) or (len(table) == 1 and len(names) > 3)
        return _after_labels(table) if alike or wide else []
    steps = [name for name in names if kind_of(name) == "date" or name.isdigit() or roles.is_named(name, _STEP_NAME)]
    if len(steps) >= max(3, len(names) / 2):
        # pandas numbers unnamed columns from 0, and those of a tall table are variables.
        variables = steps[0] == "0" and len(table) > len(names) and not symbols
        return [] if variables else steps
    numbered = [name for name in names if re.search(r"\d$", name)]
    if not counts_up([re.sub(r".*\D", "", name) for name in numbered], at_least=4):
        return []
    subjects = roles.is_named(names[0], roles.ID_NAME) and table.distinct(names[0]) == len(table)
    return numbered if symbols or subjects or len(numbered) > len(table) else []


def _after_labels(table: Table) -> list[str]:
    """All columns but the first ones that name the rows."""
    names = table.names
    last = table.kind(names[-1])
    for position, name in enumerate(names[:-1]):
        labels = table.sample(name)
        later = {cell for other in names[position + 1 :][:20] for cell in table.sample(other)}
        own_words = last == "text" and len(set(labels)) == len(labels) and not later.intersection(labels)
        if table.kind(name) == last and not (own_words or roles.is_named(name, roles.ID_NAME) or counts_up(labels)):
            return names[position:]
    return names[-1:]
