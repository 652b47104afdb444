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
        "A fair coin is Hoeffding's best case. Even there, at n = 100, its intervals are about 40% wider than the"
        " CLT's.",
        {"ci_at_p": 0.5, "ci_n": 100},
    ),
}
BIAS_VARIANCE = {
    "minimal_penalty": Prompt(
        "Drag the constant down from 2 to 0.7. Just under 1 the dimension leaps, and the risk is then more than three"
        " times the oracle's. Twice the constant at the leap selects the same model as AIC.",
        {"bv_c": 0.7},
    ),
    "noise": Prompt(
        "Raise σ from 0.3 to 1. The bias stays put and the variance grows, so the oracle retreats to a smaller model.",
        {"bv_lesson": "One dimension at a time", "bv_sigma": 1},
    ),
    "basis": Prompt(
        "Fit steps with piecewise-constant functions. The bias vanishes at D = 5, and is back at D = 6: these models"
        " are not nested.",
        {"bv_lesson": "One dimension at a time", "bv_f": "steps", "bv_basis": "Piecewise constant", "bv_d": 5},
    ),
    "subsets": Prompt(
        "Search all subsets when f is flat. AIC keeps over 20 of the 200 coefficients, all noise. The logarithmic"
        " penalty keeps just one, the least it can.",
        {"bv_lesson": "Too many models", "bv_f": "flat"},
    ),
}
CODE_LENGTHS = {
    "fair_coin": Prompt(
        "Drag p to 0.5. Every block is then as likely as any other, and no code gets under one bit a symbol.",
        {"cl_switch": 0.5},
    ),
    "tenfold": Prompt(
        "Drag n from 100 to 1,000. Ten times the data raise the minimax redundancy by only 1.5 bits.",
        {"cl_lesson": "Universal codes", "cl_n": 1000},
    ),
    "shuffled": Prompt(
        "MDL finds order 2 in the genome of phage lambda. Shuffle the bases, and it finds order 0.",
        {"cl_lesson": "The order of DNA", "cl_genome": "Phage lambda, shuffled"},
    ),
    "outlier": Prompt(
        "End the counts with 200. The regret more than triples, and stays under its bound, which grows with the"
        " largest value.",
        {"cl_lesson": "Hidden states", "cl_poisson": "1, 3, 2, 9, 12, 8, 11, 2, 0, 200"},
    ),
    "random_letters": Prompt(
        "The rhyme costs under 2 bits a character. Random letters cost no less than log₂ 26 = 4.7, at any depth.",
        {"cl_lesson": "Your own text", "cl_text": "Random letters"},
    ),
}
CALIBRATE = {
    "consistency": Prompt(
        "The truth is a cubic. AIC finds its degree about 7 times in 10, however large n is. At n = 3,200, BIC nearly"
        " always does.",
        {"study_at": 3200},
    ),
    "efficiency": Prompt(
        "Now take a bump, which no polynomial matches exactly. The ranking turns over: AIC has less risk than BIC at"
        " every n.",
        {"study_f": "bump"},
    ),
    "many_trees": Prompt(
        "There are too many context trees for AIC. With 64 times the data its risk is not even halved, while BIC's"
        " falls a hundredfold.",
        {"study_method": "Context trees"},
    ),
    "wrong_shape": Prompt(
        "Fit Gaussian states to two skewed ones. More data make the count worse: at n = 800, BIC nearly always adds"
        " states.",
        {"study_method": "Number of states", "study_states": "Skewed emissions", "study_at": 800},
    ),
    "table": Prompt(
        "Calibrate a bare table. In the example, the jump, the threshold and the slope all recover σ² to within 20%.",
        {"study_on": "My table"},
    ),
}
