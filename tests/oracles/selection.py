"""Selection and the slope heuristic, one model and one regression at a time, as R's capushe describes them.

A model is a tuple (shape, dimension, contrast).
"""

from itertools import groupby

import numpy as np


def selected(models, constant):
    return min(models, key=lambda model: (model[2] + constant * model[0], model[0], model[1]))


def steps(models):
    """Each (constant, model left, model reached), walking from the best fit to the simplest model."""
    current = selected(models, 0)
    while simpler := [model for model in models if model[0] < current[0]]:
        constant, following = min(((model[2] - current[2]) / (current[0] - model[0]), model) for model in simpler)
        yield constant, current, following
        current = following


def maximal_jump(models):
    return max((left[1] - reached[1], constant) for constant, left, reached in steps(models))[1]


def threshold(models):
    half = max(model[1] for model in models) / 2
    return next(constant for constant, _, reached in steps(models) if reached[1] < half)


def bisquare_slope(x, y):
    slope, intercept = np.polyfit(x, y, 1)
    for _ in range(20 if len(x) > 2 else 0):
        residuals = y - slope * x - intercept
        cutoff = 4.685 * np.median(np.abs(residuals)) / 0.6745
        if cutoff < 1e-13 * np.ptp(y):
            break
        slope, intercept = np.polyfit(x, y, 1, w=np.maximum(1 - (residuals / cutoff) ** 2, 0))
    return slope


def robust_slope(models):
    """None if no run of starts is long enough."""
    shapes, _, contrasts = np.array(sorted(models)).T
    slopes = [bisquare_slope(shapes[first:], -contrasts[first:]) for first in range(len(models) - 1)]
    runs = [list(run) for _, run in groupby(slopes, key=lambda slope: selected(models, max(2 * slope, 0)))]
    long_runs = [run for run in runs if len(run) >= 0.15 * len(slopes)]
    return long_runs[-1][len(long_runs[-1]) // 2] if long_runs else None
