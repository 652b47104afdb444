import numpy as np
import pandas as pd
import pytest
import vlmc

import hmmcore as hc
from tests.oracles import trees as oracle

CONSTANTS = 0.05, 0.11, 0.3, 1.0, 2.7
SLIDES = hc.TREE_PRESETS["Slides: 0, 01, 11"]


def spelled(tree):
    return {"".join(map(str, context)) for context in tree.contexts}


def least(path, constant):
    return path.criterion(constant)["criterion"].iloc[path.row(constant)]


@pytest.mark.parametrize(("alphabet", "depth"), [("ab", 3), ("abc", 2), ("abcd", 2), ("ab", 0)])
@pytest.mark.parametrize("seed", range(6))
def test_the_path_holds_the_best_of_all_trees(alphabet, depth, seed):
    sequences = oracle.random_sequences(seed, alphabet, 50)
    path, scored = hc.fit_context_trees(sequences, depth), oracle.events(sequences, depth)
    trees = [(oracle.contrast(scored, tree), len(tree)) for tree in oracle.all_trees(alphabet, depth)]
    price = (len(alphabet) - 1) / 2 * np.log(len(scored))
    for constant in *CONSTANTS, *path.breakpoints:
        best = min(contrast + constant * price * leaves for contrast, leaves in trees)
        chosen = path.select(constant).contexts
        assert least(path, constant) == pytest.approx(best)
        assert oracle.contrast(scored, chosen) + constant * price * len(chosen) == pytest.approx(best)


@pytest.mark.parametrize("alphabet", ["ab", "abc", "abcde"])
@pytest.mark.parametrize("seed", range(10))
def test_with_no_limit_it_equals_the_plain_recursion(alphabet, seed):
    sequences = oracle.random_sequences(seed, alphabet, 90)
    path, scored = hc.fit_context_trees(sequences, lowest_constant=0.002), oracle.events(sequences, None)
    price = (len(alphabet) - 1) / 2 * np.log(len(scored))
    for constant in 0.002, *CONSTANTS:
        best = oracle.best_criterion(scored, alphabet, constant * price, None)
        assert least(path, constant) == pytest.approx(best)
    assert oracle.contrast(scored, path.select(0.002).contexts) == pytest.approx(
        path.table["contrast"].iloc[-1], abs=1e-9
    )


@pytest.mark.parametrize("depth", [None, 70])
def test_pasts_longer_than_a_machine_word(depth):
    gaps = np.random.default_rng(1).choice([60, 63], 9)
    text = "".join("0" * gap + "1" for gap in gaps)
    path, scored = hc.fit_context_trees(text, depth), oracle.events([text], depth)
    assert path.select(0.05).depth >= 60
    for constant in 0.05, 0.1:
        price = constant / 2 * np.log(len(scored))
        assert least(path, constant) == pytest.approx(oracle.best_criterion(scored, "01", price, depth))


@pytest.mark.parametrize("preset", ["Uneven memory", "DNA that avoids CG", "Independent letters"])
def test_every_constant_gives_the_tree_of_vlmc(preset):
    truth = hc.TREE_PRESETS[preset]
    codes = truth.simulate(4000, seed=3).codes
    path = hc.fit_context_trees(codes, 5)
    for constant in np.geomspace(0.06, 20, 12):
        peer = vlmc.VLMC(len(truth.alphabet), max_depth=5, method="bic", penalty=constant)
        peer.fit([codes.tolist()])
        assert set(path.select(constant).contexts) == set(map(tuple, peer.get_contexts()))


def test_the_numbers_that_other_tools_print():
    """From vlmc and R's BCT, whose BIC is twice this criterion."""
    path = hc.fit_context_trees("001" * 10 + "0001" * 3 + "001" * 6, 3)
    table = path.select().to_frame().set_index("context")
    assert table["count"].to_dict() == {"1": 18, "00": 21, "10": 18}
    assert path.table["contrast"].iloc[path.row()] == pytest.approx(8.61244268406)
    assert 2 * least(path, 1) == pytest.approx(29.3540391716)


def test_trees_are_nested_and_change_exactly_at_the_breakpoints():
    path = hc.fit_context_trees(SLIDES.simulate(300))
    for breakpoint in path.breakpoints:
        larger, smaller = path.select(breakpoint * (1 - 1e-7)), path.select(breakpoint)
        assert oracle.inner_nodes(smaller.contexts) < oracle.inner_nodes(larger.contexts)
    general = hc.SelectionPath(path.table, lowest_constant=path.lowest_constant)
    assert general.breakpoints == pytest.approx(path.breakpoints)


@pytest.mark.parametrize("name", hc.TREE_PRESETS)
def test_bic_recovers_every_preset(name):
    truth = hc.TREE_PRESETS[name]
    path = hc.fit_context_trees(truth.simulate(300_000, seed=2), lowest_constant=0.5)
    assert set(path.select().contexts) == set(truth.contexts)
    assert path.verdicts(truth)[path.row()] == 0


def test_verdicts_compare_inner_nodes():
    truth = hc.TREE_PRESETS["Uneven memory"]
    path, true = hc.fit_context_trees(truth.simulate(500), 6), oracle.inner_nodes(truth.contexts)
    found = [oracle.inner_nodes(path.model(row).contexts) for row in range(len(path.table))]
    assert path.verdicts(truth).tolist() == [int(inner > true) if inner >= true else -1 for inner in found]


@pytest.mark.parametrize("fit", [hc.fit_context_trees, hc.fit_markov_chains])
@pytest.mark.parametrize("alphabet", ["01", "10"])
def test_risks_equal_the_divergence_over_all_pasts(fit, alphabet):
    truth = hc.TREE_PRESETS["Uneven memory"]
    path = fit(truth.simulate(400), 5, alphabet=alphabet)
    order = [alphabet.index(label) for label in truth.alphabet]
    entropy = oracle.cross_entropy(truth.predict, truth.predict, "01", 5)
    for row, risk in enumerate(path.risks(truth)):
        predict = lambda past, tree=path.model(row): tree.predict(past)[order]  # noqa: B008
        assert risk == pytest.approx(oracle.cross_entropy(truth.predict, predict, "01", 5) - entropy)


def test_held_out_scores_come_from_the_other_blocks():
    symbols = list(SLIDES.simulate(502).values)
    expected = np.zeros(3)
    for start in range(2, 502, 100):
        rest = hc.fit_markov_chains(symbols[:start] + [None] * 100 + symbols[start + 100 :], 2)
        expected += [rest.model(order).symbol_bits(symbols)[start : start + 100].sum() for order in range(3)]
    assert hc.fit_markov_chains(symbols, 2).held_out() == pytest.approx(expected / 500)


def test_held_out_scores_punish_both_extremes():
    truth = hc.TREE_PRESETS["Uneven memory"]
    path = hc.fit_context_trees(truth.simulate(20_000))
    scores = path.held_out()
    assert scores[path.row()] == pytest.approx(truth.entropy_rate, abs=0.02)
    assert min(scores[0], scores[-1]) > scores[path.row()] + 0.05


def test_each_explanation_balances_at_its_constant():
    path = hc.fit_context_trees(hc.TREE_PRESETS["Hidden parity"].simulate(2000))
    root = path.explain(())
    assert (root.splits, root.until) == (7, path.breakpoints[-1])
    assert root.saved_bits == pytest.approx(root.until * root.model_bits)
    assert path.explain((0,) * 40) is None


@pytest.mark.parametrize("depth", [3, None])
def test_chains_are_the_full_trees(depth):
    sequences = oracle.random_sequences(4, "abc", 80)
    chains, scored = hc.fit_markov_chains(sequences, depth), oracle.events(sequences, depth)
    for order in range(4):
        contexts = chains.model(order).contexts
        assert len(contexts) == 3**order
        assert chains.table["contrast"][order] == pytest.approx(oracle.contrast(scored, contexts))


def test_rivals_code_the_same_symbols():
    data = hc.TREE_PRESETS["Full chain of order 3"].simulate(5000)
    path = hc.fit_context_trees(data, 8)
    rivals, (model, fit) = hc.rival_codes(path), path.description_bits()
    assert (rivals.raw, rivals.chain_order, rivals.ctw) == (4992, 3, hc.ctw_code_length(data, 8))
    assert (rivals.chain_model, rivals.chain_data) == pytest.approx((model[path.row()], fit[path.row()]))


def test_a_tree_is_not_read_backwards():
    tree = hc.fit_context_trees("abc" * 100).select()
    assert tree.search("ab").table["in words"].tolist() == ["After b, c comes next (99%)."]
    deeper = hc.fit_context_trees("aab" * 100).select()
    assert spelled(deeper) == {"aa", "ba", "b"}
    assert deeper.search("ba").table["in words"][0].startswith("After b then a, a comes next")


@pytest.mark.parametrize("depth", [0, 10])
def test_every_candidate_is_scored_on_the_same_positions(depth):
    flips = np.random.default_rng(0).integers(0, 2, 30)
    path = hc.fit_context_trees(flips, depth)
    assert {path.model(row).to_frame()["count"].sum() for row in range(len(path.table))} == {30 - depth}
    assert path.select().contexts == [()]
    assert bool(path.notes) == bool(depth)


@pytest.mark.parametrize("labels", [(10, 20), ("dry", "wet"), (-0.5, 1e9), (False, True), ("é", "🙂")])
@pytest.mark.parametrize("container", [list, np.array, pd.Series])
def test_any_labels_give_the_same_path(labels, container):
    codes = SLIDES.simulate(400).codes
    path = hc.fit_context_trees(container([labels[code] for code in codes]))
    assert path.alphabet == labels
    pd.testing.assert_frame_equal(path.table, hc.fit_context_trees(codes).table)


def test_a_symbol_seen_only_later_needs_the_alphabet():
    with pytest.raises(hc.DataError, match="'c' in row 3"):
        hc.fit_context_trees("ab" * 50).select().log_likelihood("abc")
    assert np.isfinite(hc.fit_context_trees("ab" * 50, alphabet="abc").select().log_likelihood("abc"))


def test_nothing_crosses_a_gap_or_the_end_of_a_sequence():
    apart, gapped = hc.fit_context_trees([list("aaabbb")] * 30, 1), hc.fit_context_trees([*"aaabbb", None] * 30, 1)
    assert apart.select().predict("b")[0] == pytest.approx(0.5 / 61)
    pd.testing.assert_frame_equal(apart.table, gapped.table)
    assert "Missing symbols: 30" in gapped.notes[0]


def test_an_alphabet_of_more_than_a_byte():
    words = np.tile(np.random.default_rng(0).permutation(300), 50)
    assert hc.fit_context_trees(words).select(0.05).n_leaves == 300
    assert hc.ctw_code_length(words, None) == pytest.approx(hc.ctw_code_length(299 - words, None))


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ("", {}, "empty"),
        ("aaaa", {}, "only symbol is 'a'"),
        ([None, None], {}, "missing"),
        (np.random.default_rng(0).normal(size=200), {}, "200 of the 200 values are distinct"),
        (np.arange(5000) / 7, {}, "distinct"),
        ("abab", {"max_depth": 4}, "Lower the limit"),
        ("abab", {"max_depth": -1}, "whole number"),
        ("abab", {"lowest_constant": 0}, "lowest_constant"),
    ],
)
def test_unusable_input_gets_a_plain_message(data, options, message):
    with pytest.raises(hc.DataError, match=message):
        hc.fit_context_trees(data, **options)


def test_a_constant_under_the_path_is_refused():
    with pytest.raises(hc.DataError, match=r"from 0\.05 up"):
        hc.fit_context_trees("abab").select(0.01)


def test_progress_rises_to_one_and_can_cancel():
    shares = []
    hc.fit_context_trees("ab" * 500 + "b", progress=shares.append)
    assert shares == sorted(shares)
    assert shares[-1] == 1
    with pytest.raises(ZeroDivisionError):
        hc.fit_context_trees("abab", progress=lambda share: 1 / 0)
