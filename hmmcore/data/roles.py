"""Which column holds the values, which the time and which the ID."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd

from hmmcore.arrays import Floats, Ints
from hmmcore.data.cells import tidy
from hmmcore.data.sources import shown
from hmmcore.data.tables import Table, listed
from hmmcore.errors import DataError
from hmmcore.limits import MAX_ALPHABET

GUESSED_COLUMNS = 60
CALENDAR = {
    "year": "year|yr|yyyy|années?|annee|an|jahr|año|ano|anno|jaar",
    "month": "month|mon?|mm|mois|monat|mes",
    "day": "day|dy|dd|jour|tag|día|dia",
    "hour": "hour|hr|hh|heure|stunde",
    "minute": "minute|min",
}
DATE_NAME = r"(.* )?(date|datetime|timestamp|datum|fecha)( .*)?"
TIME_NAME = (
    rf"{DATE_NAME}|{CALENDAR['year']}|{CALENDAR['month']}|{CALENDAR['day']}|{CALENDAR['hour']}|.* year"
    r"|(t|time|temps|zeit|elapsed)( (s|ms|sec|min|h|step|index|point))?|week|quarter|period|step|frame|trial|wave|visit"
    r"|epoch|position|pos|seconds|doy"
)
ID_NAME = (
    r"(.* )?id|id .*|(subject|subj|participant|patient|animal|individual|person|user|track|sequence|seq|series|session"
    r"|station|site|ticker|sujet)(id| no| number| name| code)?"
)
_INDEX_NAME = r"index|idx|row|rownames|no|nr|obs|unnamed \d+|index level \d+"
_LABEL_NAME = f"{TIME_NAME}|{ID_NAME}|{_INDEX_NAME}"
_PLACE_NAME = r"lat|latitude|lon|long|lng|longitude|easting|northing|.*\bflags?\b.*"
_VALUE_NAME = r"(obs )?(values?|valeur|wert|valor)|y|counts?|close|returns?|signal|measurement|response"
_SYMBOL_NAME = r"symbols?|states?|status|labels?|letters?|tokens?|words?|bases?|category|class|events?|behaviou?r"


def is_named(name: str, pattern: str) -> bool:
    """Match a column's name as lower-case words: "animalID" and "animal_id" are both "animal id"."""
    words = re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", tidy(name)))
    return bool(re.fullmatch(pattern, words.lower().strip()))


def guess_numbers(table: Table, taken: list[str]) -> str:
    """The first column of numbers that is no index, time or ID. Coordinates and constants come last."""
    names = [name for name in table.names[:GUESSED_COLUMNS] if name not in taken]
    numeric = [name for name in names if table.kind(name) == "number"]
    if len(table.names) == 1 and not (numeric and is_named(numeric[0], _LABEL_NAME) and _is_ordinal(table, numeric[0])):
        return table.names[0]

    def is_measured(name: str) -> bool:
        """A "time" that goes up and down is a measurement, such as a response time."""
        return is_named(name, "time( .*)?|t|seconds|position|step") and not _is_ordinal(table, name)

    def demerit(name: str) -> tuple[bool, ...]:
        ordinal, numbers = _is_ordinal(table, name), _first_numbers(table, name)
        level = len(numbers) > 3 and (numbers == numbers[0]).all() and _is_in_blocks(table.codes(name)[0])
        named = is_named(name, _PLACE_NAME), not is_named(name, _VALUE_NAME), is_measured(name)
        return ordinal and name == table.names[0], ordinal, level, *named

    candidates = [name for name in numeric if not is_named(name, _LABEL_NAME) or is_measured(name)]
    if not candidates:
        found = f"The numbers in {listed(numeric)} look like times or IDs" if numeric else "No column holds numbers"
        raise DataError(f"{found}. The columns are {listed(table.names)}. Choose one, or read the file as symbols.")
    best = min(candidates, key=demerit)
    if others := [name for name in candidates if name != best and not _is_ordinal(table, name)]:
        table.remarks.notes.append(f"The column {shown(best)} was a guess: there is also {listed(others)}.")
    return best


def guess_symbols(table: Table, taken: list[str]) -> str:
    """The first column whose labels repeat and that is no time or ID. Words come before numbers."""
    names = [name for name in table.names[:GUESSED_COLUMNS] if name not in taken]
    names = [name for name in names if table.kind(name) not in ("date", "clock")]
    if not names:
        raise DataError(f"No column holds symbols. The columns are {listed(table.names)}.")

    def demerit(name: str) -> tuple[bool, ...]:
        kind, first = table.kind(name), table.cells[name][: 5 * MAX_ALPHABET]
        distinct = table.distinct(name) if len(first.unique()) <= MAX_ALPHABET else len(table)
        return (
            not 1 < distinct <= MAX_ALPHABET,
            is_named(name, _LABEL_NAME if kind == "number" else ID_NAME),
            _is_ordinal(table, name),
            distinct == len(table),
            not is_named(name, _SYMBOL_NAME),
            distinct <= MAX_ALPHABET and _is_in_blocks(table.codes(name)[0]),
            kind != "text",
            any("." in cell for cell in table.sample(name)),
        )

    return names[0] if len(names) == 1 else min(names, key=demerit)


def time_candidates(table: Table, taken: list[str]) -> list[list[str]]:
    """Columns, or sets of columns such as year and month, that may give the time. The likeliest come first."""
    names = [name for name in table.names[:GUESSED_COLUMNS] if name not in taken]
    numeric = [name for name in names if table.kind(name) == "number"]
    clocks = [name for name in names if table.kind(name) == "clock"][:1]
    dates = [name for name in names if table.kind(name) == "date"]
    dates.sort(key=lambda name: len(set(table.sample(name))) == 1)
    dates += [name for name in numeric if is_named(name, DATE_NAME)]
    calendar = []
    for pattern in CALENDAR.values():
        if not (found := [name for name in numeric if is_named(name, pattern)]):
            break
        calendar.append(found[0])
    named = [name for name in numeric if is_named(name, TIME_NAME)]
    years = [name for name in numeric if not table.has_header and _holds_years(_first_numbers(table, name))]
    years.sort(key=lambda name: -len(set(table.sample(name))))
    return (
        [[name, *clocks] for name in dates]
        + [calendar] * (len(calendar) > 1)
        + [[name] for name in named + years + clocks]
    )


def guess_group(table: Table, taken: list[str], times: np.ndarray | None) -> str | None:
    """A column that tells apart rows of the same time, or one named as an ID, or a first column in blocks."""
    names = [name for name in table.names[:GUESSED_COLUMNS] if name not in taken]
    repeats = lambda name: 1 < table.distinct(name) <= len(table) / 2
    ids = [name for name in names if is_named(name, ID_NAME) and repeats(name)]
    if ids and times is not None:
        changes = np.diff(table.codes(ids[0])[0])
        if ((changes > 0) | ((changes == 0) & (times[1:] > times[:-1]))).all():
            return ids[0]
    words = [name for name in names if table.kind(name) == "text"]
    if times is not None and not (times[1:] > times[:-1]).all() and len(pd.unique(times)) <= 0.75 * len(times):
        # A measurement tells rows apart too, but it takes far more values than there are rows at one time.
        crowd = pd.Series(times).value_counts().max()
        whole = [name for name in names if all(map(str.isdigit, table.sample(name)))]
        codes = [name for name in whole if table.distinct(name) <= 2 * crowd]
        for name in ids + sorted(filter(repeats, words + codes), key=table.distinct):
            if pd.DataFrame({"id": table.codes(name)[0], "time": times}).duplicated().mean() < 0.01:
                return name
    if ids:
        return ids[0]
    first = table.names[0]
    in_blocks = times is None and first in words and repeats(first) and _is_in_blocks(table.codes(first)[0])
    return first if in_blocks else None


def _first_numbers(table: Table, name: str) -> Floats:
    with suppress(ValueError):
        return np.array([cell.replace(",", ".") for cell in table.sample(name)], dtype=float)
    return np.array([])


def _holds_years(numbers: Floats) -> bool:
    if len(numbers) < 3 or numbers.min() < 1500 or numbers.max() > 2200:
        return False
    steps = np.diff(numbers)
    return bool(((steps >= 0).all() or (steps <= 0).all()) and steps.any() and np.abs(steps).max() <= 10)


def _is_ordinal(table: Table, name: str) -> bool:
    """Whether a column counts, perhaps starting afresh as months do, or runs steadily one way as a clock does."""
    numbers = _first_numbers(table, name)
    if len(numbers) < 3 or not np.isfinite(numbers).all():
        return False
    steps = np.diff(numbers)
    usual = np.median(steps)
    regular = np.isclose(steps, usual, rtol=0.02, atol=0)
    counts = usual != 0 and (regular | (numbers[1:] == numbers.min()) | (steps == 0)).all() and regular.mean() > 0.6
    steady = (steps > 0).all() or (steps < 0).all()
    leads = name == table.names[0] or is_named(name, TIME_NAME)
    return bool(counts or _holds_years(numbers) or (steady and leads and len(numbers) > 5))


def _is_in_blocks(codes: Ints) -> bool:
    return bool((np.diff(codes) >= 0).all())
