"""Hidden Markov models: inference, maximum likelihood, the number of states, and checks of a fit."""

from hmmcore.hmm.advice import identifiability, identifiability_notes, suggest_family
from hmmcore.hmm.checks import check_fit
from hmmcore.hmm.diagnostics import forecast, pseudo_residuals, stay_lengths
from hmmcore.hmm.emissions import Categorical, Gaussian, Poisson
from hmmcore.hmm.fitting import fit_hmm
from hmmcore.hmm.matching import align
from hmmcore.hmm.mdl import mixture_log_probability, regret_bound
from hmmcore.hmm.model import HMM
from hmmcore.hmm.orders import OrderPath, fit_orders
from hmmcore.hmm.presets import HMM_PRESETS
from hmmcore.hmm.resampling import bootstrap, parameter_table

__all__ = [
    "HMM",
    "HMM_PRESETS",
    "Categorical",
    "Gaussian",
    "OrderPath",
    "Poisson",
    "align",
    "bootstrap",
    "check_fit",
    "fit_hmm",
    "fit_orders",
    "forecast",
    "identifiability",
    "identifiability_notes",
    "mixture_log_probability",
    "parameter_table",
    "pseudo_residuals",
    "regret_bound",
    "stay_lengths",
    "suggest_family",
]
