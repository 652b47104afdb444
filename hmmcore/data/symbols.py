"""Reading symbols: a column of labels, one row per subject, words, running text or FASTA."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hmmcore.data import roles
from hmmcore.data.arranging import Group, Time, arrange_across, arrange_down, named_columns
from hmmcore.data.cells import MISSING_LABELS
from hmmcore.data.checks import symbol_warnings
from hmmcore.data.datasets import MISSING, Symbols, as_symbols
from hmmcore.data.grids import encode
from hmmcore.data.layouts import TABLE_LAYOUTS, TEXT_LAYOUTS, step_columns, table_layout, text_layout
from hmmcore.data.origins import Origin
from hmmcore.data.series import missing_codes
from hmmcore.data.sources import File, Remarks, as_text, counted, open_source, shown
from hmmcore.data.tables import Column, Table, listed, load_table, text_table
from hmmcore.errors import DataError, require_choice
from hmmcore.limits import MAX_ALPHABET, MAX_SYMBOLS, require_at_most

SYMBOL_LAYOUTS = TABLE_LAYOUTS | TEXT_LAYOUTS
_NO_SPACES = str.maketrans("", "", " \t\n\xa0")


def read_symbols(
    file: File,
    column: Column | None = None,
    group: Group = None,
    *,
    time: Time = None,
    layout: str | None = None,
    missing: Iterable[str | float] | None = None,
    day_first: bool | None = None,
    header: int | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Symbols:
    """Read symbols from a table, plain text or FASTA. The options are those of `read_series`.

    `layout` is one of `SYMBOL_LAYOUTS`. `missing` replaces the default labels for a missing symbol, which are NA and
    its like in a table, and the ambiguity codes in FASTA.
    """
    require_choice("The layout", layout, (None, *SYMBOL_LAYOUTS))
    source, remarks = open_source(file), Remarks()
    asks_for_table = bool(separator or header) or any(type(option) in (str, int) for option in (column, group, time))
    if source.is_workbook or source.is_parquet:
        require_choice("The layout of a workbook or Parquet file", layout, (None, *TABLE_LAYOUTS))
        table = load_table(source, MAX_SYMBOLS, header=header, sheet=sheet)
        remarks = table.remarks
        layout, symbols = _from_table(table, layout, column, group, time, day_first)
    else:
        utf8 = source.utf8(encoding, remarks)
        layout = layout or (None if asks_for_table else text_layout(utf8, source.name))
        if layout in TEXT_LAYOUTS:
            symbols = _from_text(as_text(utf8), layout, remarks)
        else:
            table = text_table(utf8, MAX_SYMBOLS, header, separator, remarks)
            layout, symbols = _from_table(table, layout, column, group, time, day_first)
    by_character = layout in TEXT_LAYOUTS and layout != "words"
    if missing is not None:
        absent = missing_codes(missing)
    elif layout == "fasta":
        absent = _ambiguity_codes(symbols)
    else:
        absent = [label for label in symbols.alphabet if label.lower() in MISSING_LABELS]
    blanked = [label for label in symbols.alphabet if label and label in absent]
    if blanked:
        remarks.notes.append(f"Read as missing: {listed(blanked)}.")
    symbols = _relabelled(symbols, {"", *absent}, numeric=not by_character)
    doubts = [] if by_character else symbol_warnings(symbols)
    origin = Origin.of(
        "read_symbols", source.argument, column=next(iter(symbols.columns), None), group=group, time=time,
        layout=None if layout == "columns" else layout, missing=absent if missing is not None else blanked or None,
        day_first=day_first, header=header, separator=separator, encoding=encoding, sheet=sheet,
    )  # fmt: skip
    warnings = (*remarks.warnings, *doubts)
    return replace(symbols, name=source.name, notes=tuple(remarks.notes), warnings=warnings, origin=origin)


def _from_text(text: str, layout: str, remarks: Remarks) -> Symbols:
    if layout == "fasta":
        return _from_fasta(text, remarks)
    remarks.notes.append(f"Read as {TEXT_LAYOUTS[layout].lower()}.")
    text = unicodedata.normalize("NFC", text)
    if layout == "words":
        text = text.replace(",", " ").replace(";", " ").strip()
        require_at_most(text.count(" ") + text.count("\n"), 2 * MAX_SYMBOLS, "spaces")
        words = pc.utf8_trim(pc.utf8_split_whitespace(pa.array([text])).flatten(), '"')
        return _from_cells(pa.chunked_array([words]), bounds=np.array([0, len(words)]))
    if layout == "lines":
        return _from_strings([line.strip() for line in text.split("\n") if line.strip()])
    return as_symbols(text.strip("\n") if layout == "characters" else text.translate(_NO_SPACES))


def _from_fasta(text: str, remarks: Remarks) -> Symbols:
    if len(text) > MAX_SYMBOLS:
        bare = pc.replace_substring_regex(pa.array([text]), r"(?m)^[>;].*\n?", "")[0].as_py()
        require_at_most(len(bare) - sum(map(bare.count, " \t\n")), MAX_SYMBOLS, "symbols")
    names: list[str] = []
    empty: list[str] = []
    sequences = []
    for record in re.split(r"\n[ \t]*>", "\n" + text)[1:]:
        title, _, body = record.partition("\n")
        if ";" in body or "`" in body:
            body = re.sub(r"(?m)^(;|```).*", "", body)
        name, letters = next(iter(title.split()), ""), body.translate(_NO_SPACES)
        if not letters.isalpha() and (stray := re.search(r"[^A-Za-z*.?-]", letters)):
            raise DataError(
                f"Position {stray.start() + 1} of record {shown(name)} holds {shown(stray[0])}, which is not a letter."
            )
        (names if letters else empty).append(name)
        sequences += [letters] * bool(letters)
    if not sequences:
        raise DataError("There are no FASTA records with letters. Each starts with a line such as >name.")
    remarks.notes.append(f"Read {counted(len(names), 'FASTA record')}.")
    if empty:
        remarks.notes.append(f"No letters in {listed(empty)}.")
    if not all(map(str.isupper, sequences)):
        remarks.notes.append("Lower-case letters were read as capitals.")
    return replace(_from_strings([letters.upper() for letters in sequences]), ids=pd.Index(names, name="record"))


def _from_strings(sequences: list[str]) -> Symbols:
    return replace(as_symbols("".join(sequences)), bounds=np.cumsum([0, *map(len, sequences)]))


def _ambiguity_codes(symbols: Symbols) -> list[str]:
    """In DNA and RNA all but the bases; in a protein, the unknown residue and gaps."""
    counts = dict(zip(symbols.alphabet, np.bincount(symbols.codes)))
    gaps = sum(counts.get(gap, 0) for gap in "-.?")
    if sum(counts.get(base, 0) for base in "ACGTUN") >= 0.85 * (len(symbols) - gaps):
        return [letter for letter in symbols.alphabet if letter not in "ACGTU"]
    return list("X-.?")


def _from_table(
    table: Table, layout: str | None, column: Column | None, group: Group, time: Time, day_first: bool | None
) -> tuple[str, Symbols]:
    """The layout, guessed if need be, and the symbols."""
    layout = layout or ("columns" if column is not None else table_layout(table, symbols=True))
    if layout != "columns":
        steps = step_columns(table, layout, symbols=True)
        require_at_most(sum(len(table) - table.cells[name].null_count for name in steps), MAX_SYMBOLS, "symbols")
        cells, arrangement = arrange_across(table, steps, group, time, day_first, join=layout == "flat")
        return layout, _from_cells(cells, **arrangement.context())
    name = roles.guess_symbols(table, named_columns(table, group, time)) if column is None else table.find(column)
    if table.has_header and len(table.names) == 1:
        table.remarks.notes.append(f"{shown(name)} was taken as the column's name, not as a symbol.")
    arrangement = arrange_down(table, [name], group, time, day_first)
    _require_few(table.cells[name])
    codes, labels = table.codes(name)
    context = arrangement.context()
    return layout, Symbols(codes=codes[arrangement.order], alphabet=tuple(labels), columns=(name,), **context)


def _from_cells(cells: pa.ChunkedArray, **context: Any) -> Symbols:
    _require_few(cells)
    codes, labels = encode(cells)
    return Symbols(codes=codes, alphabet=tuple(labels), **context)


def _require_few(cells: pa.ChunkedArray) -> None:
    """Refuse a column of measurements from its start, before every label is listed."""
    require_at_most(len(cells), MAX_SYMBOLS, "symbols")
    if (distinct := pc.count_distinct(cells[:50_000]).as_py()) > 3 * MAX_ALPHABET:
        require_at_most(distinct, MAX_ALPHABET, "or more distinct symbols")


def _relabelled(symbols: Symbols, absent: set[str], numeric: bool) -> Symbols:
    """Blank the missing labels and sort the rest. Whole numbers become ints, so that 10 sorts after 2."""
    kept = [label for label in symbols.alphabet if label not in absent]
    if not kept:
        raise DataError("Every symbol is missing.")
    whole = numeric and all(re.fullmatch(r"(0|-?[1-9]\d{0,14})(\.0+)?", label) for label in kept)
    spaced = lambda label: label.replace("\xa0", " ") if len(label) > 1 else label  # the two spaces look alike
    value: dict[str, Any] = {label: int(float(label)) if whole else spaced(label) for label in kept}
    alphabet = sorted(set(value.values()))
    require_at_most(len(alphabet), MAX_ALPHABET, "distinct symbols")
    position = {label: index for index, label in enumerate(alphabet)}
    recode = np.array([position[value[label]] if label in value else MISSING for label in symbols.alphabet], np.int16)
    return replace(symbols, codes=recode[symbols.codes], alphabet=tuple(alphabet))
