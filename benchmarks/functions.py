"""Time the cases of one area, each in a process of its own so that its memory is its own."""

import copy
import importlib
from concurrent.futures import ProcessPoolExecutor

import hmmcore as hc
from benchmarks.measuring import best_seconds, duration, memory_samples

PEERS = "hmmlearn.hmm", "vlmc"


def cases_of(area):
    return list(importlib.import_module(f"benchmarks.{area}").cases())


def rows(area, only):
    for index, case in enumerate(cases_of(area)):
        if only in case.name:
            with ProcessPoolExecutor(1) as process:
                row = process.submit(measure, area, index).result()
            yield row


def measure(area, index):
    case = cases_of(area)[index]
    small, usual = case.make(max(case.usual // 10, 1)), case.make(case.usual)
    case.ours(copy.copy(small))  # loads the kernels
    row = {"job": case.name, "usual size": f"{case.usual:,}", "a tenth": duration(seconds_of(case.ours, small))}
    seconds = seconds_of(case.ours, usual)
    row["usual"] = duration(seconds)
    try:
        large = case.make(10 * case.usual)
        with memory_samples() as megabytes:
            row["ten times"] = duration(seconds_of(case.ours, large))
        row["peak MB"] = round(max(megabytes))
    except hc.DataError:
        row |= {"ten times": "refused", "peak MB": ""}
    if case.peer is None:
        return row | {"peer, at the usual size": "", "peer ÷ ours": ""}
    for library in PEERS:  # outside the clock, and after our memory is measured
        importlib.import_module(library)
    peer = best_seconds(case.peer, usual)
    return row | {
        "peer, at the usual size": f"{case.peer_name}: {duration(peer)}",
        "peer ÷ ours": f"{peer / seconds:.1f}",
    }


def seconds_of(job, argument):
    """A path or a model remembers what it has worked out, so each run gets a copy that does not."""
    remembers = isinstance(argument, hc.SelectionPath | hc.ContextTree | hc.Study)
    return best_seconds(lambda each: job(copy.copy(each) if remembers else each), argument)
