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

from hmmcore.data import dialects, roles
from hmmcore.data.arranging import Group, Time, arrange_across, arrange_down, is_wrapped, named_columns
from hmmcore.data.cells import MISSING_LABELS, kind_of
from hmmcore.data.checks import symbol_warnings
from hmmcore.data.datasets import MISSING, Symbols, as_symbols
from hmmcore.data.headers import judged
from hmmcore.data.origins import Origin
from hmmcore.data.series import NUMBER_LAYOUTS, missing_codes
from hmmcore.data.sources import File, Remarks, counted, open_source, shown
from hmmcore.data.tables import Column, Table, listed, load_table, text_table
from hmmcore.errors import DataError, require_choice
from hmmcore.limits import MAX_ALPHABET, MAX_SYMBOLS, require_at_most

TEXT_LAYOUTS = {
    "characters": "Text: every character, spaces and line ends too",
    "letters": "Text: characters, without spaces or line ends",
    "lines": "Text: each line is a sequence of characters",
    "words": "Text: words between spaces, commas or line ends",
    "fasta": "FASTA records",
}
SYMBOL_LAYOUTS = NUMBER_LAYOUTS | TEXT_LAYOUTS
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
    if source.is_workbook or source.is_parquet:
        require_choice("The layout of a workbook or Parquet file", layout, (None, *NUMBER_LAYOUTS))
        table = load_table(source, MAX_SYMBOLS, header=header, separator=None, encoding=None, sheet=sheet)
        remarks = table.remarks
        layout, symbols = _from_table(table, layout, column, group, time, day_first)
    else:
        text = source.text(encoding, remarks)
        if (
            layout is None
            and all(option in (None, False) for option in (separator, header))
            and not any(isinstance(option, str) or type(option) is int for option in (column, group, time))
        ):
            layout = _guess_layout(text, source.name)
        if layout in TEXT_LAYOUTS:
            symbols = _from_text(text, layout, remarks)
        else:
            layout, symbols = _from_table(
                text_table(text, MAX_SYMBOLS, header, separator, remarks), layout, column, group, time, day_first
            )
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
        layout=None if layout == "columns" else layout, missing=absent if missing is not None else blanked or None, day_first=day_first, header=header,
        separator=separator, encoding=encoding, sheet=sheet,
    )  # fmt: skip
    warnings = (*remarks.warnings, *doubts)
    return replace(symbols, name=source.name, notes=tuple(remarks.notes), warnings=warnings, origin=origin)


def _guess_layout(text: str, name: str) -> str | None:
    """One of TEXT_LAYOUTS, or None for a table."""
    if re.match(r"\s*(?:(?:[;#]|```).*\n\s*)*>.*\n\s*[A-Za-z*-]+\s*(\n|$|[A-Za-z]{10}\s)", text[:100_000]):
        return "fasta"
    head = dialects.head_of(text)
    lines = dialects.content_lines(head)
    body = judged(lines)
    separator = dialects.guess_separator(head)
    words = [word for line in lines for word in re.split(r"[\s,;]+", line.strip())]
    repetitive = len(set(words)) <= max(len(words) / 2, 2) and len(words) > 1
    if separator == dialects.NO_SEPARATOR:
        if len(lines) > 1 and (
            repetitive
            and max(map(len, body)) < 30
            or max(map(len, body)) < 12
            or kind_of(body[-1]) == "number"
            and len(body[-1]) < 20
            and "." in body[-1]
        ):
            return None
        if any(" " in line.strip() for line in lines):
            return "characters"
        lengths = [len(line.strip()) for line in lines]
        wrapped = len(set(lengths[:-1])) == 1 and (
            lengths[-1] < lengths[0] or lengths[0] in (50, 60, 70, 80) and lengths[-1] == lengths[0]
        )
        return "letters" if wrapped or len(lines) == 1 else "lines"
    rows = [next(dialects.split_rows([line], separator)) for line in body]
    if separator == " " and len(set("".join(words))) <= 6 and min(map(len, words[:-1])) >= 10:
        return "letters"
    few_words = repetitive and len(set(words)) <= 10 + len(words) / 20 + len(lines)
    if len(lines) == 1:
        return (
            "words"
            if few_words or separator != " " and " " not in lines[0].replace(separator + " ", "")
            else "characters"
        )
    even = sum(len(row) == len(rows[len(rows) // 2]) for row in rows) >= 0.9 * len(rows) - (len(rows) > 5)
    typed = any(all(len(row) > j and kind_of(row[j]) != "text" for row in rows[:-1]) for j in range(len(rows[0])))
    is_table = (
        name.lower().endswith((".csv", ".tsv")) or separator == "\t" or few_words or (even and (typed or len(rows) > 9))
    )
    return None if is_table else "characters"


def _from_text(text: str, layout: str, remarks: Remarks) -> Symbols:
    if layout == "fasta":
        return _from_fasta(text, remarks)
    remarks.notes.append(
        f"Read as {TEXT_LAYOUTS[layout].removeprefix('Text: ').replace('each line is', 'one line for')}."
    )
    text = unicodedata.normalize("NFC", text)
    if layout == "words":
        text = text.replace(",", " ").replace(";", " ").strip()
        require_at_most(text.count(" ") + text.count("\n"), 2 * MAX_SYMBOLS, "spaces")
        words = pc.utf8_trim(pc.utf8_split_whitespace(pa.array([text])).flatten(), '"')
        return _from_cells(pa.chunked_array([words]), slice(None), bounds=np.array([0, len(words)]))
    if layout == "lines":
        return _from_strings([line.strip() for line in text.split("\n") if line.strip()])
    return as_symbols(text.strip("\n") if layout == "characters" else text.translate(_NO_SPACES))


def _from_fasta(text: str, remarks: Remarks) -> Symbols:
    names, sequences, empty = [], [], []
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
    across = roles.columns_across(table, symbols=True) if layout != "columns" else []
    if layout is None:
        layout = (
            "columns"
            if column is not None
            else "flat"
            if is_wrapped(table) and len(table) > 2
            else "rows"
            if across
            else "columns"
        )
    if layout != "columns":
        steps = table.names if layout == "flat" else across or roles.value_columns(table)
        cells, arrangement = arrange_across(table, steps, group, time, day_first, join=layout == "flat")
        return layout, _from_cells(cells, arrangement.order, **arrangement.context())
    name = roles.guess_symbols(table, named_columns(table, group, time)) if column is None else table.find(column)
    if table.has_header and len(table.names) == 1:
        table.remarks.notes.append(f"{shown(name)} was taken as the column's name, not as a symbol.")
    arrangement = arrange_down(table, [name], group, time, day_first)
    return layout, _from_cells(table.cells[name], arrangement.order, columns=(name,), **arrangement.context())


def _from_cells(cells: pa.ChunkedArray, order: Any, **context: Any) -> Symbols:
    require_at_most(len(cells), MAX_SYMBOLS, "symbols")
    if (distinct := pc.count_distinct(cells[:200_000]).as_py()) > 3 * MAX_ALPHABET:
        require_at_most(distinct, MAX_ALPHABET, "or more distinct symbols")
    codes, labels = roles.encode(cells)
    return Symbols(codes=codes[order], alphabet=tuple(labels), **context)


def _relabelled(symbols: Symbols, absent: set[str], numeric: bool) -> Symbols:
    """Blank the missing labels and sort the rest. Whole numbers become ints, so that 10 sorts after 2."""
    kept = [label for label in symbols.alphabet if label not in absent]
    if not kept:
        raise DataError("Every symbol is missing.")
    whole = numeric and all(re.fullmatch(r"(0|-?[1-9]\d{0,14})(\.0+)?", label) for label in kept)
    value: dict[str, Any] = {label: int(float(label)) if whole else label for label in kept}
    alphabet = sorted(set(value.values()))
    require_at_most(len(alphabet), MAX_ALPHABET, "distinct symbols")
    position = {label: index for index, label in enumerate(alphabet)}
    recode = np.array([position[value[label]] if label in value else MISSING for label in symbols.alphabet], np.int16)
    return replace(symbols, codes=recode[symbols.codes], alphabet=tuple(alphabet))
