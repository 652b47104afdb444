"""Compile every kernel ahead of need, by running each method on a tiny input: `python -m hmmcore.warm_up`."""

import contextlib
import os
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np

import hmmcore as hc
from hmmcore.compiled import is_kept_on_disk
from hmmcore.hmm.kernels.chains import walk
from hmmcore.hmm.kernels.vectors import WIDTHS


def compile_all() -> None:
    """What the pages open on comes first. Takes a moment once the kernels are on disk."""
    _densities()
    _states([width for width in WIDTHS if width <= 6], ["gaussian"])
    _trees()
    _states(list(WIDTHS), ["gaussian", "poisson", "categorical", "two columns"])


def start_in_background() -> "subprocess.Popen[bytes] | None":
    """Fill the cache on disk from a process of low priority, which ends at the latest when this one does.

    A thread would hold numba's one compiler lock, and every fit that loads a kernel would wait for it.
    """
    if not is_kept_on_disk(walk):
        return None
    return subprocess.Popen(
        [sys.executable, "-c", "from hmmcore.warm_up import _assist; _assist()"],
        cwd=Path(hc.__file__).parent.parent,
        stdin=subprocess.PIPE,
        creationflags=getattr(subprocess, "IDLE_PRIORITY_CLASS", 0),
    )


def load_after(helper: "subprocess.Popen[bytes]") -> None:
    """Once the helper has filled the cache, load it here, so that no page's first visitor waits for that."""
    if helper.wait() == 0:
        compile_all()


def _assist() -> None:
    def end_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(0)

    if sys.platform != "win32":
        os.nice(19)
    threading.Thread(target=end_with_parent, daemon=True).start()
    with contextlib.suppress(KeyboardInterrupt):
        compile_all()


def _densities() -> None:
    values = hc.HMM([[0.9, 0.1], [0.1, 0.9]], ["normal(0, 1)", "normal(3, 1)"]).simulate(200).values
    for method, basis in ("least-squares", "cosine"), ("likelihood", "spline"), ("least-squares", "spline"):
        hc.fit_densities(values, 2, method, basis, sizes=[5]).select().viterbi(values)


def _states(sizes: list[int], kinds: list[str]) -> None:
    for k in sizes:
        levels, transition = np.arange(k) + 1.0, np.full((k, k), 1 / k)
        laws = {
            "gaussian": hc.Gaussian(levels, np.ones(k)),
            "poisson": hc.Poisson(levels),
            "categorical": hc.Categorical(np.full((k, 2), 0.5)),
            "two columns": hc.Gaussian(np.c_[levels, levels], covariances=np.tile(np.eye(2), (k, 1, 1))),
        }
        for kind in kinds:
            model = hc.HMM(transition, laws[kind])
            values = model.simulate(1000).values
            hc.fit_hmm(values, model.emissions.family, k, start=model, max_iter=1).smooth(values)
            model.viterbi(values)
    hc.HMM([[0, 1], [1, 0]], hc.Poisson([1, 2])).smooth([1, 2])  # forbidden transitions take the recursions in logs


def _trees() -> None:
    truth = hc.TREE_PRESETS["Renewal process"]
    path = hc.fit_context_trees(truth.simulate(300))
    path.risks(truth)
    path.held_out()
    hc.rival_codes(path)
    runs = ("0" * 70 + "1") * 3  # too long for the sort by machine words
    hc.ctw_code_length(runs, None)
    hc.bayesian_context_trees(runs, 3, top=2)
    hc.context_algorithm(runs)
    hc.compress(runs)


if __name__ == "__main__":
    compile_all()
