"""Ranks passages for a query by keywords, statement titles and meaning, each times its document's weight."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from ....config.documents import DocumentSettings, SearchMode
from ...passage import Passage
from ..document import Document
from ..indexing.catalog import Address, Catalog
from .embeddings import EmbeddingError, similarities
from .keywords import Keywords
from .scope import Directory, Scope
from .terms import STATEMENT_TITLES, Terms, is_unspaced, terms_of

SMALL_CORPUS = 200
"""Under this many passages, hybrid search isn't worth a model's download."""
CANDIDATES = 60
"""How many of the best keyword matches are compared by meaning."""
FEW_MATCHES, MOST_EMBEDDED = 20, 400
"""With few matches, the likeliest documents are compared whole, if that is no more than so many passages."""
MEANING, STATEMENT = 0.3, 1.0
"""What the nearest passage and the right statement gain, where the best keyword match scores 1."""
UNRELATED = 0.2
"""A cosine that unrelated texts reach."""
_ROW_RANGE = re.compile(r"(?:rows?|lines?) \d.*")


class Ranker:
    def __init__(
        self,
        documents: Sequence[Document],
        companies: Mapping[str, str],
        keywords: Keywords,
        catalog: Catalog,
        settings: DocumentSettings,
    ) -> None:
        self._sizes = {document.entry.key: document.entry.passages for document in documents}
        self._rows = {document.entry.key for document in documents if document.is_rows}
        self.directory = Directory(documents, companies, keywords)
        self.keywords, self._catalog, self._model = keywords, catalog, settings.embedding_model
        self._synonyms = settings.synonyms

    def rank(
        self, query: str, files: Collection[int], k: int, mode: SearchMode = "keyword"
    ) -> tuple[list[Address], list[str]]:
        """Return the passages of `files` that match, best first, and any warning. Unknown files are skipped."""
        scope = self.directory.scope(query)
        terms = terms_of(query, scope.names, self._synonyms)
        weights = {key: scope.weights[key] for key in files if key in scope.weights}
        if not terms.words or not weights:
            return [], []
        scores = self._by_keyword(terms, weights, max(2 * k, CANDIDATES))
        warnings: list[str] = []
        # The default model knows only English, and to it all text in another script is alike.
        latin = not any(is_unspaced(word) or not word.isascii() for word in terms.words)
        if mode == "semantic" or (mode == "hybrid" and latin and sum(self._sizes.values()) >= SMALL_CORPUS):
            try:
                near = self._by_meaning(query, terms, scores, weights, everything=mode == "semantic")
            except EmbeddingError as error:
                warnings.append(str(error))
            else:
                blend = {a: scores.get(a, 0) + MEANING * near.get(a, 0) for a in (*scores, *near)}
                scores = near if mode == "semantic" else blend
        return _best_first({a: score * weights[a[0]] for a, score in scores.items()}, scope), warnings

    def statements(self, query: str, file: int) -> list[Address]:
        """Return the passages of a file that are the financial statements in which `query` would be a line."""
        terms = terms_of(query, (), self._synonyms)
        found = (self.keywords.statement(name, terms, [file], 4) for name in terms.statements or STATEMENT_TITLES)
        return sorted(address for scores in found for address, score in scores.items() if score)

    def _by_keyword(self, terms: Terms, weights: Mapping[int, float], k: int) -> dict[Address, float]:
        matches: dict[Address, float] = {}
        bonuses: dict[Address, float] = {}
        groups = (group for tier in _tiers(weights) for group in ({*tier} - self._rows, {*tier} & self._rows))
        for files in filter(None, groups):
            matches |= self.keywords.search(terms, files, k)
            for name, certainty in terms.statements.items():
                found = self.keywords.statement(name, terms, files, 8)
                matches |= found
                bonuses |= {address: max(STATEMENT * certainty, bonuses.get(address, 0)) for address in found}
        best = max((score * weights[key] for (key, _), score in matches.items()), default=0) or 1
        return {address: score / best + bonuses.get(address, 0) for address, score in matches.items()}

    def _by_meaning(
        self, query: str, terms: Terms, scores: Mapping[Address, float], weights: Mapping[int, float], everything: bool
    ) -> dict[Address, float]:
        whole = [*weights] if everything else _tiers(weights)[0]
        if not everything and (len(scores) > FEW_MATCHES or sum(self._sizes[key] for key in whole) > MOST_EMBEDDED):
            whole = []
        leading = sorted(scores, key=lambda address: (-scores[address] * weights[address[0]], address))[:CANDIDATES]
        addresses = dict.fromkeys([*leading, *((key, n) for key in whole for n in range(self._sizes[key]))])
        cosines = similarities(terms.gist or query, list(addresses), self._catalog, self._model)
        span = max(max(cosines.values(), default=0) - UNRELATED, 0.2)
        return {address: (cosine - UNRELATED) / span for address, cosine in cosines.items() if cosine > UNRELATED}


def one_for_each_place(passages: Mapping[Address, Passage], row_files: Collection[int]) -> list[Address]:
    """Keep the first passage of each page or section. More rows of `row_files` come last, so they crowd out nothing."""
    first: dict[tuple[int, object], Address] = {}
    more_rows: list[Address] = []
    for address, passage in passages.items():
        is_rows = address[0] in row_files
        place = _ROW_RANGE.sub("", passage.locator) if is_rows else passage.page or passage.locator
        if first.setdefault((address[0], place), address) != address and is_rows:
            more_rows.append(address)
    return [*first.values(), *more_rows]


def _tiers(weights: Mapping[int, float]) -> list[list[int]]:
    """The files from likeliest down, in a few groups. Each is searched alone, so that none crowds out a likelier."""
    alike: defaultdict[float, list[int]] = defaultdict(list)
    for key, weight in weights.items():
        alike[round(weight, 1)].append(key)
    groups = [alike[weight] for weight in sorted(alike, reverse=True)]
    return [group for group in (*groups[:2], [key for group in groups[2:] for key in group]) if group]


def _best_first(scores: Mapping[Address, float], scope: Scope) -> list[Address]:
    """A query that names several entities gets each one's best passages in turn."""
    ranked = sorted(scores, key=lambda address: (-round(scores[address], 5), address))
    if len(scope.entities) < 2:
        return ranked
    damped = dict(scores)
    for files in scope.entities:
        for turn, address in enumerate(address for address in ranked if address[0] in files):
            damped[address] = scores[address] * max(0.75**turn, 0.5)
    return sorted(ranked, key=lambda address: -damped[address])
