"""The controls that give a regression its data: a simulated curve, or the user's own x and y."""

from typing import NamedTuple

import streamlit as st

import hmmcore as hc
from hmmcore.lessons.curves import FUNCTIONS
from pages.parts.settings import linked
from pages.parts.teaching import seed_control

BASES = {"Polynomial": "polynomial", "Fourier": "fourier", "Piecewise constant": "piecewise"}
SIZES = (20, 30, 50, 75, 100, 150, 200, 300, 400, 600, 1000, 2000)
NOISE_LEVELS = (0.05, 0.1, 0.2, 0.3, 0.5, 0.75, 1, 1.5, 2)


class RegressionInput(NamedTuple):
    data: hc.Series
    sigma: float | None
    """None if it is to be estimated."""
    names: tuple[str, str] = ("x", "y")
    truth: hc.Curve | None = None
    seed: int = 0


def choose_curve(prefix: str) -> hc.Curve:
    name = st.selectbox("True function f", list(FUNCTIONS), **linked(f"{prefix}_f"))
    return hc.Curve.named(name, st.select_slider("Noise σ", NOISE_LEVELS, 0.3, **linked(f"{prefix}_sigma")))


def regression_input() -> RegressionInput:
    truth = choose_curve("bv")
    n = st.select_slider("Sample size n", SIZES, 200, **linked("bv_n"))
    seed = seed_control("bv_seed")
    estimated = st.toggle("Estimate σ from the data", **linked("bv_estimate"))
    return RegressionInput(truth.simulate(n, seed), None if estimated else truth.sigma, truth=truth, seed=seed)
