import itertools
import struct
import zlib

import numpy as np
import pytest

import hmmcore as hc
from hmmcore.trees.coding import MAX_CHARACTERS


def overhead(text):
    return 14 + len("".join(set(text)).encode("utf-8", "surrogatepass"))


@pytest.mark.parametrize(
    "text", ["", "a", "ab", "z" * 70_000 + "y", "naïve 京都 🙂\r\n\0" * 9, "\ud800 alone"], ids=len
)
@pytest.mark.parametrize("depth", [0, 6, 32])
def test_awkward_texts_decode(text, depth):
    assert hc.decompress(hc.compress(text, depth)) == text


def test_random_texts_decode_at_the_length_of_their_bits():
    rng = np.random.default_rng(0)
    for _ in range(300):
        m, depth = rng.integers(1, 40), rng.integers(0, 8)
        text = "".join(chr(60 + code) for code in rng.choice(m, rng.integers(1, 400), p=rng.dirichlet([0.3] * m)))
        code = hc.compress(text, depth)
        assert hc.decompress(code) == text
        assert len(code) - overhead(text) <= hc.ctw_symbol_bits(text, depth).sum() / 8 + 2


def test_on_two_symbols_the_bits_are_those_of_classic_ctw():
    text = "".join(hc.TREE_PRESETS["Uneven memory"].simulate(300).values)
    bits = hc.ctw_symbol_bits(text, 5)
    for length in 1, 7, 300:
        assert bits[:length].sum() == pytest.approx(hc.ctw_code_length("00000" + text[:length], 5, alphabet="01"))


def test_the_chances_of_the_next_symbol_sum_to_one():
    for past in itertools.product("abcde", repeat=2):
        text = "abcdeabca" + "".join(past)
        assert sum(2 ** -hc.ctw_symbol_bits(text + letter, 3)[-1] for letter in "abcde") == pytest.approx(1)


def test_a_book_is_shorter_than_with_zlib():
    text = "".join(hc.load_example("alice").values)
    code = hc.compress(text)
    assert hc.decompress(code) == text
    assert len(code) < 0.85 * len(zlib.compress(text.encode(), 9))


def test_every_flipped_bit_and_every_cut_is_noticed():
    code = hc.compress("the quick brown fox")
    flipped = [(int.from_bytes(code) ^ 1 << bit).to_bytes(len(code)) for bit in range(8 * len(code))]
    for corrupt in *flipped, *(code[:length] for length in range(len(code))), code + b"\0":
        with pytest.raises(hc.DataError, match="corrupt"):
            hc.decompress(corrupt)


@pytest.mark.parametrize(("depth", "n", "alphabet"), [(200, 5, b"ab"), (2, 5, b""), (2, 5, b"\xff"), (2, 2**31, b"ab")])
def test_an_impossible_header_with_a_good_checksum_is_refused(depth, n, alphabet):
    body = struct.pack("<cBII", b"\xc7", depth, n, len(alphabet)) + alphabet
    with pytest.raises(hc.DataError, match=r"corrupt|limit"):
        hc.decompress(body + struct.pack("<I", zlib.crc32(body)))


def test_wrong_types_and_sizes_are_refused():
    for call, argument in (hc.compress, b"ab"), (hc.decompress, "ab"), (hc.compress, "a" * (MAX_CHARACTERS + 1)):
        with pytest.raises(hc.DataError):
            call(argument)
