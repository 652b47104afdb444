"""Contexts as people write them, and the check that they form a complete suffix dictionary."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hmmcore.arrays import Floats
from hmmcore.errors import DataError
from hmmcore.limits import MAX_ALPHABET, require_at_most
from hmmcore.trees.trie import Trie, Word

VISIBLE = {" ": "␣", "\n": "↵", "\r": "␍", "\t": "⇥"}
SUM_TOLERANCE = 1e-6
MAX_WRITTEN_DEPTH = 2000


def spell(context: Iterable[Any], alphabet: Sequence[Any]) -> str:
    """A context as text, oldest symbol first, with blanks made visible. Longer labels are separated by spaces."""
    return separator(alphabet).join([VISIBLE.get(label, str(label)) for label in context])


def separator(alphabet: Sequence[Any]) -> str:
    return "" if all(len(str(label)) == 1 for label in alphabet) else " "


def in_words(context: Sequence[Any], law: Floats, alphabet: Sequence[Any]) -> str:
    """A sentence that leaves no doubt about which way a context is read."""
    names, likeliest = [spell([label], alphabet) for label in context], int(np.argmax(law))
    past = " then ".join(names) if len(names) <= 3 else f"{spell(context[:-1], alphabet)} then {names[-1]}"
    return f"After {past or 'any past'}, {spell([alphabet[likeliest]], alphabet)} comes next ({law[likeliest]:.0%})."


def checked_alphabet(alphabet: Iterable[Hashable]) -> tuple[Any, ...]:
    labels = tuple(label.item() if isinstance(label, np.generic) else label for label in alphabet)
    require_at_most(len(labels), MAX_ALPHABET, "distinct symbols")
    if len(set(labels)) < len(labels):
        raise DataError("The alphabet lists a symbol twice.")
    if len(labels) < 2:
        raise DataError("The alphabet needs at least two symbols.")
    return labels


def checked_laws(laws: Floats, name_of: Callable[[int], str]) -> Floats:
    sums = laws.sum(axis=1)
    for wrong, fault in (
        (~(laws >= 0).all(axis=1), "has a probability that is negative or missing"),
        (np.abs(sums - 1) > SUM_TOLERANCE, "sums to {:.7g}, not 1"),
    ):
        if wrong.any():
            row = int(np.argmax(wrong))
            raise DataError(f"The law after {name_of(row)} {fault.format(sums[row])}.")
    return laws / np.where(np.abs(sums - 1) > 1e-12, sums, 1)[:, None]


def read_dictionary(laws: Mapping[Any, ArrayLike], alphabet: tuple[Any, ...]) -> tuple[Trie, Floats]:
    """The trie of a dictionary of contexts, and a law for each node (zeros at inner nodes)."""
    if not isinstance(laws, Mapping) or not laws:
        raise DataError('A tree needs a dictionary from contexts to laws. The context "" gives independent symbols.')
    m, word_of = len(alphabet), context_reader(alphabet)
    name = lambda word: repr(spell([alphabet[symbol] for symbol in reversed(word)], alphabet))
    words = [word_of(context) for context in laws]
    trie = _complete_trie(words, m, name)
    rows = np.empty((len(words), m))
    for row, word, law in zip(rows, words, laws.values()):
        try:
            row[:] = np.asarray(law, dtype=float).reshape(m)
        except (TypeError, ValueError):
            raise DataError(f"The law after {name(word)} must be {m} numbers, one for each symbol.") from None
    node_laws = np.zeros((len(trie), m))
    node_laws[[trie.find(word) for word in words]] = checked_laws(rows, lambda row: name(words[row]))
    return trie, node_laws


def context_reader(alphabet: tuple[Any, ...]) -> Callable[[Any], Word]:
    """Reads a context as written, oldest symbol first, into its symbol codes, newest first."""
    spellings = {spell([label], alphabet): code for code, label in enumerate(alphabet)}
    codes = spellings | {label: code for code, label in enumerate(alphabet)}
    spaced = separator(alphabet)

    def word_of(context: Any) -> Word:
        if isinstance(context, tuple):
            labels = list(context)
        elif isinstance(context, str) and context not in codes:
            labels = context.split() if spaced else list(context)
        else:
            labels = [context]
        require_at_most(len(labels), MAX_WRITTEN_DEPTH, "symbols in one context")
        for label in labels:
            if label not in codes:
                raise DataError(f"The context {context!r} holds {label!r}, which is not in the alphabet.")
        return tuple([codes[label] for label in reversed(labels)])

    return word_of


def _complete_trie(words: list[Word], m: int, name: Callable[[Word], str]) -> Trie:
    leaves: set[Word] = set()
    inner: dict[Word, Word] = {}
    for word in words:
        if word in leaves:
            raise DataError(f"The context {name(word)} is listed twice.")
        leaves.add(word)
        above = word
        while above and (above := above[:-1]) not in inner:
            inner[above] = word
    for above, below in inner.items():
        if above in leaves:
            raise DataError(f"The contexts {name(above)} and {name(below)} overlap: the first ends the second.")
    for above in inner:
        for child in ((*above, symbol) for symbol in range(m)):
            if child not in leaves and child not in inner:
                raise DataError(f"The context {name(child)} is missing: a past that ends with it has no law.")
    return Trie.splitting(inner, m)
