import numpy as np
import pytest

import hmmcore as hc
from hmmcore.lessons.mixtures import mixture_regrets
from tests.oracles import lessons as oracle


@pytest.mark.parametrize("family", ["poisson", "gaussian"])
@pytest.mark.parametrize("k", [1, 2, 3])
def test_the_regret_is_between_zero_and_its_bound(family, k):
    random = np.random.default_rng(k)
    values = random.poisson(random.choice([1, 8, 30], 7)) if family == "poisson" else random.normal(0, 3, 7)
    found = mixture_regrets(values, family, k, tau=10 ** random.uniform(-1, 1))
    assert found.index[-1] == 7
    assert ((found["regret"] >= 0) & (found["regret"] <= found["bound"])).all()


@pytest.mark.parametrize("values", [[0, 7], [1, 9, 2], [3, 0, 12, 9, 1]])
def test_the_best_hmm_matches_direct_maximisation_on_fewer_values_than_parameters(values):
    best = mixture_regrets(values, "poisson", 2, 0.1)["best"].iloc[-1]
    assert best == pytest.approx(oracle.best_two_poisson_bits(values), abs=0.01)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ([1], "2 to 10"),
        (range(11), "2 to 10"),
        ([1, np.nan], "larger"),
        ([1, 2.5], "2.5 is not"),
        ([4, 4], "different"),
    ],
)
def test_bad_series_are_named(values, cause):
    with pytest.raises(hc.DataError, match=cause):
        mixture_regrets(values, "poisson", 2, 0.1)
