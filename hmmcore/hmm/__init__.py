"""Hidden Markov models: inference, maximum likelihood, the number of states, and checks of a fit."""

from hmmcore.hmm.advice import identifiability, identifiability_notes, suggest_family
from hmmcore.hmm.emissions import Categorical, Gaussian, Poisson
from hmmcore.hmm.fitting import fit_hmm
from hmmcore.hmm.mdl import mixture_log_probability, regret_bound
from hmmcore.hmm.model import HMM
from hmmcore.hmm.orders import OrderPath, fit_orders
from hmmcore.hmm.presets import HMM_PRESETS

__all__ = [
    "HMM",
    "HMM_PRESETS",
    "Categorical",
    "Gaussian",
    "OrderPath",
    "Poisson",
    "fit_hmm",
    "fit_orders",
    "identifiability",
    "identifiability_notes",
    "mixture_log_probability",
    "regret_bound",
    "suggest_family",
]
