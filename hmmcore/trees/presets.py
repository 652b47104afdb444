"""Sources to simulate from."""

from collections.abc import Sequence

from hmmcore.trees.tree import ContextTree


def _renewal(hazards: Sequence[float]) -> ContextTree:
    """After a 1 and then j zeros, a 1 comes with probability `hazards[j]`; the last serves all longer waits."""
    contexts = [*("1" + "0" * wait for wait in range(len(hazards) - 1)), "0" * (len(hazards) - 1)]
    return ContextTree({context: [1 - hazard, hazard] for context, hazard in zip(contexts, hazards)}, "01")


def _binary(chances: dict[str, float]) -> ContextTree:
    return ContextTree({context: [1 - chance, chance] for context, chance in chances.items()}, "01")


TREE_PRESETS = {
    "Uneven memory": _binary({"00": 0.15, "010": 0.75, "0110": 0.3, "1110": 0.6, "001": 0.8, "101": 0.35, "11": 0.55}),
    "Slides: 0, 01, 11": _binary({"0": 1 / 4, "01": 1 / 2, "11": 2 / 3}),
    "Slides: 00, 10, 1": _binary({"00": 0.2, "10": 0.7, "1": 0.4}),
    "Renewal process": _renewal([0.05, 0.1, 0.2, 0.35, 0.55, 0.75, 0.4, 0.15]),
    "Independent letters": ContextTree({"": [0.5, 0.3, 0.2]}, "abc"),
    "Full chain of order 3": _binary(
        {"000": 0.2, "100": 0.6, "010": 0.8, "110": 0.35, "001": 0.7, "101": 0.3, "011": 0.15, "111": 0.55}
    ),
    "DNA that avoids CG": ContextTree(
        {
            "A": [0.33, 0.17, 0.25, 0.25],
            "C": [0.35, 0.26, 0.05, 0.34],
            "AG": [0.3, 0.2, 0.25, 0.25],
            "CG": [0.1, 0.45, 0.35, 0.1],
            "GG": [0.35, 0.25, 0.25, 0.15],
            "TG": [0.2, 0.15, 0.2, 0.45],
            "T": [0.21, 0.2, 0.25, 0.34],
        },
        "ACGT",
    ),
    "Faint memory": _binary({"0": 0.48, "01": 0.5, "11": 0.54}),
    "Hidden parity": _binary({f"{past:03b}": 0.8 if past.bit_count() % 2 else 0.2 for past in range(8)}),
}
"""By name. BIC misses "Faint memory" in small samples; in "Hidden parity" no split pays until the third."""
