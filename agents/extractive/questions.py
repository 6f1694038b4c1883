"""Reading an English question without a model: its parts, and what each part asks for."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

import tantivy

from ...grounding.parse import sentences
from ...grounding.parse.periods import mentions, without_periods, years_in

_AUXILIARY = "is|are|was|were|do|does|did|has|have|had|will|would|can|could|should"
_ASKING = f"what|which|who|when|where|why|how|{_AUXILIARY}|compare|describe|explain|list|summari[sz]e|tell|show|give"
_EMPTY = re.compile(
    rf"(?i){_ASKING}|a|an|the|s|and|or|vs|versus|of|in|on|at|to|for|from|by|with|as|about|between|during|over|into|"
    r"it|its|they|them|their|this|that|these|those|there|we|us|our|me|my|i|you|be|been|any|each|both|much|many|than|"
    r"please|so|if|per|main|key|major|total|overall|consolidated|company|inc|amount|number|level|figure|value|"
    r"fiscal|fy|year|annual|usd|millions?|billions?|report(?:ed)?|make|made|get|got|happen(?:ed)?|say|said|compared|"
    r"dr[io]ve[sn]?|drivers?|caus(?:e[sd]?)|reasons?|behind|impacts?|effects?|affect(?:ed)?"
)
UP, DOWN = (re.compile(rf"(?i)\b(?:{words})\b") for words in (sentences.UP, sentences.DOWN))
CHANGE = re.compile(rf"{UP.pattern}|{DOWN.pattern.removeprefix('(?i)')}|\bchang(?:e[ds]?|ing)\b")
CAUSE = re.compile(
    r"(?i)\b(?:because|due (?:\w+ly )?to|driven|drove|reflect(?:s|ed|ing)|result(?:ed|ing)? (?:of|from)|owing to|"
    r"caused?|led to|attribut(?:able|ed) (?:\w+ly )?to (?=(?-i:[a-z]))|after (?=[a-z])|came from)|, as (?!of|well|comp)"
)
SYNONYMS = (
    ("revenue", "sales", "turnover", "sell", "sold"),
    ("profit", "income", "earnings", "earn"),
    ("cost", "expense", "spending", "spend", "spent"),
    ("employees", "staff", "workforce", "headcount", "employ"),
)
_PHRASES = {
    re.compile(r"(?i)\bcost of (?:revenues?|sales|goods sold)\b"): "cogs",
    re.compile(r"(?i)\bincome tax(?:es)?\b"): "tax",
    re.compile(r"(?i)(?:(?<=net )|(?<=operating ))loss\b|\bloss(?= from operations| before| per )"): "income",
}
"""Phrases that mean something other than their words."""
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")
_CAPITAL = rf"(?!(?i:{_ASKING}|the|in|for|and)\b|FY ?\d|[QH]\d)\d*[A-Z][\w&-]*(?:\.\w+)*"
NAME = rf"\b(?:{_CAPITAL}(?: (?:& )?{_CAPITAL})*(?:['’]s?)?|(?!(?i:what|who|it|that)\b)\w+['’]s)(?!\w)"
_AND = r",? (?:and|or|vs\.?|versus) |, "
_NAMES = re.compile(rf"{NAME}(?:(?:, {NAME})*,? (?:and|or|vs\.?|versus) {NAME})")
_BREAK = re.compile(rf"(?<=[?;])\s+|(?<=\w\w\.)\s+(?=(?i:{_ASKING})\b)|,?\s+and\s+(?=(?i:{_ASKING})\b)")
_OPENING = re.compile(rf"(?i)^(?:(?:{_ASKING}|much|many|me)\s+)+")
_STEMMER = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.raw()).filter(tantivy.Filter.stemmer("english")).build()
_SAME = {_STEMMER.analyze(word)[0]: _STEMMER.analyze(words[0])[0] for words in SYNONYMS for word in words}
MEASURES = frozenset(
    _STEMMER.analyze(word)[0]
    for word in "revenue profit cost cogs margin price rate debt asset cash inventory dividend expenditure".split()
)
"""Terms that ask for a figure. No other word can make up for one."""


def split(query: str) -> list[str]:
    """Return one question for each clause and for each name in a list of names, each readable alone."""
    questions: list[str] = []
    subjects: list[str] = []
    query = " ".join(query.split())
    clauses = [clause.strip("?.;, ") for clause in _BREAK.split(query)]
    for clause in filter(None, clauses):
        if questions and not _OPENING.search(f"{clause} ") and f"{clause}?" not in query and f"; {clause}" not in query:
            continue  # An instruction, such as "Answer in millions".
        asked = [with_context(clause, subject) for subject in subjects] or [clause]
        asked = list(dict.fromkeys(one for text in asked for one in _for_each_name(text)))
        subjects = subjects if subjects and asked != _for_each_name(clause) else asked
        for text in (re.sub(r"(?i)^compare (?=.)", "", text) for text in asked):
            questions.append(f"{text[0].upper()}{text[1:1990]}{'?' if '?' in query else ''}")
    return list(dict.fromkeys(questions))


def _for_each_name(clause: str) -> list[str]:
    if not (listed := _NAMES.search(clause)):
        return [clause]
    owning = "'s" if re.search("['’]s?$", listed[0]) else ""
    names = (re.sub("['’]s?$", "", name) + owning for name in re.split(_AND, listed[0]))
    return [clause[: listed.start()] + name + clause[listed.end() :] for name in names]


def with_context(clause: str, earlier: str) -> str:
    """Return `clause` with the subject, names and years that it takes over from an `earlier` one."""
    subject = CHANGE.sub("", _OPENING.sub("", earlier)).replace("  ", " ").strip()
    own, before = Question.read(clause), Question.read(earlier)
    filled = re.sub(r"(?i)\b(?:they|it|them|this|that)\b", lambda _: subject, clause, count=1)
    if filled != clause and own.wanted == own.names:
        return filled
    if not own.wanted:
        return f"{clause} ({_OPENING.sub('', earlier)})"
    names = [] if own.names else [re.sub("['’]s?$", "", name) for name in re.findall(NAME, without_periods(earlier))]
    # "H2 2025" is taken over whole, or the second part would be answered for the year.
    parts = [earlier[start:end] for start, end, period in mentions(earlier) if period.quarter or period.end]
    periods = [*parts, *(str(year) for year in before.years if year not in years_in(" ".join(parts)))]
    understood = [*names, *(() if own.years or own.names else periods)]
    return f"{clause} ({' '.join(understood)})" if understood else clause


@dataclass(frozen=True)
class Question:
    text: str
    owner: str
    """Whom it asks about: the name with an 's, or else the first."""
    names: frozenset[str]
    """Capitalised words and numbers, which a quote or its document must have."""
    years: tuple[int, ...]
    topics: dict[str, frozenset[str]]
    """The terms of each thing that is asked about, by the words that ask for it."""
    wants_cause: bool
    wants_change: bool
    wants_figure: bool
    of_measure: bool
    """Whether it is about a quantity, such as revenue, that a word in front turns into another."""

    @classmethod
    def read(cls, text: str) -> "Question":
        plain = CHANGE.sub(" ", _normalised(text))
        owner = next((re.sub("['’]s?$", "", n) for n in re.findall(NAME, text) if re.search("['’]s?$", n)), "")
        first = next(iter(re.findall(NAME, without_periods(text))), "")
        words = [word for word in _WORD.findall(plain) if not _EMPTY.fullmatch(word)]
        names = [w for w in words if w[0].isdigit() or w[0].isupper() or w in _WORD.findall(owner)]
        # With nothing else to go on, as in "Acme's NPS", the names are the topic.
        about = [w for w in words if w not in names] or [w for w in names if w not in owner and not w.isdigit()]
        if verb := re.match(rf"(?i:how much) (?:did|does) {NAME} ([a-z]+)", text):  # A table has no word for "pay".
            about = [word for word in about if word != verb[1]] or about
        parts = (" ".join(w for w in _WORD.findall(part) if w in about) for part in re.split(_AND, plain))
        cause = bool(re.search(r"(?i)\b(?:why|dr[io]ve[sn]?|drivers?|caus(?:e[sd]?)|reasons?|behind)\b", text))
        change = bool(CHANGE.search(text) or re.search(r"(?i)\b(?:impact|effect|affect)", text))
        amount = bool(re.search(r"(?i)\bhow (?:much|many)\b", text))
        measure = amount or bool(MEASURES & terms(text))
        return cls(
            text=text,
            owner=owner or first,
            names=terms(" ".join(names)),
            years=years_in(text),
            topics={part: terms(part) for part in parts if terms(part)},
            wants_cause=cause,
            wants_change=change,
            wants_figure=measure and not cause and (amount or not change),
            of_measure=measure and (cause or not change),
        )

    @property
    def wanted(self) -> frozenset[str]:
        return self.names.union(*self.topics.values())

    def is_plain_in(self, text: str, topic: frozenset[str]) -> bool:
        """Whether `text` has the topic unqualified: "assets", and not only "intangible assets"."""
        words = re.findall(r"[^\W_]+|[,;:.()|]", _normalised(text).casefold())
        for before, word in zip(["", *words], words, strict=False):
            qualifier = _term(before) if before.isalpha() and not CHANGE.match(before) else ""
            verb = before.endswith("ed") and before not in ("adjusted", "deferred", "accrued", "retained", "unearned")
            if _term(word) in topic and qualifier not in topic and (verb or qualifier in {"", "net", *self.wanted}):
                return True
        return False


def coverage(topic: frozenset[str], found: Collection[str], seen: Collection[str] | None = None) -> float:
    """Return the share of `topic` that is `found`.

    A term that was `seen` nowhere is likely the point, so counts twice.
    """
    return sum(term in found for term in topic) / sum(1 if seen is None or term in seen else 2 for term in topic)


def terms(text: str) -> frozenset[str]:
    """Return the stems of a text's content words, with synonyms made one."""
    return frozenset(filter(None, map(_term, _WORD.findall(_normalised(text).casefold()))))


@lru_cache(maxsize=65_536)
def _term(word: str) -> str:
    stem = "" if _EMPTY.fullmatch(word) else _STEMMER.analyze(word)[0]
    return _SAME.get(stem, stem)


def _normalised(text: str) -> str:
    """With one word for each set phrase, Q2 for "second quarter", and no years."""
    for phrase, word in _PHRASES.items():
        text = phrase.sub(word, text)
    for start, end, period in reversed(mentions(text)):
        part = str(period.but(year=None, end="")) if period.quarter else ""
        text = f"{text[:start]} {part or ('' if period.any_year else text[start:end])} {text[end:]}"
    return text
