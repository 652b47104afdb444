"""Positions in the order of their pasts, read backwards, with the length that neighbours share."""

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros

from hmmcore.arrays import Bools, Ints
from hmmcore.compiled import kernel

LENGTH_BITS = 6


@kernel
def mark_scored(codes: Ints, skip: int, scored: Bools) -> None:
    """Mark the symbols that have at least `skip` others before them with no gap."""
    run = 0
    for t in range(len(codes)):
        run = run + 1 if codes[t] >= 0 else 0
        scored[t] = run > skip


@kernel
def pack_pasts(codes: Ints, scored: Bools, width: int, bits: int, position_bits: int, keys: Ints) -> None:
    """One sortable integer per scored position: its last `width` symbols, how many of them exist, and itself."""
    past = length = filled = 0
    for t in range(len(codes)):
        if scored[t]:
            keys[filled] = (past << LENGTH_BITS | length) << position_bits | t
            filled += 1
        if codes[t] < 0:
            past = length = 0
        elif width:
            past = past >> bits | np.int64(codes[t]) << (width - 1) * bits  # type: ignore[assignment]
            length = min(length + 1, width)


@kernel
def unpack_pasts(keys: Ints, width: int, bits: int, position_bits: int, order: Ints, shared: Ints) -> None:
    whole_symbols = np.empty(65, np.int64)
    for zeros in range(65):
        whole_symbols[zeros] = (zeros - 64 + width * bits) // bits
    previous = 0
    for i in range(len(keys)):
        key = keys[i] >> position_bits
        order[i] = keys[i] & (1 << position_bits) - 1
        agreeing = whole_symbols[leading_zeros((key ^ previous) >> LENGTH_BITS)]  # type: ignore[call-arg]
        shared[i] = min(agreeing, key & (1 << LENGTH_BITS) - 1, previous & (1 << LENGTH_BITS) - 1)
        previous = key


@kernel
def read_suffix_array(codes: Ints, scored: Bools, ends: Ints, depth: int, order: Ints, shared: Ints) -> None:
    """`ends` sorts every prefix of `codes` by its last symbol, then the one before, and so on.

    Shared lengths come in linear time as in Kasai et al.: one step back in time loses at most one shared symbol.
    """
    lengths = np.empty(len(codes), np.int32)
    neighbour = 0
    for end in ends:
        lengths[end] = neighbour
        neighbour = end
    length = 0
    for end in range(len(codes) - 1, -1, -1):
        neighbour = lengths[end]
        while codes[end - length] >= 0 and codes[end - length] == codes[neighbour - length]:
            length += 1
        lengths[end] = length
        length = max(length - 1, 0)
    filled = least = 0
    for end in ends:
        least = min(least, lengths[end])
        if end + 1 < len(codes) and scored[end + 1]:
            order[filled], shared[filled] = end + 1, least
            filled += 1
            least = depth
