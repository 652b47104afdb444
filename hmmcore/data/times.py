"""Dates in their many spellings."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hmmcore.data.cells import CLOCK, MISSING_NUMBERS
from hmmcore.data.grids import converted
from hmmcore.data.sources import Remarks, shown
from hmmcore.errors import DataError

# Dates are first rewritten with single hyphens between their parts.
DAY_FIRST = ("%d-%m-%Y", "%d-%m-%y")
MONTH_FIRST = ("%m-%d-%Y", "%m-%d-%y")
OTHER_FORMATS = (
    *("%Y-%m-%d", "%Y%m%d", "%Y-%m", "%m-%Y", "%G-w-%V-%u"),
    *("%d-%b-%Y", "%d-%b-%y", "%b-%d-%Y", "%b-%Y", "%b-%y", "%Y-%b", "%Y-%b-%d"),
)
_REWRITES = (
    (r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ", ""),
    (r"(\d)([a-z])", r"\1-\2"),
    (r"([a-z])(\d)", r"\1-\2"),
    (r"([a-z]{3})[a-z]+", r"\1"),
    (r"[-/.,年月日 ]+", "-"),
    (r"-$", ""),
    (r"-m-", "-"),
    (r"^q-(\d)-(\d+)$", r"\2-q-\1"),
    *((f"q-{quarter + 1}$", str(3 * quarter + 1)) for quarter in range(4)),
    (r"(-w-\d+)$", r"\1-1"),
)
_STAMP = rf"^(?P<date>.*?)(?:,?[ t](?P<clock>{CLOCK}) ?(?P<zone>z|utc|gmt|[-+]\d\d:?\d\d|[-+]\d\d)?)?$"


def parse_dates(cells: pa.ChunkedArray, day_first: bool | None, remarks: Remarks) -> np.ndarray:
    """The cells as datetime64, with NaT where one is no date. Times with a zone are given in UTC."""
    for kind in pa.timestamp("us"), pa.timestamp("us", "UTC"):
        try:
            cells[:10].cast(kind)  # A cast that fails is slow, so try a few cells first.
            dates = converted(cells, kind)
        except pa.ArrowInvalid:
            continue
        if kind.tz:
            remarks.notes.append("Times are given in UTC.")
        return dates
    date, clock, zone = _split_stamps(cells)
    dates = _days(date, day_first, remarks) + parse_clocks(clock)
    codes, zones = _distinct(zone)
    if zones.str.contains(r"\d").any():
        remarks.notes.append("Times are given in UTC.")
        dates = dates - np.array([_offset(zone) for zone in zones], "m8[m]")[codes]
    return dates


def parse_clocks(cells: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """Times of day as the time since midnight, which is 0 for an empty cell."""
    codes, clocks = _distinct(cells)
    parts = clocks.str.lower().str.replace(",", ".").str.extract(r"(\d+):(\d+):?([\d.]+)? ?([ap])?")
    hours, minutes, seconds = (pd.to_numeric(parts[j], errors="coerce").fillna(0).to_numpy(float) for j in range(3))
    hours = np.where(parts[3].isna(), hours, hours % 12 + 12 * (parts[3] == "p"))
    return np.round((3600 * hours + 60 * minutes + seconds) * 1e6).astype("m8[us]")[codes]


def dates_from_numbers(numbers: np.ndarray) -> np.ndarray | None:
    """The dates behind 20240131, a spreadsheet's serial days or Unix time, in a column that is named as a date."""
    low, high = np.nanmin(numbers), np.nanmax(numbers)
    if low >= 15000101 and high <= 22001231:
        return pd.to_datetime(
            pd.array(np.floor(numbers), "Int64").astype(str), format="%Y%m%d", errors="coerce"
        ).to_numpy()
    if low >= 10_000 and high <= 80_000:
        return np.datetime64("1899-12-30") + np.round(numbers * 86_400).astype("m8[s]")
    for per_second in 1, 1000:
        if low >= 3e8 * per_second and high <= 4e9 * per_second:
            return np.datetime64("1970-01-01") + np.round(numbers * (1e6 / per_second)).astype("m8[us]")
    return None


def is_monotone(times: np.ndarray) -> bool:
    return bool((times[1:] >= times[:-1]).all() or (times[1:] <= times[:-1]).all())


def _split_stamps(cells: pa.ChunkedArray) -> list[pa.Array]:
    """The date, the time of day and the zone of each cell."""
    text = pc.utf8_lower(pc.utf8_trim_whitespace(cells)).fill_null("").combine_chunks()
    # A regex over every cell is slow. Two words can be checked by their few distinct values instead.
    words = pc.ascii_split_whitespace(text)
    if pc.all(pc.equal(pc.list_value_length(words), 2)).as_py():
        date, clock = pc.list_element(words, 0), pc.list_element(words, 1)
        if pc.all(pc.match_substring_regex(clock.unique(), f"^{CLOCK}$")).as_py():
            return [date, clock, pa.repeat("", len(text))]
    parts = pc.extract_regex(text, _STAMP)
    return [pc.struct_field(parts, name).fill_null("") for name in ("date", "clock", "zone")]


def _distinct(cells: pa.Array | pa.ChunkedArray) -> tuple[np.ndarray, pd.Series]:
    codes, distinct = cells.fill_null("").to_pandas().factorize()
    return codes, pd.Series(distinct)


def _offset(zone: str) -> int:
    digits = re.sub(r"\D", "", zone).ljust(4, "0")
    return (-1 if zone.startswith("-") else 1) * (60 * int(digits[:2]) + int(digits[2:]))


def _days(cells: pa.Array, day_first: bool | None, remarks: Remarks) -> np.ndarray:
    codes, written = _distinct(cells)
    text = written.mask(written.isin(MISSING_NUMBERS))
    for pattern, replacement in _REWRITES:
        text = text.str.replace(pattern, replacement, regex=True)

    def read(formats: tuple[str, ...]) -> np.ndarray:
        days = np.full(len(text), np.datetime64("NaT", "us"))
        for form in formats:
            unread = np.isnat(days)
            days[unread] = pd.to_datetime(text[unread], format=form, errors="coerce").to_numpy("M8[us]")
        return _in_one_century(days) if not text.str.contains(r"\d{4}").any() else days

    by_day, by_month = read(DAY_FIRST + OTHER_FORMATS), read(MONTH_FIRST + OTHER_FORMATS)
    if day_first is None:
        day_first = _is_day_first(by_day, by_month, written, remarks)
    return (by_day if day_first else by_month)[codes]


def _in_one_century(days: np.ndarray) -> np.ndarray:
    """Two-digit years turn over at 69, which would put 1968 after 1969."""
    index = pd.DatetimeIndex(days)
    if not ((index.year == 2068).any() and (index.year == 1969).any()):
        return days
    years = np.unique(index.year.dropna())
    before_gap = years[np.argmax(np.diff(years))]
    return index.where(index.year <= before_gap, index - pd.DateOffset(years=100)).to_numpy("M8[us]")


def _is_day_first(by_day: np.ndarray, by_month: np.ndarray, written: pd.Series, remarks: Remarks) -> bool:
    """The reading that fits more dates, then the one in which the file is in order, then the one with less span."""
    unread = np.isnat(by_day).sum(), np.isnat(by_month).sum()
    differ = (by_day != by_month) & ~np.isnat(by_day)
    if unread[0] != unread[1] or not differ.any():
        return bool(unread[0] <= unread[1])
    example = int(np.argmax(differ))
    day, month = by_day[~np.isnat(by_day)], by_month[~np.isnat(by_month)]
    if is_monotone(day) != is_monotone(month):
        day_first = is_monotone(day)
    elif np.array_equal(np.argsort(day), np.argsort(month)):
        # Twelve days of January each year are less likely than the first of each month.
        unevenness = lambda days: (
            np.diff(np.sort(days)).max(initial=0) > 2 * np.diff(np.sort(days)).min(initial=10**18),
            np.ptp(days),
        )
        day_first = bool(unevenness(day) <= unevenness(month))
    else:
        raise DataError(
            f"The date {shown(written[example])} can be read day first or month first, and the order of the rows "
            "depends on it. Set which comes first (day_first)."
        )
    reading = pd.Timestamp((by_day if day_first else by_month)[example])
    remarks.warnings.append(
        f"The date {shown(written[example])} was read as {reading.day} {reading:%B %Y}. "
        "If that is wrong, set whether the day comes first."
    )
    return day_first
