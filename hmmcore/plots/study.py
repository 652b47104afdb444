"""Charts of a Monte Carlo study, from the tables of `Study.summary` and `Study.rules`, and of a slope."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hmmcore.arrays import Floats
from hmmcore.plots.bundles import fixed_margins
from hmmcore.plots.figures import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PINK,
    PURPLE,
    RED,
    SKY,
    Figure,
    Trace,
    axis,
    band,
    dots,
    figure,
    line,
    plain,
    translucent,
)  # fmt: skip
from hmmcore.plots.selection import drawn_rows
from hmmcore.selection import SelectionPath
from hmmcore.selection.study import SLOPE_HEURISTIC, Study

RULE_STYLES = {
    "AIC": (ORANGE, "square"),
    "BIC": (PURPLE, "diamond"),
    "MDL": (PURPLE, "diamond"),
    SLOPE_HEURISTIC: (PINK, "circle"),
}
WORST_SHOWN = 30


def ratio_figure(summary: pd.DataFrame, rules: pd.DataFrame) -> Figure:
    """At one n: the risk over the oracle's against the constant, with its spread between samples."""
    constants, top = summary["constant"], np.clip(1.15 * summary["ratio_90"].max(), 2, WORST_SHOWN)
    top = max(top, 3 * np.nan_to_num(summary["ratio"].min(), posinf=1))
    low, high = (summary[name].clip(upper=10 * top) for name in ("ratio_10", "ratio_90"))
    traces = [band(constants, low, high, "80% of samples", BLUE), line(constants, summary["ratio"], "mean", BLUE)]
    for name, colour, symbol, rows in _by_rule(rules):
        traces.append(dots(rows["constant"], rows["ratio"], name, colour, size=12, symbol=symbol))
    return figure(traces, _constant_axis(summary), axis("risk ÷ oracle risk", [0.85, top], log=True))


def chances_figure(summary: pd.DataFrame) -> Figure:
    """At one n: how often each constant selects too simple a model, the right one, or too complex a one."""
    styles = {"over": (ORANGE, "dot", 2.5), "right": (GREEN, "solid", 3.5), "under": (SKY, "dash", 2.5)}
    names = {"over": "too complex", "right": "right", "under": "too simple"}
    traces = [
        line(summary["constant"], summary[column], names[column], colour, dash=dash, width=width)
        for column, (colour, dash, width) in styles.items()
    ]
    return figure(traces, _constant_axis(summary), _share_axis("share of samples"))


def heuristic_figure(study: Study, summary: pd.DataFrame) -> Figure:
    """The constant that the slope heuristic finds on each sample, and the risk ratio that it then gets."""
    group, traces = study.of_size(summary["n"].iloc[0])[:300], []
    found = np.array([each.rules[SLOPE_HEURISTIC] for each in group])
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = np.array([each.at(constant)[0] / each.oracle_risk for each, constant in zip(group, found)])
    sure, ratios = np.array([each.reliable for each in group]), np.fmax(np.minimum(ratios, WORST_SHOWN), 1)
    found = found.clip(*summary["constant"].iloc[[0, -1]])
    for name, colour, symbol, members in ("clear jump", PINK, "circle", sure), ("unsure", GREY, "x", ~sure):
        if members.any():
            traces.append(dots(found[members], ratios[members], name, translucent(colour, 0.7), symbol=symbol))
    y = axis("risk ÷ oracle risk", [0.9, max(2, 1.2 * ratios.max())], log=True)
    return figure(traces, _constant_axis(summary), y)


def consistency_figures(rules: pd.DataFrame) -> Callable[[Floats], Figure]:
    """The chance of the right model against n, for each rule and for one constant whose chances are given."""
    return _against_size(rules, "right", _share_axis("right model"), [])


def convergence_figures(rules: pd.DataFrame) -> Callable[[Floats], Figure]:
    """The mean risk against n, for the oracle, each rule, and one constant whose risks are given."""
    oracle = rules.groupby("n")["oracle_risk"].first()
    risks = np.append(oracle, rules["risk"][rules["rule"].isin(RULE_STYLES)])
    known = risks[np.isfinite(risks) & (risks > 0)]
    y = axis("mean risk", [known.min() / 1.5, 3 * known.max()] if len(known) else None, log=True)
    return _against_size(rules, "risk", y, [_joined(oracle.index, oracle, "oracle", GREY, dash="dash")])


def slope_figure(path: SelectionPath[Any]) -> Figure:
    """−contrast against shape, with the fitted slope, and a line of slope constant/2 to match to it by eye."""
    table = path.table.iloc[drawn_rows(path, "shape")]
    shape, gain = table["shape"].to_numpy(), (table["contrast"].min() - table["contrast"]).to_numpy()
    slope, large = path.calibrate("slope").minimal_constant, shape >= np.median(shape)
    centre = shape[large].mean()
    level, ends = np.median(gain[large] - slope * (shape[large] - centre)), shape[[0, -1]]
    meta = {"intercept": [float(level)] * 2, "slope": ((ends - centre) / 2).tolist()}
    traces = [
        dots(shape, gain, "models", BLUE, size=6, text=[plain(label) for label in table["label"]]),
        line(ends, level + slope * (ends - centre), "robust slope", GREEN, dash="dash"),
        line(ends, level + path.default_constant * (ends - centre) / 2, "slope c/2", RED, meta=meta),
    ]
    depth = 1.6 * slope * np.ptp(shape) or 1.0
    return figure(traces, "shape", axis("lowest contrast − contrast", [-depth, 0.15 * depth]))


def _against_size(
    rules: pd.DataFrame, column: str, y: dict[str, Any], extra: list[Trace]
) -> Callable[[Floats], Figure]:
    sizes = rules["n"].unique()
    x = axis("sample size n", [sizes[0] / 1.3, sizes[-1] * 1.3], log=True, tickvals=sizes.tolist(), tickformat=",d")
    fixed = [_joined(rows["n"], rows[column], name.split()[0], colour) for name, colour, _, rows in _by_rule(rules)]
    dial = lambda values: _joined(sizes, values, "dial", translucent(RED, 0.45), 9)
    return lambda values: figure([dial(values), *extra, *fixed], **fixed_margins(x, y))


def _joined(x: ArrayLike, y: ArrayLike, name: str, colour: str, width: float = 2, **more: Any) -> Trace:
    return line(x, y, name, colour, width=width, mode="lines" if np.size(x) > 1 else "markers", **more)


def _by_rule(rules: pd.DataFrame) -> list[tuple[str, str, str, pd.DataFrame]]:
    present = set(rules["rule"])
    return [(name, *style, rules[rules["rule"] == name]) for name, style in RULE_STYLES.items() if name in present]


def _constant_axis(summary: pd.DataFrame) -> dict[str, Any]:
    return axis("penalty constant", summary["constant"].iloc[[0, -1]], log=True)


def _share_axis(title: str) -> dict[str, Any]:
    return axis(title, [-0.03, 1.03], tickformat=".0%")
