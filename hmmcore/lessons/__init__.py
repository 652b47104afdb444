"""The small exact cases that the lessons rest on: confidence intervals, regression and code lengths."""

from hmmcore.lessons.confidence import hoeffding_half_width
from hmmcore.lessons.curves import Curve
from hmmcore.lessons.regression import RegressionPath, fit_regressions
from hmmcore.lessons.universal import kt_code_length, minimax_redundancy, nml_complexity

__all__ = [
    "Curve",
    "RegressionPath",
    "fit_regressions",
    "hoeffding_half_width",
    "kt_code_length",
    "minimax_redundancy",
    "nml_complexity",
]
