"""Reading files, and exporting results."""

import io
from functools import partial

import numpy as np
import pandas as pd

import hmmcore as hc
from benchmarks.cases import Case

TRUTH = hc.HMM([[0.95, 0.05], [0.1, 0.9]], hc.Gaussian([10, 14], [1, 1.5]))
ROWS = 100_000
CSV_ROWS = 300_000
"""Ten times this is near the limit on a file's size."""
EUROPEAN = {"sep": ";", "decimal": ",", "date_format": "%d/%m/%Y %H:%M"}


def levels(n):
    return hc.simulated(TRUTH, n, seed=7)


def dated(n):
    return pd.DataFrame({"date": pd.date_range("2001", periods=n, freq="min"), "level": levels(n).values.round(4)})


def animals(n):
    return pd.DataFrame({"id": np.arange(n) // 500, "step": np.arange(n) % 500, "speed": levels(n).values.round(4)})


def weather(n):
    return pd.DataFrame({"t": np.arange(n), "sky": np.random.default_rng(7).choice(["dry", "wet", "fog"], n)})


def fasta(n):
    bases = np.random.default_rng(7).choice(list(b"ACGT"), (n // 70, 70)).astype(np.uint8)
    return b">genome\n" + b"\n".join(map(bytes, bases))


def workbook(n):
    file = io.BytesIO()
    dated(n).to_excel(file, index=False)
    return file.getvalue()


def as_csv(make, **options):
    return lambda n: make(n).to_csv(index=False, **options).encode()


def by_pandas(read, **options):
    return lambda content: read(io.BytesIO(content), **options)


def analysis(n):
    return hc.Analysis.of(levels(n), partial(hc.fit_orders, family="gaussian", max_states=2))


def states(n):
    return hc.state_table(TRUTH, levels(n))


def cases():
    csv = "pandas.read_csv", by_pandas(pd.read_csv)
    european = "pandas.read_csv, parsing dates", by_pandas(pd.read_csv, parse_dates=["date"], **EUROPEAN)
    excel = "pandas.read_excel, calamine", by_pandas(pd.read_excel, engine="calamine")
    yield Case("read_series: dates and values", CSV_ROWS, as_csv(dated), hc.read_series, *csv)
    yield Case("read_series: an ID column", CSV_ROWS, as_csv(animals), hc.read_series, *csv)
    yield Case("read_series: day first, decimal commas", ROWS, as_csv(dated, **EUROPEAN), hc.read_series, *european)
    yield Case("read_series: a workbook", 10_000, workbook, hc.read_series, *excel)
    yield Case("read_series: Parquet", ROWS, lambda n: dated(n).to_parquet(), hc.read_series)
    yield Case("read_symbols: a column of words", CSV_ROWS, as_csv(weather), hc.read_symbols, *csv)
    yield Case("read_symbols: FASTA", 1_000_000, fasta, hc.read_symbols)
    yield Case("read_table", CSV_ROWS, as_csv(animals), hc.read_table, *csv)
    yield Case("load_example", 10, int, lambda _: hc.load_example("alice"))
    yield Case("as_series", ROWS, lambda n: levels(n).values.tolist(), hc.as_series)
    yield Case("as_symbols", ROWS, lambda n: weather(n)["sky"].tolist(), hc.as_symbols)
    yield Case("simulated", ROWS, int, levels)
    yield Case("transformed", ROWS, levels, partial(hc.transformed, transform="log-return"))
    yield Case("state_table", ROWS, levels, partial(hc.state_table, TRUTH))
    yield Case("density_table", ROWS, levels, partial(hc.density_table, TRUTH))
    yield Case("to_csv", ROWS, states, hc.to_csv, "DataFrame.to_csv", lambda table: table.to_csv(index=False))
    yield Case("to_script", 10_000, analysis, hc.to_script)
    yield Case("to_report", 10_000, analysis, hc.to_report)
