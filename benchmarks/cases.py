"""What a benchmark is. Each area's module yields these from `cases()`, and `run.py` measures them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Case:
    """One job, timed at a tenth of `usual`, at `usual` and at ten times `usual`."""

    name: str
    usual: int
    make: Callable[[int], Any]
    """Builds the input of a size, outside the clock."""
    ours: Callable[[Any], object]
    peer_name: str = ""
    peer: Callable[[Any], object] | None = None
    """The same job by the fastest other tool, on the same input. It is timed at the usual size only."""
