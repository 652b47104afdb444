"""The Monte Carlo study behind the defaults of `fit_densities`: python -m benchmarks.density_study [samples]."""

import sys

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
