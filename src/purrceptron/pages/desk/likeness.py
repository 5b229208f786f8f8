"""How alike answers are: to put them in a row, and to notice a copy of the model answer."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, count, pairwise

import numpy as np
from scipy import sparse

_MOST_WORDS = 2000  # of one answer
_BATCH = 1000  # answers
_RUN, _SHORTEST_COPY, _COPIED = 3, 8, 0.7  # words in a run; words in an answer; share of runs


def words_of(text: str) -> list[str]:
    return re.findall(r"\w+|[-+*/^=<>@%]", text.casefold())[:_MOST_WORDS]


def in_a_row(texts: Sequence[str], start: str) -> list[int]:
    """The texts' positions: first the nearest to `start`, then always the nearest to the last.

    A large class is taken in batches, so that not every pair is compared.
    """
    vectors = _vectors([*texts, start])
    order, left = [len(texts)], np.arange(len(texts))
    while left.size:
        nearness = (vectors @ vectors[order[-1:]].toarray()[0])[left]
        left = left[np.argsort(-nearness, kind="stable")]
        batch, left = left[:_BATCH], left[_BATCH:]
        order += batch[_chain(vectors[batch])].tolist()
    return order[1:]


def _chain(vectors: sparse.csr_array) -> list[int]:
    """From the first row, always to the nearest of the rest."""
    nearness = (vectors @ vectors.T).toarray()
    order = [0]
    while len(order) < len(nearness):
        nearness[:, order[-1]] = -np.inf
        order.append(int(nearness[order[-1]].argmax()))
    return order


def _vectors(texts: Sequence[str]) -> sparse.csr_array:
    """TF-IDF of words and pairs of words, at unit length."""
    # Each new term gets the next column.
    columns: dict[Sequence[str], int] = defaultdict(count().__next__)
    terms = [
        {columns[term] for term in chain(words, pairwise(words))} for words in map(words_of, texts)
    ]
    indices, sizes = np.fromiter(chain.from_iterable(terms), int), list(map(len, terms))
    rows = np.repeat(np.arange(len(texts)), sizes)
    weights = np.log1p(len(texts) / np.bincount(indices)[indices])
    lengths = np.sqrt(np.bincount(rows, weights**2, len(texts)))
    parts = weights / lengths[rows], indices, np.cumsum([0, *sizes])
    return sparse.csr_array(parts, shape=(len(texts), len(columns) or 1))


def copy_note(text: str, model: str, given: str) -> str:
    """`given` is what every student was handed, so repeating it copies nothing."""
    words, model_words = words_of(text), words_of(model)
    if words and words == model_words:
        return "This is the model answer, word for word."
    handed = _runs(words_of(given))
    own, models = _runs(words) - handed, _runs(model_words) - handed
    if min(len(own), len(models)) <= _SHORTEST_COPY - _RUN:
        return ""
    if (share := len(own & models) / len(own)) >= _COPIED:
        return f"This copies the model answer: {share:.0%} of its wording is there."
    if (share := len(own & models) / len(models)) >= _COPIED:
        return f"This holds {share:.0%} of the model answer's wording."
    return ""


def _runs(words: list[str]) -> set[tuple[str, ...]]:
    return {tuple(words[n : n + _RUN]) for n in range(len(words) - _RUN + 1)}
