"""Criterion tables that other software made."""

import numpy as np
import pandas as pd

from hmmcore.errors import DataError

OTHER_NAMES = {"model": "label", "name": "label", "pen": "shape", "penalty": "shape", "complexity": "dimension"}
CAPUSHE_ORDER = ["label", "shape", "dimension", "contrast"]


def criterion_table(frame: pd.DataFrame) -> pd.DataFrame:
    """Check a table of models, and give its columns this package's names.

    Either of shape and dimension stands for the other. Four columns with unknown names are in capushe's order.
    """
    names = [str(name).strip().lower() for name in frame.columns]
    names = [name if OTHER_NAMES.get(name) in names else OTHER_NAMES.get(name, name) for name in names]
    if len(names) == 4 and all(name == due or name not in CAPUSHE_ORDER for name, due in zip(names, CAPUSHE_ORDER)):
        names = CAPUSHE_ORDER
    table = frame.set_axis(names, axis=1).reset_index(drop=True)
    if "contrast" not in names or not {"shape", "dimension"} & set(names) or len(set(names)) < len(names):
        found = ", ".join(map(str, frame.columns))
        raise DataError(f"The table needs one column each of label, shape, dimension and contrast. It has: {found}.")
    if table.empty:
        raise DataError("The table has no rows.")
    eligible = (
        table["eligible"].astype(str).str.lower().isin(["true", "1", "1.0", "yes"]) if "eligible" in table else True
    )
    table = table.assign(eligible=eligible)
    for name in {"shape", "dimension", "contrast"} & set(names):
        numbers = pd.to_numeric(table[name], errors="coerce").astype(float)
        unusable = ~np.isfinite(numbers) & (table["eligible"] | (name != "contrast"))
        if unusable.any():
            row = int(np.argmax(unusable))
            raise DataError(f"The {name} in row {row + 1} is {str(table[name][row])!r}, which is not a finite number.")
        table[name] = numbers
    table["shape"] = table.get("shape", table.get("dimension"))
    table["dimension"] = table.get("dimension", table["shape"])
    table["label"] = table.get("label", table["dimension"].map("dimension {:g}".format)).astype(str)
    if (table["shape"] < 0).any():
        raise DataError(f"The shape in row {int(np.argmax(table['shape'] < 0)) + 1} is negative.")
    first = ["label", "dimension", "contrast", "shape", "eligible"]
    return table[first + [name for name in table if name not in first]]
