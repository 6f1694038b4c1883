"""Reducing words to terms, so that "capex" and "Purchases of property and equipment" come out alike."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from .periods import without_periods
from .units import without_units

if TYPE_CHECKING:
    from tantivy import TextAnalyzer

Synonyms = tuple[tuple[str, ...], ...]
CHANGE = "chang"
"""The term for a rise or fall, as opposed to a level."""
DATA = tomllib.loads(Path(__file__).with_name("glossary.toml").read_text(encoding="utf-8"))
_FILLER, _OPTIONAL, _REPORTING, _QUALIFYING = (
    frozenset[str](DATA[name].split()) for name in ("filler", "optional", "reporting", "qualifying")
)
_LIKE_A_VERB = re.compile(
    r"(\b(?:[A-Z]\w*|segment|division|unit|business) )?\b([a-z]{2,}(?:ed|ing|ly))\b(?=[ -]([^\W\d]+)|)"
)
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+(?:&[^\W_]+)?")
_OPPOSITE = (
    r"loss(?:es)?|income|earnings|profits?|gains?|benefits?|expenses?|deficit|credits?|deductions|provision|used"
)
_REWRITTEN = (
    (r"\bU\.S\.(?:A\.)?|\bU\.S\b|\bUSA?\b(?!\$)", " united states "),
    (r"(?i)\b(world|inter)-(wide|national)\b", r"\1\2"),
    (r"\bU\.K\b\.?", " uk "),
    # A footnote's mark, a note's number, an abbreviation, and the other sign that a line may have.
    (
        rf"\^\w+|\[\w+]|\((?:\w\w?|[A-Z&]{{2,5}}|(?i:(?:see )?notes? [^)]*|(?:{_OPPOSITE})(?: (?:in|for|from|by))?))\)",
        " ",
    ),
    (r"(?i)(?:\bas )?(?:\ba )?(?:%|\bpercent(?:age)?) of (?:total |net )*(?:revenues?|sales)\b", " margin "),
    (r"(?i)(?:%|\bpercent(?:age)?) of (?:total|worldwide|consolidated)\b", " mix "),
    (r"(?i)\bper ((?:(?:basic|diluted|common|ordinary|and) )+)share\b", r" per share \1 "),
    (r"(?<=  )a share\b", " per share "),
    (r"(?i)\b(?:a|per|each) (month|quarter|week)\b(?! (?:earlier|ago|later|before))", r" \1ly "),
    (r"(?i)\A\s*for\s*\Z", " favour "),
    (r"(?i)\bassuming dilution\b", " diluted "),
)
_REWRITES = [(re.compile(pattern), replacement) for pattern, replacement in _REWRITTEN]
_ASIDE = re.compile(
    r"(?i)(?<!sales )(?<!revenue )(?<!revenues )\b(?:attributable|available|applicable) to "
    r"(?!non-?controlling|minority|redeemable|preferred|participating|(?:dis)?continu|acqui|foreign|domestic)"
    r"(?:(?!basic|diluted|per\b|from\b|before\b)[\w&.,'’-]+ ?)+"
    r"|\b(?:including|before|with) (?:allocation to |attribution of )?(?:non-?controlling|minority) interests?"
    r"|,? \(?(?:net of|less) (?:\w+ ){0,2}(?:allowances?|accumulated|tax|cash|current|discount|reserves?)\b.*"
    r"|[,;(—–] ?(?:\$|par value|no par).*|\band related\b| · .*|, (?:including|net of)\b.*"
    r"|\bby (?:\w+ ){0,3}(?:segment|category|region|area|type|product|line|geography|market|source|country|channel)s?\b"
    r"|(?<!from )(?<!continuing )(?<!discontinued )(?<=\w )(?-i:Operations)\b"
)
"""Parts of a label that refine it, and that people leave out when they name it."""


class Wording(NamedTuple):
    """The terms of a label, or of the words about a figure. Another wording must have the `needed` ones to match."""

    needed: frozenset[str] = frozenset()
    optional: frozenset[str] = frozenset()
    """Terms that may be left out with no change of meaning, such as "total"."""
    stems: tuple[str, ...] = ()
    """Its own words in order, before any measure's wording was made one term."""

    @property
    def terms(self) -> frozenset[str]:
        return self.needed | self.optional


class Glossary:
    """The wordings of each measure: those of the field, and any that the user adds."""

    def __init__(self, synonyms: Iterable[Sequence[str]] = ()) -> None:
        self._phrases: defaultdict[str, dict[tuple[str, ...], tuple[str, ...]]] = defaultdict(dict)
        self.groups: list[list[str]] = [*DATA["measures"].values()]
        for terms, wordings in DATA["measures"].items():
            self._add([term if "_" in term else stem(term) for term in terms.split()], wordings)
        for wordings in synonyms:
            # A group that has a known wording joins that measure.
            known = [terms for text in wordings if (terms := self._measure_worded(text))]
            self._add(known[0] if known else ["_".join(_stems(wordings[0])) + "_"], wordings)
            self.groups.append([*wordings])
        self.measures = frozenset(t for phrases in self._phrases.values() for terms in phrases.values() for t in terms)
        self.grouping = frozenset(term for word in DATA["grouping"].split() for term in self._read(word).terms)
        self.grouping |= {"cash", "noncurrent", "noncontrolling_interest", "net_income", "operating_expenses"}
        self.read = lru_cache(maxsize=8192)(self._read)

    def _add(self, terms: Sequence[str], wordings: Iterable[str]) -> None:
        for phrase in filter(None, map(_stems, wordings)):
            longest_first = sorted({**self._phrases[phrase[0]], phrase: (*terms,)}.items(), key=lambda p: -len(p[0]))
            self._phrases[phrase[0]] = dict(longest_first)

    def _measure_worded(self, text: str) -> tuple[str, ...] | None:
        return self._phrases[phrase[0]].get(phrase) if (phrase := _stems(text)) else None

    def _read(self, text: str, *, label: bool = False) -> Wording:
        """Return the terms of `text`, ignoring its periods and units. In a `label`, refinements are optional."""
        text = without_units(without_periods(text))
        asides = " ".join(_ASIDE.findall(text)) if label else ""
        words = _words(_ASIDE.sub(" ", text) if label else text)
        needed, optional = set[str](), set[str]()
        for term, is_optional in self._terms(words, _OPTIONAL if label else _OPTIONAL | _REPORTING | _verbs(text)):
            (optional if is_optional else needed).add(term)
        optional.update(term for term, _ in self._terms(_words(asides), _OPTIONAL))
        if "per_share" in needed and stem("income") in needed | optional:
            needed = needed - {stem("income")} | {"net_income"}
        return Wording(frozenset(needed), frozenset(optional - needed), _stems(text))

    def quickly(self, text: str) -> frozenset[str]:
        """Return the terms and stems of a line. This is less careful than `read`, and far faster."""
        words = [word for word in _WORD.findall(text.lower()) if word not in _FILLER and not word.isdecimal()]
        return frozenset((*map(stem, words), *(term for term, _ in self._terms(words, _OPTIONAL))))

    def _terms(self, words: Sequence[str], optional: frozenset[str]) -> Iterator[tuple[str, bool]]:
        """Each term, with whether it is optional."""
        at = 0
        while at < len(words):
            matches = ((_end_of(p, words, at), terms) for p, terms in self._phrases.get(stem(words[at]), {}).items())
            end, terms = next((match for match in matches if match[0]), (0, ()))
            yield from ((term, False) for term in terms)
            yield from ((stem(w), w in optional) for w in words[at : end or at + 1] if not end or w in _OPTIONAL)
            at = end or at + 1


@cache
def glossary(synonyms: Synonyms = ()) -> Glossary:
    """Return the shared glossary, with the user's `synonyms` added."""
    return Glossary(synonyms)


def is_measure(word: str) -> bool:
    """Return whether `word` abbreviates a measure, as NPS does, so that a number after it is a value and no name."""
    return word.isupper() and len(word) > 2 and bool(glossary().read(word).needed & glossary().measures)


@lru_cache(maxsize=65_536)
def stem(word: str) -> str:
    """Return the stem of a lower-case word, or of the word that the glossary puts in its place."""
    root = next(iter(_stemmer().analyze(word)), word)
    return _same_words().get(root, root)


@cache
def _stemmer() -> "TextAnalyzer":
    from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

    return TextAnalyzerBuilder(Tokenizer.raw()).filter(Filter.stemmer("english")).build()


@cache
def _same_words() -> dict[str, str]:
    pairs = ((word, head) for head, words in DATA["words"].items() for word in words)
    return {_stemmer().analyze(word)[0]: _stemmer().analyze(head)[0] for word, head in pairs}


def _words(text: str) -> list[str]:
    """In lower case, without filler, and with "income/loss" as one."""
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    text = re.sub(r"\bper share\b", "pershare", text.casefold()).replace("capital spending", "capital expenditure")
    words = [word for word in _WORD.findall(text) if word not in _FILLER]
    return [word for n, word in enumerate(words) if not n or stem(word) != stem(words[n - 1]) or word == "cash"]


def _verbs(text: str) -> set[str]:
    """The words that end like a verb or an adverb, unless they stand before a noun as "unbilled revenue" does."""
    return {
        word
        for subject, word, following in _LIKE_A_VERB.findall(text)
        if word not in _QUALIFYING
        and (subject or word.endswith("ly") or not following or following in _FILLER | _REPORTING)
    }


def _stems(text: str) -> tuple[str, ...]:
    return tuple(map(stem, _words(text)))


def _end_of(phrase: tuple[str, ...], words: Sequence[str], at: int) -> int:
    """Where `phrase` ends if it starts at `at`, with any optional words inside it. 0 if it doesn't."""
    for wanted in phrase:
        while at < len(words) and stem(words[at]) != wanted and words[at] in _OPTIONAL:
            at += 1
        if at == len(words) or stem(words[at]) != wanted:
            return 0
        at += 1
    return at
