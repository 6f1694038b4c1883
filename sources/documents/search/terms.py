"""Splits text into the words that the keyword index holds, and turns a query into the terms to look for."""

import re
import tomllib
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

from ....grounding.parse.terms import Synonyms, glossary

Phrase = tuple[str, ...]
Phrases = tuple[Phrase, ...]

_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff]+")
_ADVERB = re.compile(r"\b(?!quarterly|monthly|weekly|yearly|assembly|monopoly|anomaly)[a-z]{5,}ly\b")
_AMPERSAND = re.compile(r"&(?<=\w&)(?=\w)")
_WORDS = tomllib.loads(Path(__file__).with_name("search_words.toml").read_text(encoding="utf-8"))
STATEMENT_TITLES: dict[str, list[str]] = {name: entry["titles"] for name, entry in _WORDS["statements"].items()}
STOP_WORDS = frozenset[str](_WORDS["stop_words"].split())


def analyzer() -> TextAnalyzer:
    builder = TextAnalyzerBuilder(Tokenizer.simple()).filter(Filter.remove_long(80)).filter(Filter.lowercase())
    return builder.filter(Filter.ascii_fold()).filter(Filter.stemmer("english")).build()


def segment(text: str) -> str:
    """Prepare text to be split into words. Scripts with no spaces become overlapping pairs, and R&D one word."""
    if not text.isascii():
        text = _UNSPACED.sub(_pairs, unicodedata.normalize("NFKC", text))
    return _AMPERSAND.sub("n", text)


def _pairs(run: re.Match[str]) -> str:
    return f" {' '.join(map(''.join, pairwise(run[0]))) or run[0]} "


def is_unspaced(word: str) -> bool:
    return bool(_UNSPACED.fullmatch(word))


def stems(text: str) -> Phrase:
    """Return the words of `text` as the index holds them: in lower case, without accents and stemmed."""
    return tuple(analyzer().analyze(segment(text)))


def grams(word: str) -> list[str]:
    """Return a word's runs of five letters, by which Umsatz finds Jahresumsätze."""
    return [word[start : start + 5] for start in range(len(word) - 4)] if word.isalpha() else []


@dataclass(frozen=True)
class Terms:
    words: dict[str, float]
    pairs: list[Phrase]
    """Words that stood side by side."""
    concepts: dict[Phrases, float]
    """Each is the wordings of one thing, of which a passage needs only one."""
    statements: dict[str, float]
    """How surely the answer is in each financial statement."""
    gist: str
    """The query without its framing and names, to embed."""


def terms_of(query: str, names: Collection[str] = (), own_synonyms: Synonyms = ()) -> Terms:
    """Return what to search for. `names` are stems that have already picked the documents, so they weigh little."""
    text = re.sub(r"(?i)\b(fy|q[1-4])(?=\d\d)", r"\1 ", query)
    said = stems(text)
    synonyms, measures, lines = _vocabulary(own_synonyms)
    found = [phrase for phrase in (*synonyms, *measures, *lines) if _contains(said, phrase)]
    mentioned = {synonyms.get(phrase, (phrase,)): 1.0 for phrase in found}
    parts = [part for wordings in mentioned for phrase in wordings for part in measures.get(phrase, ())]
    concepts = {synonyms.get(part, (part,)): 0.5 for part in parts} | mentioned

    explains = any(_contains(said, stems(phrase)) for phrase in _WORDS["reasons"])
    implied = {lines[phrase] for wordings in concepts for phrase in wordings if phrase in lines}
    titles = {name: [stems(title) for title in listed] for name, listed in STATEMENT_TITLES.items()}
    named = {name for name in titles if any(_contains(said, title) for title in titles[name])}
    statements = dict.fromkeys(implied, 0.25 if explains else 0.6) | dict.fromkeys(named, 1.0)

    kept = [word for word in said if word not in _stop_stems()] or said
    minor = {*names, *stems(" ".join(_ADVERB.findall(text)))}
    words = {word: 0.2 if word in minor else 1.0 for word in kept[:200]}
    pairs = [pair for pair in dict.fromkeys(pairwise(said)) if all(words.get(word) == 1 for word in pair)]
    gist = " ".join(word for word in re.findall(r"[\w&]+", text) if any(words.get(stem) == 1 for stem in stems(word)))
    return Terms(words, [*pairs], concepts, statements, gist)


def _contains(said: Phrase, phrase: Phrase) -> bool:
    return phrase[0] in said and any(said[start : start + len(phrase)] == phrase for start in range(len(said)))


@cache
def _stop_stems() -> frozenset[str]:
    return frozenset(stems(" ".join(STOP_WORDS)))


@cache
def _vocabulary(own: Synonyms) -> tuple[dict[Phrase, Phrases], dict[Phrase, Phrases], dict[Phrase, str]]:
    """Map each phrase to its wordings, to the lines that it is worked out from, and to its statement."""

    def stemmed(phrases: Iterable[str]) -> Phrases:
        return tuple(map(stems, phrases))

    groups = [group for group in (*glossary(own).groups, *_WORDS["related"]) if group[1:]]
    return (
        {phrase: group for group in map(stemmed, groups) for phrase in group},
        {stems(measure): stemmed(parts) for measure, parts in _WORDS["measures"].items()},
        {line: name for name, entry in _WORDS["statements"].items() for line in stemmed(entry["lines"])},
    )
