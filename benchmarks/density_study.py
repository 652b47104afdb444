"""The Monte Carlo study behind the defaults of `fit_densities`: python -m benchmarks.density_study [samples]."""

import sys
from itertools import product

import numpy as np
import pandas as pd

import hmmcore as hc

STICKY = [[0.9, 0.1], [0.1, 0.9]]
LOOSE = [[0.8, 0.2], [0.3, 0.7]]
THREE = [[0.85, 0.1, 0.05], [0.1, 0.8, 0.1], [0.05, 0.15, 0.8]]
TRUTHS = {
    "smooth": hc.HMM(LOOSE, ["normal(0, 1)", "normal(2.5, 1.4)"]),
    "smooth, three states": hc.HMM(THREE, ["normal(0, 1)", "gamma(9, 0.35)", "normal(6, 1.2)"]),
    "skewed": hc.HMM(STICKY, ["gamma(2, 1)", "lognormal(1.9, 0.45)"]),
    "cornered": hc.HMM(LOOSE, ["triangular(0, 1, 5)", "laplace(4, 0.8)"]),
    "with jumps": hc.HMM(STICKY, ["exponential(1)", "uniform(1, 4)"]),
    "multimodal": hc.HMM(
        STICKY, ["0.5 normal(-2, 0.5) + 0.5 normal(1, 0.7)", "0.3 normal(-0.5, 0.3) + 0.7 normal(3, 1)"]
    ),
    "heavy-tailed": hc.HMM(STICKY, ["student(3, 0, 1)", "student(2, 1, 4)"]),
    "heavy-tailed, three states": hc.HMM(THREE, ["lognormal(0, 0.7)", "lognormal(1.8, 0.5)", "lognormal(3.4, 1)"]),
    "one state": hc.HMM([[1.0]], ["0.7 gamma(2, 1) + 0.3 normal(8, 1)"]),
}
LAMA_SETTING = hc.HMM(STICKY, ["beta(2, 5)", "0.5 beta(12, 12) + 0.5 beta(20, 4)"])
CONSTANTS = (0.15, 0.25, 0.35, 0.5, 0.7, 1.0)
WEIGHTS = (1, 2, 4, 8)
FIRST_SEED = 100
"""The defaults were chosen on seeds under this, so the tables are a fresh check of them."""


def size_errors(truth, values):
    """Mean L¹ errors of the densities, with K known."""
    path = hc.fit_densities(values, truth.n_states)
    error = lambda model: path.emission_errors(model, truth, norm=1).mean()
    by_row = [error(path.model(row)) for row in range(len(path.table))]
    errors = {"oracle": min(by_row)} | {f"c = {c:g}": by_row[path.row(c)] for c in CONSTANTS}
    errors |= {"AIC": by_row[path.row(path.landmarks["AIC"])], "per state": error(path.select_per_state())}
    for basis in "cosine", "histogram":
        errors[f"least squares, {basis}"] = error(
            hc.fit_densities(values, truth.n_states, "least-squares", basis).select()
        )
    return errors


def order_errors(truth, values):
    """The K selected among 1 to 4, less the true one."""
    path = hc.fit_densities(values, range(1, 5))
    table = path.criterion()
    chain_penalty = table["penalty"] * table["n_states"] * (table["n_states"] - 1) / table["dimension"]
    picks = {f"weight {w}": table["n_states"][(table["criterion"] + (w - 1) * chain_penalty).idxmin()] for w in WEIGHTS}
    picks["least squares, cosine"] = hc.fit_densities(values, range(1, 5), basis="cosine").select().n_states
    picks["spectral rank"] = path.spectral_rank().n_states
    picks["Gaussian BIC"] = hc.fit_orders(values, "gaussian", 4).select().n_states
    return {name: k - truth.n_states for name, k in picks.items()}


def run(measure, sizes, samples):
    rows = {
        (name, n, seed): measure(truth, truth.simulate(n, seed).values)
        for (name, truth), n, seed in product(TRUTHS.items(), sizes, range(FIRST_SEED, FIRST_SEED + samples))
    }
    return pd.DataFrame(rows).T.rename_axis(["truth", "n", "seed"])


def lama_errors(n, samples):
    paths = (hc.fit_densities(LAMA_SETTING.simulate(n, FIRST_SEED + seed).values) for seed in range(samples))
    errors = [
        [
            *path.emission_errors(path.select(), LAMA_SETTING, 1),
            *path.emission_errors(path.select_per_state(), LAMA_SETTING, 1),
        ]
        for path in paths
    ]
    return pd.Series(np.median(errors, axis=0), ["state 1", "state 2", "state 1, own M", "state 2, own M"])


def main(samples):
    means = run(size_errors, (300, 1000, 10_000, 50_000), samples).groupby(["truth", "n"], sort=False).mean()
    ratios = means.drop(columns="oracle").div(means["oracle"], axis=0)
    for level in "n", "truth":
        print(f"\nMean L¹ error ÷ the oracle's, by {level}")
        print(ratios.groupby(level, sort=False).mean().round(2).to_string())
    misses = run(order_errors, (150, 500, 2000, 8000), samples)
    for title, share in ("the true K", misses == 0), ("too many states", misses > 0):
        print(f"\nShare of samples with {title}\n{share.groupby('n').mean().round(2).to_string()}")
    lama = pd.DataFrame({n: lama_errors(n, 5 * samples) for n in (1000, 10_000)}).T
    print(f"\nMedian L¹ errors on LaMa's setting\n{lama.round(3).to_string()}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10)
