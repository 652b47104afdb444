"""Choosing among fitted models. Nothing here knows what the models are."""

from hmmcore.selection.calibration import Calibration
from hmmcore.selection.path import SelectionPath

__all__ = ["Calibration", "SelectionPath"]
