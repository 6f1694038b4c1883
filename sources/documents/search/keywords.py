"""The keyword index of one set of folders. It holds no text, and can always be made again from the catalog."""

import re
import shutil
import zlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, cast

import tantivy
from tantivy import Occur, Query

from ...passage import Passage
from ..document import Document
from ..indexing.catalog import Address, Catalog, write_error
from .headings import headings_in, statements_in
from .terms import Phrase, Terms, analyzer, grams, is_unspaced, segment, stems

HEADING, PAIR, NAME, GRAMS = 0.5, 0.3, 0.3, 0.6
"""The weight of a match in a heading, of adjacent words, in a file's name and of a word's parts. The text's is 1."""

_ENGLISH = re.compile(r"(?i)\b(?:the|and|of)\b")
_SCHEMA = (
    tantivy.SchemaBuilder()
    .add_text_field("text", tokenizer_name="words")
    .add_text_field("headings", tokenizer_name="words")
    .add_text_field("name", tokenizer_name="words", index_option="freq")
    .add_text_field("grams", tokenizer_name="whitespace", index_option="freq")
    .add_text_field("statement", tokenizer_name="raw", index_option="basic")
    .add_integer_field("file", indexed=True, fast=True)
    .add_integer_field("number", fast=True)
    .build()
)


class Keywords:
    """A snapshot of the keyword index, which later changes to it don't disturb."""

    def __init__(self, folder: Path, documents: Sequence[Document], catalog: Catalog) -> None:
        """Bring the index in step with `documents`, in one commit. The caller holds its lock."""
        checksum = folder.with_suffix(".seal")
        # tantivy doesn't check its files, and on damaged ones it may crash or find nothing.
        if not (is_intact := checksum.exists() and checksum.read_bytes() == _checksum(folder)):
            shutil.rmtree(folder, ignore_errors=True)
        try:
            changed = self._open(folder, documents, catalog)
        except ValueError as error:  # As tantivy reports any failure to write.
            checksum.unlink(missing_ok=True)
            raise write_error(folder.parent, error) from None
        if changed or not is_intact:
            checksum.write_bytes(_checksum(folder))

    def _open(self, folder: Path, documents: Sequence[Document], catalog: Catalog) -> bool:
        """Return whether anything had to be written."""
        folder.mkdir(exist_ok=True)
        index = tantivy.Index(_SCHEMA, str(folder))
        index.config_reader("manual")
        index.register_tokenizer("words", analyzer())
        self._searcher = index.searcher()
        wanted = {document.entry.key: document for document in documents}
        held = self._counts(Query.all_query())
        current = {key for key, count in held.items() if key in wanted and count == wanted[key].entry.passages}
        if len(current) == len(held) == len(wanted):
            return False
        writer = index.writer(64_000_000, 1)
        writer.delete_documents_by_query(Query.all_query().and_must_not_match(_in_files(current)))
        for key in (key for key in wanted if key not in current):
            for entry in _index_entries(wanted[key], catalog.passages(key)):
                writer.add_document(entry)
        writer.commit()
        writer.wait_merging_threads()
        index.reload()
        self._searcher = index.searcher()
        return True

    def search(self, terms: Terms, files: Collection[int], k: int) -> dict[Address, float]:
        """Return the `k` best passages of `files`, with their BM25 scores."""
        return self._top(_query(terms), files, k)

    def statement(self, name: str, terms: Terms, files: Collection[int], k: int) -> dict[Address, float]:
        """As `search`, among the passages that are the financial statement `name`."""
        marked = Query.const_score_query(Query.term_query(_SCHEMA, "statement", name, "basic"), 0)
        return self._top(Query.boolean_query([(Occur.Must, marked), (Occur.Should, _query(terms))]), files, k)

    def count_by_file(self, words: str) -> Mapping[int, int]:
        """Return how many passages of each file hold the phrase `words`."""
        return self._counts(_phrase("text", phrase)) if (phrase := stems(words)) else {}

    def _top(self, query: Query, files: Collection[int], k: int) -> dict[Address, float]:
        within = Query.boolean_query([(Occur.Must, query), (Occur.Must, Query.const_score_query(_in_files(files), 0))])
        hits = self._searcher.search(within, k, count=False).hits
        places = [place for _, place in hits]
        keys, numbers = (cast(list[int], self._searcher.fast_field_values(f, places)) for f in ("file", "number"))
        return {(key, number): score for key, number, (score, _) in zip(keys, numbers, hits, strict=True)}

    def _counts(self, query: Query) -> dict[int, int]:
        searcher: Any = self._searcher
        result = searcher.aggregate(query, {"files": {"terms": {"field": "file", "size": 65_000}}})
        return {int(bucket["key"]): bucket["doc_count"] for bucket in result["files"]["buckets"]}


def _checksum(folder: Path) -> bytes:
    total = 0
    for path in sorted(folder.glob("*")):
        total = zlib.crc32(path.read_bytes(), total)
    return b"%d" % total


def _index_entries(document: Document, passages: Sequence[Passage]) -> Iterable[tantivy.Document]:
    sample = " ".join(passage.text for passage in passages[:10])
    english = len(_ENGLISH.findall(sample)) > len(sample) / 500
    for number, passage in enumerate(passages):
        # A hyphen may have come from the end of a line, so the word is indexed without it too.
        joined = (word.replace("-", "") for word in passage.text.split() if "-" in word and word[-1].isalpha())
        entry = tantivy.Document()
        entry.add_integer("file", document.entry.key)
        entry.add_integer("number", number)
        entry.add_text("text", segment(f"{passage.text}\n{' '.join(joined)}"))
        entry.add_text("name", segment(f"{document.name} {passage.heading}"))
        for heading in headings_in(passage):
            entry.add_text("headings", segment(heading))
        for statement in statements_in(passage):
            entry.add_text("statement", statement)
        if not english:
            entry.add_text("grams", " ".join(gram for word in set(stems(passage.text)) for gram in grams(word)))
        yield entry


def _in_files(files: Collection[int]) -> Query:
    return Query.term_set_query(_SCHEMA, "file", list(files))


def _phrase(field: str, phrase: Phrase) -> Query:
    if len(phrase) == 1:
        return Query.term_query(_SCHEMA, field, phrase[0], "freq")
    return Query.phrase_query(_SCHEMA, field, [*phrase])


def _any(weighted: Iterable[tuple[Query, float]], at_least: int | None = None) -> Query:
    return Query.boolean_query([(Occur.Should, Query.boost_query(q, weight)) for q, weight in weighted], at_least)


def _word_query(word: str) -> Query:
    forms = [_phrase("text", (word,))]
    if parts := grams(word):
        forms.append(_any(((_phrase("grams", (part,)), GRAMS / len(parts)) for part in parts), min(len(parts), 2)))
    if len(word) == 1 and is_unspaced(word):
        forms.append(Query.regex_query(_SCHEMA, "text", f".{word}|{word}."))
    places = ((_phrase("headings", (word,)), HEADING), (_phrase("name", (word,)), NAME))
    return _any([(Query.disjunction_max_query(forms), 1), *places])


def _wordings_query(phrases: Sequence[Phrase]) -> Query:
    # A phrase scores as the sum of its words, which would favour the longest wording.
    fields = (("text", 1), ("headings", HEADING))
    return Query.disjunction_max_query([_any((_phrase(f, p), w / len(p) ** 0.5) for f, w in fields) for p in phrases])


def _query(terms: Terms) -> Query:
    words = [(_word_query(word), weight) for word, weight in terms.words.items()]
    pairs = [(_wordings_query([pair]), PAIR * 2**0.5) for pair in terms.pairs]
    concepts = [(_wordings_query(phrases), weight) for phrases, weight in terms.concepts.items()]
    return _any([*words, *pairs, *concepts])
