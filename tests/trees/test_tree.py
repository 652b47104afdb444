import json

import numpy as np
import pytest

import hmmcore as hc
from hmmcore.trees.notation import toggled
from tests.oracles import trees as oracle

SLIDES = hc.ContextTree({"0": [0.75, 0.25], "01": [0.5, 0.5], "11": [1 / 3, 2 / 3]}, "01")
FAIR = [0.5, 0.5]


def test_the_probability_on_the_slides():
    assert 2 ** -SLIDES.symbol_bits("011001")[2:].sum() == pytest.approx(1 / 32)


@pytest.mark.parametrize(
    ("laws", "message"),
    [
        ({"0": FAIR, "01": FAIR}, "'11' is missing"),
        ({"00": FAIR, "1": FAIR, "10": FAIR, "100": FAIR}, "'00' and '100' overlap"),
        ({"0": FAIR, ("0",): FAIR, "1": FAIR}, "listed twice"),
        ({"0": FAIR, "2": FAIR}, "not in the alphabet"),
        ({"0": FAIR, "1": [0.5, 0.4]}, r"after '1' sums to 0\.9"),
        ({"": [1.5, -0.5]}, "negative"),
        ({"": [1]}, "must be 2 numbers"),
        ({}, "needs a dictionary"),
    ],
)
def test_a_faulty_dictionary_is_named(laws, message):
    with pytest.raises(hc.DataError, match=message):
        hc.ContextTree(laws, "01")


@pytest.mark.parametrize("name", hc.TREE_PRESETS)
def test_entropy_rate_and_the_full_chain(name):
    tree = hc.TREE_PRESETS[name]
    depth, chain = max(tree.depth, 1), tree.to_markov_chain()
    assert tree.entropy_rate == pytest.approx(oracle.cross_entropy(tree.predict, tree.predict, tree.alphabet, depth))
    assert chain.laws == pytest.approx(np.array([tree.predict(past) for past in chain.pasts]))
    assert len(set(chain.pasts)) == len(tree.alphabet) ** tree.depth


def test_the_square_matrix_has_the_stationary_law():
    chain = SLIDES.to_markov_chain()
    law = np.array([oracle.stationary_pasts(SLIDES.predict, "01", 2)[past] for past in chain.pasts])
    assert law @ chain.transition == pytest.approx(law)


def test_entropy_of_periodic_and_slowly_mixing_sources():
    assert hc.ContextTree({"0": [0, 1], "1": [1, 0]}, "01").entropy_rate == 0
    slow = hc.ContextTree({"0": [1 - 1e-6, 1e-6], "1": [3e-6, 1 - 3e-6]}, "01")
    assert slow.predict("") == pytest.approx([0.75, 0.25], rel=1e-5)


def test_a_simulation_follows_its_laws_and_extends():
    tree = hc.TREE_PRESETS["DNA that avoids CG"]
    sample = tree.simulate(300_000, seed=5)
    assert np.array_equal(sample.codes[:270_000], tree.simulate(270_000, seed=5).codes)
    fitted = hc.fit_context_trees(sample, 2).select()
    for context, law in zip(tree.contexts, tree.laws):
        assert fitted.predict(context) == pytest.approx(law, abs=0.03)


def test_scores_skip_gaps_and_restart_after_them():
    bits = SLIDES.symbol_bits(["1", "1", None, "0"])
    assert np.isnan(bits[2])
    assert bits[3] == pytest.approx(-np.log2(SLIDES.predict("")[0]))
    assert SLIDES.log_likelihood([list("11"), list("0")]) == pytest.approx(-np.nansum(bits) * np.log(2))


def test_an_unseen_child_is_charged_and_predicts_as_its_parent():
    tree = hc.fit_context_trees("ab" * 200, 1, alphabet="abc").select()
    assert (tree.n_leaves, tree.dimension) == (3, 6)
    assert np.array_equal(tree.predict("c"), tree.predict(""))


@pytest.mark.parametrize("labels", ["ab", ("wet", "dry"), (10, 20)])
def test_json_reloads_to_the_same_likelihood(labels):
    data = [labels[code] for code in SLIDES.simulate(600).codes]
    for tree in hc.fit_context_trees(data).select(0.1), hc.context_algorithm(data), *hc.bayesian_context_trees(data, 3):
        again = hc.load_model(tree.to_json())
        assert again.log_likelihood(data) == tree.log_likelihood(data)
        assert again.to_frame().equals(tree.to_frame())


@pytest.mark.parametrize("damage", [{"inner": [0, 0]}, {"inner": [5]}, {"inner": [0.5]}, {"laws": []}, {"counts": [1]}])
def test_damaged_json_is_refused(damage):
    with pytest.raises(hc.DataError, match="damaged"):
        hc.load_model(json.dumps(json.loads(SLIDES.to_json()) | damage))


def test_search_lists_the_frequent_contexts_under_an_ending():
    tree = hc.fit_context_trees(SLIDES.simulate(2000)).select(0.1)
    table = tree.to_frame()
    expected = table[table["context"].str.endswith("01")]
    found = tree.search("01", most=5)
    assert found.total == len(expected) > 5
    assert found.table["count"].tolist() == expected["count"].nlargest(5).tolist()
    assert SLIDES.search("1110").table["context"].tolist() == ["0"]


@pytest.mark.parametrize("name", hc.TREE_PRESETS)
def test_notation_reads_back(name):
    tree = hc.TREE_PRESETS[name]
    again = hc.read_tree(hc.write_tree(tree))
    assert again.contexts == tree.contexts
    assert again.laws == pytest.approx(tree.laws, abs=1e-6)


def test_notation_takes_words_fractions_and_rounding():
    tree = hc.read_tree("next: dry wet\n\ndry: 2/3, 1/3\ndry wet: 0,5 0,5\nwet  wet: 0.333 0.666")
    assert tree.predict(["wet", "wet"]) == pytest.approx([1 / 3, 2 / 3])
    assert tree.predict(["dry", "wet"]) == pytest.approx(FAIR)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "first line"),
        ("next: 0 1", "a line for each context"),
        ("next: 0 1\n0 0.5 0.5", "Line 2 needs a colon"),
        ("next: 0 1\n: half 1/0", "Line 2 holds 'half'"),
        ("next: 0 1\n0: 1 0\n0: 1 0", "listed twice"),
        ("next: 0 1\n: nan 1", "missing"),
        ("next: 0\n: 1", "two symbols"),
    ],
)
def test_faulty_notation_is_named(text, message):
    with pytest.raises(hc.DataError, match=message):
        hc.read_tree(text)


def test_splitting_keeps_the_source_and_merging_undoes_it():
    split = hc.read_tree(toggled(SLIDES, ("0",)))
    assert (split.n_leaves, split.entropy_rate) == (4, pytest.approx(SLIDES.entropy_rate, abs=1e-6))
    assert toggled(split, ("0",)) == hc.write_tree(SLIDES)
    assert hc.read_tree(toggled(split, ())).contexts == [()]


def test_levels_are_equally_frequent_and_keep_gaps():
    symbols = hc.cut_into_levels([[5, 1, np.nan, 3], [2, 6, 4]], 3)
    assert [list(sequence) for sequence in symbols.sequences] == [[3, 1, None, 2], [1, 3, 2]]
    assert "1 up to 2, 2 up to 4" in symbols.notes[0]


def test_a_frequent_value_takes_one_level():
    rain = hc.load_example("seattle_rain")
    symbols = hc.cut_into_levels(rain, 4)
    assert np.array_equal(symbols.codes == 0, rain.values == 0)
    assert np.bincount(symbols.codes)[1:].min() > 180
    assert hc.cut_into_levels([0, 1, 1, 0], 5).alphabet == (1, 2)
    with pytest.raises(hc.DataError, match="two different values"):
        hc.cut_into_levels([1, 1, 1])
