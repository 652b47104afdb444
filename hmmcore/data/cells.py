"""What the text of one cell looks like."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np

Kind = Literal["missing", "number", "date", "clock", "text"]

MISSING_LABELS = frozenset(
    {"na", "n/a", "n.a.", "nan", "<na>", "null", "\\n", "#n/a", "#na", "#div/0!", "#value!", "#ref!", "#num!"}
    | {"#name?", "#null!", "#nv", "#wert!", "#valeur!"}
)
"""Spellings of "missing", in lower case, that are unlikely to be a symbol."""
MISSING_NUMBERS = MISSING_LABELS | {
    *("", "none", "nil", "missing", "nd", "n.d.", "n/d", "n.a", "-nan", "nat", "no data", "nodata"),
    *(".", "..", "...", "-", "--", "---", "–", "—", ":", "?", "*"),
}

MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
CLOCK = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:[ ]?[ap]m)?"
_DATE = re.compile(
    rf"""(?:[a-z]{{3,9}},?\ )?
    (?: \d{{4}}[-/.]\d\d?[-/.]\d\d? | \d\d?[-/.]\d\d?[-/.](?:\d{{4}}|\d\d) | \d{{4}}[-/]\d\d? | \d\d?[-/]\d{{4}}
      | \d{{4}}[-\ ]?[mqw]\d\d? | q\d[-\ ]\d{{4}} | \d{{4}}年\d\d?月(?:\d\d?日)? | \d{{4}}[-/\ ]{MONTH}(?:[-/\ ]\d\d?)?
      | (?:\d\d?[-/.\ ]*)?{MONTH}[-/.\ ]*(?:\d\d?,?\ )?(?:\d{{4}}|\d\d) )
    (?:,?[\ t]{CLOCK}.{{0,7}})?""",
    re.VERBOSE,
)
_DIGITS = r"(?:\d{1,3}(?:[ ',.]\d{2,3})*[ ',.]\d{3}|\d+)"
NUMBER = re.compile(rf"[-+]?(?:{_DIGITS}(?:[.,]\d*)?|[.,]\d+)(?:[ed][-+]?\d+)?|[-+]?inf(?:inity)?", re.IGNORECASE)
WITH_UNIT = re.compile(
    r"[-+(]?(?P<before>[$€£¥])? ?[-+]?[\d.,' ]*\d[-)]? ?(?P<after>[%‰°$€£¥]\w?| [^\W\d][\w/]{0,5}|[kcm]?[mgs])?"
)


def tidy(cell: str) -> str:
    """Plain digits, spaces and signs in place of their typographic forms."""
    return unicodedata.normalize("NFKC", cell).replace("−", "-").replace("’", "'").strip()


def kind_of(cell: str) -> Kind:
    cell = tidy(cell).lower()
    if cell in MISSING_NUMBERS:
        return "missing"
    if len(cell) > 50:
        return "text"
    if _DATE.fullmatch(cell):
        return "date"
    if NUMBER.fullmatch(cell) or WITH_UNIT.fullmatch(cell):
        return "number"
    return "clock" if re.fullmatch(CLOCK, cell) else "text"


def usual_kind(cells: Iterable[str]) -> Kind:
    """The kind of most of the cells that are not missing."""
    kinds = Counter(kind for kind in map(kind_of, cells) if kind != "missing")
    return max(kinds, key=lambda kind: (kinds[kind], kind != "text"), default="missing")


def counts_up(cells: Sequence[str], at_least: int = 3) -> bool:
    """Whether the cells are whole numbers in equal steps, as an index or years are."""
    if len(cells) < at_least or not all(re.fullmatch(r"\d{1,15}", cell) for cell in cells):
        return False
    steps = np.diff([int(cell) for cell in cells])
    return bool(steps[0] != 0 and (steps == steps[0]).all())
