"""Which column holds the values, which the time and which the ID."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hmmcore.arrays import Floats, Ints
from hmmcore.data.cells import counts_up, kind_of, tidy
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
_PLACE_NAME = r"lat|latitude|lon|long|lng|longitude|easting|northing|.*\bflags?\b.*"
_VALUE_NAME = r"(obs )?(values?|valeur|wert|valor)|y|counts?|close|returns?|signal|measurement|response"
_SYMBOL_NAME = r"symbols?|states?|status|labels?|letters?|tokens?|words?|bases?|category|class|events?|behaviou?r"
_STEP_NAME = r"(t|time|day|week|month|year|wave|visit|trial|step|period) ?\d+|\D{0,3}(1[5-9]|20)\d\d"


def is_named(name: str, pattern: str) -> bool:
    """Match a column's name as lower-case words: "animalID" and "animal_id" are both "animal id"."""
    words = re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", tidy(name)))
    return bool(re.fullmatch(pattern, words.lower().strip()))


def guess_numbers(table: Table, taken: list[str]) -> str:
    """The first column of numbers that is no index, time or ID. Coordinates and constants come last."""
    names = [name for name in table.names[:GUESSED_COLUMNS] if name not in taken]
    if len(table.names) == 1 and table.kind(table.names[0]) in ("number", "text"):
        return table.names[0]
    numeric = [name for name in names if table.kind(name) == "number"]
    # A "time" that goes up and down is a measurement, such as a response time.
    measured = lambda name: is_named(name, "time( .*)?|t|seconds|position|step") and not _is_ordinal(table, name)
    labels = f"{TIME_NAME}|{ID_NAME}|{_INDEX_NAME}"
    candidates = [name for name in numeric if not is_named(name, labels) or measured(name)]
    if not candidates:
        found = (
            f"Only {listed(numeric)} holds numbers, and it looks like a time or an ID"
            if numeric
            else "No column holds numbers"
        )
        raise DataError(f"{found}. The columns are {listed(table.names)}. Choose one, or read the file as symbols.")
    return min(candidates, key=lambda name: (
        _is_ordinal(table, name) and (2 if name == table.names[0] else 1), len(set(table.sample(name))) == 1 and _distinct(table, name) == 1,
        is_named(name, _PLACE_NAME), not is_named(name, _VALUE_NAME), measured(name),
    ))  # fmt: skip


def guess_symbols(table: Table, taken: list[str]) -> str:
    """The first column whose labels repeat and that is no time or ID. Words come before numbers."""
    names = [
        name
        for name in table.names[:GUESSED_COLUMNS]
        if name not in taken and table.kind(name) not in ("date", "clock")
    ]
    if not names:
        raise DataError(f"No column holds symbols. The columns are {listed(table.names)}.")

    def demerit(name: str) -> tuple[bool, ...]:
        distinct = _distinct(table, name)
        return (
            not 1 < distinct <= MAX_ALPHABET, is_named(name, f"{TIME_NAME}|{ID_NAME}|{_INDEX_NAME}") and (table.kind(name) == "number" or is_named(name, ID_NAME)),
            _is_ordinal(table, name), distinct == len(table), not is_named(name, _SYMBOL_NAME), _is_in_blocks(codes_of(table, name)[0]),
            table.kind(name) != "text", any("." in cell for cell in table.sample(name)),
        )  # fmt: skip

    return min(names, key=demerit)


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
    """A column named as an ID, or else one that tells apart rows of the same time."""
    names = [name for name in table.names[:GUESSED_COLUMNS] if name not in taken]
    repeats = lambda name: 1 < _distinct(table, name) <= len(table) / 2
    ids = [name for name in names if is_named(name, ID_NAME) and repeats(name)]
    labels = [
        name
        for name in names
        if table.kind(name) == "text" or (table.kind(name) == "number" and all(map(str.isdigit, table.sample(name))))
    ]
    if (
        times is not None
        and labels
        and not (times[1:] > times[:-1]).all()
        and len(pd.unique(times)) <= 0.75 * len(times)
    ):
        for name in ids + sorted(filter(repeats, labels), key=lambda name: _distinct(table, name)):
            pairs = pd.DataFrame({"id": codes_of(table, name)[0], "time": times})
            if pairs.duplicated().mean() < 0.01 and (
                name in ids
                or table.kind(name) == "text"
                or _distinct(table, name) <= 2 * pairs["time"].value_counts().max()
            ):
                return name
    if ids:
        return ids[0]
    first = table.names[0]
    if times is None and first in labels and table.kind(first) == "text" and repeats(first):
        return first if _is_in_blocks(codes_of(table, first)[0]) else None
    return None


def columns_across(table: Table, symbols: bool) -> list[str]:
    """The columns that are steps of time, if each row is a sequence."""
    names = table.names
    if any(table.kind(name) == "date" or is_named(name, TIME_NAME) for name in names[:3]):
        return []
    if table.has_header:
        steps = [name for name in names if kind_of(name) == "date" or name.isdigit() or is_named(name, _STEP_NAME)]
        numbered = [name for name in names if re.search(r"\d$", name)]
        if len(steps) >= max(3, len(names) / 2) and not (steps[0] == "0" and len(table) > len(names) and not symbols):
            return steps
        serial = counts_up([re.sub(r".*\D", "", name) for name in numbered], at_least=4)
        return (
            numbered
            if serial
            and (
                symbols
                or len(numbered) > len(table)
                or is_named(names[0], ID_NAME)
                and _distinct(table, names[0]) == len(table)
            )
            else []
        )
    wide = len(names) > 3 and (
        symbols and table.kind(names[-1]) == table.kind(names[1]) or len(names) > max(len(table), 9) or len(table) == 1
    )
    return value_columns(table) if wide else []


def value_columns(table: Table) -> list[str]:
    """All columns but the first ones that name the rows."""
    names = table.names
    last = table.kind(names[-1])
    for position, name in enumerate(names[:-1]):
        labels = table.sample(name)
        own = len(set(labels)) == len(labels) and not set(labels) & {
            cell for other in names[position + 1 :][:20] for cell in table.sample(other)
        }
        is_label = table.kind(name) != last or is_named(name, ID_NAME) or counts_up(labels) or (own and last == "text")
        if not is_label:
            return names[position:]
    return names[-1:]


def codes_of(table: Table, name: str) -> tuple[Ints, list[str]]:
    return encode(table.cells[name])


def encode(cells: pa.ChunkedArray) -> tuple[Ints, list[str]]:
    """The trimmed labels in order of appearance, and each cell's position among them. An empty cell is ""."""
    encoded = cells.fill_null("").dictionary_encode().combine_chunks()
    merged = pc.utf8_trim_whitespace(encoded.dictionary).to_pandas().str.normalize("NFC").factorize()
    return merged[0][encoded.indices.to_numpy()], merged[1].tolist()


def _distinct(table: Table, name: str) -> int:
    return pc.count_distinct(table.cells[name]).as_py()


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
