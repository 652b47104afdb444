"""Context trees by brute force. A context is a tuple, oldest symbol first, and None is a missing symbol."""

import itertools
import math
from collections import Counter, defaultdict

import numpy as np


def all_trees(alphabet, depth, suffix=()):
    """Every complete suffix dictionary up to a depth, as a list of contexts."""
    yield [suffix]
    if depth:
        below = [list(all_trees(alphabet, depth - 1, (symbol, *suffix))) for symbol in alphabet]
        for subtrees in itertools.product(*below):
            yield [context for subtree in subtrees for context in subtree]


def events(sequences, depth):
    """(past, symbol) for each scored symbol. A past stops at a gap, and with a limit it must be that long."""
    found = []
    for sequence in sequences:
        past = ()
        for symbol in sequence:
            if symbol is not None and len(past) >= (depth or 0):
                found.append((past, symbol))
            past = () if symbol is None else (*past, symbol)
    return found


def ends_with(past, context):
    return len(past) >= len(context) and past[len(past) - len(context) :] == context


def counts(scored, context):
    return Counter(symbol for past, symbol in scored if ends_with(past, context))


def likelihood_cost(tally):
    return sum(count * math.log(tally.total() / count) for count in tally.values())


def stranded_cost(scored, context):
    """Symbols whose whole past is this inner node are coded with its pooled law."""
    tally = counts(scored, context)
    return sum(math.log(tally.total() / tally[symbol]) for past, symbol in scored if past == context)


def inner_nodes(tree):
    return {context[start:] for context in tree for start in range(1, len(context) + 1)}


def contrast(scored, tree):
    leaves = sum(likelihood_cost(counts(scored, context)) for context in tree)
    return leaves + sum(stranded_cost(scored, node) for node in inner_nodes(tree))


def best_criterion(scored, alphabet, leaf_price, depth, context=()):
    """The least contrast + price × leaves, by the plain recursion."""
    scored = [event for event in scored if ends_with(event[0], context)]
    as_leaf = likelihood_cost(counts(scored, context)) + leaf_price
    if len(scored) < 2 or len(context) == depth:
        return as_leaf
    children = sum(best_criterion(scored, alphabet, leaf_price, depth, (symbol, *context)) for symbol in alphabet)
    return min(as_leaf, children + stranded_cost(scored, context))


def kt_probability(tally, m):
    probability, seen = 1.0, Counter()
    for symbol in tally.elements():
        probability *= (seen[symbol] + 0.5) / (seen.total() + m / 2)
        seen[symbol] += 1
    return probability


def joint_probability(scored, tree, m, depth, beta):
    """Prior times marginal likelihood."""
    prior = (1 - beta) ** len(inner_nodes(tree)) * beta ** sum(len(context) < depth for context in tree)
    return prior * math.prod(kt_probability(counts(scored, context), m) for context in tree)


def unlimited_weighting(scored, alphabet, beta, context=()):
    scored, m = [event for event in scored if ends_with(event[0], context)], len(alphabet)
    if not scored:
        return 1.0
    children = math.prod(unlimited_weighting(scored, alphabet, beta, (symbol, *context)) for symbol in alphabet)
    stranded = sum(past == context for past, _ in scored)
    return beta * kt_probability(counts(scored, context), m) + (1 - beta) * children / m**stranded


def context_algorithm(scored, alphabet, cutoff, depth):
    """The nodes that are kept and lack a child, pruning one leaf at a time."""
    tallies = defaultdict(Counter)
    for past, symbol in scored:
        for length in range(min(len(past), len(past) if depth is None else depth) + 1):
            tallies[past[len(past) - length :]][symbol] += 1
    kept = {node for node, tally in tallies.items() if tally.total() >= 2}
    for node in sorted(kept - {()}, key=len, reverse=True):
        own, above = tallies[node], tallies[node[1:]]
        gain = sum(n * math.log(n / own.total() / (above[symbol] / above.total())) for symbol, n in own.items())
        if gain <= cutoff and not any((symbol, *node) in kept for symbol in alphabet):
            kept.remove(node)
    return {node for node in kept if not all((symbol, *node) in kept for symbol in alphabet)}


def stationary_pasts(predict, alphabet, depth):
    """The stationary probability of each past of some length, from the dense transition matrix."""
    pasts = list(itertools.product(alphabet, repeat=depth))
    matrix = np.zeros((len(pasts), len(pasts)))
    for row, past in enumerate(pasts):
        for symbol, chance in zip(alphabet, predict(past)):
            matrix[row, pasts.index((*past, symbol)[1:])] += chance
    return dict(zip(pasts, np.linalg.matrix_power(matrix, 4096)[0]))


def cross_entropy(true_predict, other_predict, alphabet, depth):
    law = stationary_pasts(true_predict, alphabet, depth)
    return -sum(mass * true_predict(past) @ np.log2(other_predict(past)) for past, mass in law.items())


def random_sequences(seed, alphabet, longest):
    """A few short sequences with repeats, runs and gaps, which hold the whole alphabet."""
    rng, sequences = np.random.default_rng(seed), []
    for _ in range(rng.integers(1, 4)):
        sequence, lag, loyalty = [], rng.integers(1, 4), rng.uniform(0.3, 1)
        for step in range(rng.integers(longest // 3, longest)):
            copies = step >= lag and sequence[-lag] is not None and rng.random() < loyalty
            fresh = None if rng.random() < 0.05 else alphabet[rng.integers(len(alphabet))]
            sequence.append(sequence[-lag] if copies else fresh)
        sequences.append(sequence)
    sequences[0] += list(alphabet) * 3
    return sequences
