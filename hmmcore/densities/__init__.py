"""Hidden Markov models whose emission densities have no parametric family."""

from hmmcore.densities.emissions import Nonparametric
from hmmcore.densities.fitting import fit_densities
from hmmcore.densities.identifiability import check_identifiability
from hmmcore.densities.path import DensityPath

__all__ = ["DensityPath", "Nonparametric", "check_identifiability", "fit_densities"]
