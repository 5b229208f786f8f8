"""How alike answers are: to put them in a row, and to notice a copy of the model answer."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy import sparse

_MOST_WORDS = 2000  # of one answer
_RUN, _SHORTEST_COPY, _COPIED = 3, 8, 0.7  # words in a run; words in an answer; share of runs


def words_of(text: str) -> list[str]:
    return re.findall(r"\w+|[-+*/^=<>@%]", text.casefold())[:_MOST_WORDS]


def in_a_row(texts: Sequence[str], start: str) -> list[int]:
    """The texts' positions: first the nearest to `start`, then always the nearest to the last."""
    vectors = _vectors([*texts, start])
    by_term = vectors.T.tocsr()
    used = np.zeros(len(texts) + 1)
    order = [len(texts)]
    for _ in texts:
        used[order[-1]] = -np.inf
        terms = slice(*vectors.indptr[order[-1] : order[-1] + 2])
        nearness = vectors.data[terms] @ by_term[vectors.indices[terms]]
        order.append(int(np.argmax(nearness + used)))
    return order[1:]


def _vectors(texts: Sequence[str]) -> sparse.csr_array:
    """TF-IDF of words and pairs of words, at unit length."""
    terms = [{*words, *map(" ".join, pairwise(words))} for words in map(words_of, texts)]
    counts = Counter(term for each in terms for term in each)
    columns = {term: column for column, term in enumerate(sorted(counts))}
    rarity = np.array([math.log(1 + len(texts) / counts[term]) for term in columns])
    indices = np.array([n for each in terms for n in sorted(map(columns.__getitem__, each))], int)
    sizes = [len(each) for each in terms]
    rows, weights = np.repeat(np.arange(len(texts)), sizes), rarity[indices]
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
