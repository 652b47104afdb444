"""Slow, plain versions of the lessons' computations."""

import itertools
import math
from collections import Counter
from fractions import Fraction

import numpy as np
from scipy import optimize


def design_matrix(x, basis, dimension):
    turns = (x - x.min()) / np.ptp(x)
    if basis == "polynomial":
        return np.vander(2 * turns - 1, dimension)
    if basis == "piecewise":
        piece = np.minimum((turns * dimension).astype(int), dimension - 1)
        return (piece[:, None] == np.arange(dimension)).astype(float)
    distinct = len(set(x))
    angle = 2 * np.pi * turns * (distinct - 1) / distinct
    return np.column_stack([(np.cos if k % 2 or not k else np.sin)((k + 1) // 2 * angle) for k in range(dimension)])


def least_squares(matrix, y):
    return matrix @ np.linalg.lstsq(matrix, y, rcond=None)[0]


def exact_polynomial_residuals(x, y):
    """The residual sum of squares at every dimension, by Gram–Schmidt on whole numbers in exact fractions."""
    dot = lambda u, v: sum(a * b for a, b in zip(u, v))
    done, left, sums = [], dot(y, y), []
    for power in range(len(x)):
        vector = [Fraction(point) ** power for point in x]
        for earlier, length in done:
            overlap = dot(vector, earlier) / length
            vector = [a - overlap * b for a, b in zip(vector, earlier)]
        done.append((vector, dot(vector, vector)))
        left -= dot(vector, y) ** 2 / done[-1][1]
        sums.append(float(left))
    return sums


def kt_bits(symbols, alphabet_size):
    seen, bits = Counter(), 0.0
    for step, symbol in enumerate(symbols):
        bits -= math.log2((seen[symbol] + 0.5) / (step + alphabet_size / 2))
        seen[symbol] += 1
    return bits


def shtarkov_bits(n, alphabet_size):
    strings = itertools.product(range(alphabet_size), repeat=n)
    return math.log2(sum(math.prod((count / n) ** count for count in Counter(each).values()) for each in strings))


def blahut_arimoto_bits(n, points=201, steps=3000):
    """A lower and an upper bound on the capacity of the binomial channel on a grid."""
    chances = np.sin(np.linspace(0, np.pi / 2, points)) ** 2
    channel = np.array([[math.comb(n, h) * p**h * (1 - p) ** (n - h) for h in range(n + 1)] for p in chances])
    prior, logs = np.full(points, 1 / points), np.log2(np.maximum(channel, 1e-300))
    for _ in range(steps):
        divergences = (channel * (logs - np.log2(prior @ channel))).sum(axis=1)
        lower = prior @ divergences
        prior = prior * 2**divergences / (prior @ 2**divergences)
    return lower, divergences.max()


def best_two_poisson_bits(values, starts=12):
    """−log2 of the largest likelihood of two Poisson states. The best first state is certain, so it is state 0."""

    def bits(parameters):
        stay, come_back, *rates = parameters
        moves = [[stay, 1 - stay], [come_back, 1 - come_back]]
        paths = ((0, *rest) for rest in itertools.product(range(2), repeat=len(values) - 1))
        likelihood = sum(
            math.prod(moves[i][j] for i, j in itertools.pairwise(path))
            * math.prod(math.exp(-rates[i]) * rates[i] ** x / math.factorial(x) for i, x in zip(path, values))
            for path in paths
        )
        return -math.log2(likelihood + 1e-300)

    tops = [1, 1, max(values), max(values)]
    guesses = np.random.default_rng(0).random((starts, 4)) * tops
    return min(optimize.minimize(bits, guess, bounds=[(0, top) for top in tops]).fun for guess in guesses)
