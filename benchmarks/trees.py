"""Context trees, their rivals and the CTW code."""

from functools import partial

import numpy as np

import hmmcore as hc
from benchmarks.cases import Case

DNA = hc.TREE_PRESETS["DNA that avoids CG"]
MILLION = 1_000_000


def dna(n):
    return DNA.simulate(n, seed=11).codes


def long_runs(n):
    return (np.arange(n) % (n // 3) == 0).astype(int)


def english(n):
    """Text of any length, from a tree fitted to the bundled book."""
    tree = hc.fit_context_trees(hc.load_example("alice"), lowest_constant=0.01).select(0.01)
    return "".join(tree.simulate(n).values)


def dna_path(n):
    return hc.fit_context_trees(DNA.simulate(n, seed=11))


def comb(leaves):
    contexts = [*("1" + "0" * wait for wait in range(leaves - 1)), "0" * (leaves - 1)]
    return "next: 0 1\n" + "\n".join(f"{context}: 0.9 0.1" for context in contexts)


def overfitted(n):
    return dna_path(n).select(0.05)


def every_tree(symbols, depth=None):
    return hc.fit_context_trees(symbols, depth).select()


def vlmc_tree(symbols, depth, method):
    import vlmc

    peer = vlmc.VLMC(4, max_depth=depth, method=method)
    peer.fit([symbols.tolist()])
    return peer.get_contexts()


def cases():
    for depth in 10, 30:
        ours, peer = partial(every_tree, depth=depth), partial(vlmc_tree, depth=depth, method="bic")
        yield Case(f"fit_context_trees, depth {depth}", MILLION, dna, ours, "vlmc, one tree", peer)
    yield Case("fit_context_trees, no limit", MILLION, dna, every_tree)
    yield Case("fit_context_trees, long runs", MILLION, long_runs, every_tree)
    yield Case("fit_context_trees, English", 200_000, english, every_tree)
    yield Case("TreePath.risks", 100_000, dna_path, lambda path: path.risks(DNA))
    yield Case("TreePath.held_out", 100_000, dna_path, lambda path: path.held_out())
    yield Case("rival_codes", 100_000, dna_path, hc.rival_codes)
    yield Case("fit_markov_chains", MILLION, dna, hc.fit_markov_chains)
    yield Case("context_algorithm", 100_000, dna, hc.context_algorithm)
    yield Case("ctw_code_length, depth 10", MILLION, dna, partial(hc.ctw_code_length, max_depth=10))
    ours, peer = partial(hc.bayesian_context_trees, max_depth=10, top=5), partial(vlmc_tree, depth=10, method="bct")
    yield Case("bayesian_context_trees, top 5", MILLION, dna, ours, "vlmc, top 1", peer)
    yield Case("ContextTree.simulate", MILLION, int, DNA.simulate)
    yield Case("ContextTree.log_likelihood", MILLION, DNA.simulate, DNA.log_likelihood)
    yield Case("ContextTree.search", 100_000, overfitted, lambda tree: tree.search("A"))
    yield Case("ContextTree.to_frame", 100_000, overfitted, hc.ContextTree.to_frame)
    yield Case("ContextTree to JSON and back", 10_000, overfitted, lambda tree: hc.load_model(tree.to_json()))
    yield Case("read_tree and write_tree", 50, comb, lambda text: hc.write_tree(hc.read_tree(text)))
    yield Case("ContextTree.entropy_rate", 50, comb, lambda text: hc.read_tree(text).entropy_rate)
    yield Case("cut_into_levels", 100_000, np.random.default_rng(0).standard_normal, hc.cut_into_levels)
    yield Case("compress", 100_000, english, hc.compress)
    yield Case("decompress", 100_000, lambda n: hc.compress(english(n)), hc.decompress)
    yield Case("ctw_symbol_bits", 100_000, english, hc.ctw_symbol_bits)
