"""Clocks, memory and tables."""

import threading
import time
from contextlib import contextmanager

import psutil

RUNS = 5
ENOUGH_SECONDS = 0.7


def best_seconds(job, argument):
    """The least wall time of a few runs, or of one if it is slow."""
    times = []
    while len(times) < RUNS and sum(times) < ENOUGH_SECONDS:
        start = time.perf_counter()
        job(argument)
        times.append(time.perf_counter() - start)
    return min(times)


@contextmanager
def memory_samples(pid=None, interval=0.003):
    """Yield a list that fills with the resident size of a process, in MB."""
    process, done = psutil.Process(pid), threading.Event()
    samples = [process.memory_info().rss / 1e6]

    def watch():
        while not done.wait(interval):
            samples.append(process.memory_info().rss / 1e6)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield samples
    finally:
        done.set()
        watcher.join()


def is_busy(server):
    return psutil.Process(server.pid).cpu_percent(0.5) > 20


def duration(seconds):
    scale, unit = (1, "s") if seconds >= 0.995 else (1e3, "ms") if seconds >= 0.000995 else (1e6, "µs")
    return f"{float(f'{seconds * scale:.2g}'):g} {unit}"


def print_table(rows):
    """Rows are dicts with the same keys. Each is printed as it comes."""
    for index, row in enumerate(rows):
        if index == 0:
            print("| " + " | ".join(row) + " |\n" + "|---" * len(row) + "|")
        print("| " + " | ".join(map(str, row.values())) + " |", flush=True)
