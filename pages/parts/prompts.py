"""The "Try this" prompts. Each has a test, under its name here, of the outcome that it promises."""

from typing import NamedTuple


class Prompt(NamedTuple):
    sentence: str
    settings: dict[str, object]


CONFIDENCE = {
    "rare_ones": Prompt(
        "Take n = 30 and p = 0.02. The CLT promises 95% and catches p less than half the time. Hoeffding never dips"
        " under 95%.",
        {"ci_lesson": "A skewed law", "ci_p": 0.02},
    ),
    "recovery": Prompt(
        "Keep p = 0.02 and drag n up to 500. The CLT recovers to over 90%, and still falls short of its promise.",
        {"ci_at_p": 0.02, "ci_n": 500},
    ),
    "price": Prompt(
        "A fair coin is Hoeffding's best case. Even there, at n = 100, its intervals are about 40% wider than the CLT's.",
        {"ci_at_p": 0.5, "ci_n": 100},
    ),
}
BIAS_VARIANCE = {
    "minimal_penalty": Prompt(
        "Drag the constant down from 2 to 0.7. Around 1 the dimension leaps to nearly the largest on offer, and the risk"
        " is more than four times the oracle's. Twice the constant at the leap is close to AIC.",
        {"bv_c": 0.7},
    ),
    "noise": Prompt(
        "Raise σ from 0.3 to 1. The bias stays put and the variance grows, so the oracle retreats to a smaller model.",
        {"bv_lesson": "One dimension at a time", "bv_sigma": 1},
    ),
    "basis": Prompt(
        "Fit steps with piecewise-constant functions. The bias vanishes at D = 5, and is back at D = 6: these models are"
        " not nested.",
        {"bv_lesson": "One dimension at a time", "bv_f": "steps", "bv_basis": "Piecewise constant", "bv_d": 5},
    ),
    "subsets": Prompt(
        "Search all subsets when f is flat. AIC keeps about one coefficient in six, all of them noise. The logarithmic"
        " penalty keeps just one, the least it can.",
        {"bv_lesson": "Too many models", "bv_f": "flat"},
    ),
}
