"""Penalised model selection for hidden Markov models, context trees and regression."""

from hmmcore.data import *  # noqa: F403
from hmmcore.densities import *  # noqa: F403
from hmmcore.errors import DataError as DataError
from hmmcore.export import *  # noqa: F403
from hmmcore.hmm import *  # noqa: F403
from hmmcore.lessons import *  # noqa: F403
from hmmcore.saving import load_model as load_model
from hmmcore.selection import *  # noqa: F403
from hmmcore.trees import *  # noqa: F403
from hmmcore.version import __version__ as __version__
