"""Shannon's bound on a source that is known: a two-state Markov chain, coded in blocks. All in bits."""

import heapq
from typing import NamedTuple

import numpy as np

from hmmcore.arrays import Floats
from hmmcore.errors import DataError, require_whole
from hmmcore.lessons.universal import binary_entropy

MAX_BLOCK = 16


class BlockCode(NamedTuple):
    """The best prefix code for blocks of n symbols. Position i is the block that spells i in binary."""

    probabilities: Floats
    words: list[str]
    entropy: float
    """H_n = E[−log2 P(block)], which no uniquely decodable code beats on average."""

    @property
    def lengths(self) -> Floats:
        return np.array([len(word) for word in self.words], dtype=float)

    @property
    def mean_length(self) -> float:
        return float(self.probabilities @ self.lengths)


def block_code(switch: float, n: int) -> BlockCode:
    """Huffman's code for a stationary binary chain that changes symbol with probability `switch`.

    H_n = 1 + (n − 1)·h(switch), so the entropy rate is h(switch).
    """
    n = require_whole("n", n, 1, MAX_BLOCK)
    if not 0 < switch < 1:
        raise DataError(f"switch must be strictly between 0 and 1, not {switch}.")
    blocks = np.arange(2**n)
    changes = np.bitwise_count((blocks ^ (blocks >> 1)) % 2 ** (n - 1)).astype(int)
    probabilities = switch**changes * (1 - switch) ** (n - 1 - changes) / 2
    return BlockCode(probabilities, huffman_words(probabilities), float(1 + (n - 1) * binary_entropy(switch)))


def huffman_words(probabilities: Floats) -> list[str]:
    """Merge the two least likely groups, giving each one more leading bit, until one group is left."""
    words = [""] * len(probabilities)
    groups = [(probability, [index]) for index, probability in enumerate(probabilities.tolist())]
    heapq.heapify(groups)
    while len(groups) > 1:
        (rarer, ones), (likelier, zeros) = heapq.heappop(groups), heapq.heappop(groups)
        for bit, members in ("0", zeros), ("1", ones):
            for index in members:
                words[index] = bit + words[index]
        heapq.heappush(groups, (rarer + likelier, zeros + ones))
    return words
