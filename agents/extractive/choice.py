"""Choosing the sentences that answer a question. Where none does, none is chosen."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from ...grounding.parse.periods import MONTH, years_in
from ...schema.evidence import Citation, Evidence
from ...schema.submissions import DraftClaim
from .questions import CAUSE, CHANGE, DOWN, MEASURES, UP, Question, coverage, terms
from .quotes import LONGEST, Quote, quotes

LEAST_COVERAGE = 0.6
MOST_QUOTES = 3
"""For each topic of a question."""
FIGURE = re.compile(rf"[$€£¥] ?\(?\d|\d ?%|\d[,.]\d|(?<![\w-])(?!(?:19|20)\d\d\b)\d+ (?!{MONTH})[^\W\d]")
_ACTIVE = re.compile(r"caused?(?! by)|led to|drove|resulted in")
_TOTAL = re.compile(r"(?i)\b(?:total|consolidated)\b")
_HYPOTHETICAL = re.compile(r"\b(?:may|might|could|expects?|if)\b")
_LEAD_IN = re.compile(r"^(?:(?:In|During|For|As|Excluding|Compared)\b.*?(?<!\d\d(?=, \d)), )?(?:[Tt]he \w+ in )?")
_PREDICATE = re.compile(rf"{CHANGE.pattern}|\b(?:was|were|is|are|totall?ed|for|during)\b")
_REFERS_BACK = re.compile(r"(?:This|That|These|Those|They|It|Its|Without|Together|The \w+ (?:growth|increase|dec))\b")


@dataclass(frozen=True)
class QuoteChooser:
    question: Question
    passages: Sequence[Evidence]
    """Best first, as search ranked them."""
    openings: Mapping[str, str]
    """By source, its first words, where its name and title don't say whom it is about."""
    query: str

    def claims(self) -> list[DraftClaim]:
        """Return claims that quote the best sentence for each topic and year, the runners-up, and their figures."""
        everything = [quote for passage in self.passages for quote in quotes(passage)]
        found = [quote for quote in everything if self._fits(quote)]
        leading: list[Quote] = []
        others: list[Quote] = []
        for topic in self.question.topics.values():
            if score := self._ranked(found, topic):
                leading.append(best := next(iter(score)))
                for year in self.question.years:
                    leading += [quote for quote in score if year in self._years(quote)][:1]
                # A runner-up from another document may disagree, so it has more leeway.
                leeway = {q: 2 if q.evidence.source == best.evidence.source else 3.5 for q in score if q is not best}
                near = (quote for quote in leeway if score[best] - score[quote] < leeway[quote])
                others += islice(near, MOST_QUOTES - 1)
        claims: list[DraftClaim] = []
        for quote in (*leading, *others, *self._supporting_figures([*leading, *others], everything)):
            if not any(quote.text in citation.quote for claim in claims for citation in claim.citations):
                claims.append(self._claim(quote, claims))
        return claims

    def _ranked(self, found: Sequence[Quote], topic: frozenset[str]) -> dict[Quote, float]:
        """The quotes about `topic` with their merit, best first."""
        seen = terms(" ".join(f"{source_label(passage)} {passage.text}" for passage in self.passages))
        covered = {quote: self._covered(quote, topic, seen) for quote in found}
        least = max([LEAST_COVERAGE, *covered.values()])
        about = [quote for quote in found if covered[quote] >= least]
        if self.question.of_measure and self.question.wants_cause:
            about = [q for q in about if self._is_subject(q, topic) or _ACTIVE.search(q.text)]
        elif self.question.of_measure:
            about = [q for q in about if self.question.is_plain_in(q.text, topic)] or about
        return dict(sorted(((quote, self._score(quote, topic)) for quote in about), key=lambda pair: -pair[1]))

    def _supporting_figures(self, chosen: Sequence[Quote], everything: Sequence[Quote]) -> list[Quote]:
        """Where an explanation gives no figure, the same document's figures on the things that it names."""
        if self.question.of_measure or not (self.question.wants_cause or self.question.wants_change):
            return []
        named = [(q.evidence.source, terms(q.text) - self.question.wanted) for q in chosen if not FIGURE.search(q.text)]
        changes = (q for q in everything if FIGURE.search(q.text) and CHANGE.search(q.text))
        return [
            quote
            for quote in changes
            if self._in_period(quote)
            and any(source == quote.evidence.source and len(_subject(quote) & words) > 1 for source, words in named)
        ][:MOST_QUOTES]

    def _is_subject(self, quote: Quote, topic: frozenset[str]) -> bool:
        subject = _subject(quote)
        return coverage(topic, subject) >= LEAST_COVERAGE and _share_wanted(subject, self.question.wanted) >= 0.5

    def _in_period(self, quote: Quote) -> bool:
        # "Sales rose in 2023, compared with 2022" is about 2023.
        about = self._years(quote)
        about = about[:1] if re.search(r"compared|versus|\bvs\b", quote.text) else about
        return not self.question.years or bool(set(self.question.years) & set(about))

    def _fits(self, quote: Quote) -> bool:
        """Whether it is about the right names and years, and is the kind of statement that is asked for."""
        question, document = self.question, self._document(quote.evidence)
        words = terms(f"{quote.text} {quote.caption} {document}")
        conditions = (
            all(name in words or in_file_name(name, quote.evidence) for name in question.names),
            self._in_period(quote),
            not question.wants_figure or FIGURE.search(quote.text),
            not question.wants_cause or CAUSE.search(self._with_following(quote)),
            not question.wants_change or CHANGE.search(quote.text) or CAUSE.search(quote.text),
            not (question.wants_change or question.wants_cause)
            or not _HYPOTHETICAL.search(quote.text)
            or re.search(r"\b(?:will|would|could|expect)", question.text),
        )
        return all(conditions)

    def _covered(self, quote: Quote, topic: frozenset[str], seen: frozenset[str]) -> float:
        own, around = terms(quote.text), terms(quote.caption)
        if self.question.wants_cause and (cause := CAUSE.search(quote.text)) and not _ACTIVE.match(cause[0]):
            own = terms(quote.text[: cause.start()])  # What follows "because" is not what is explained.
        if not own & topic or (topic & MEASURES) - own - around:
            return 0
        return coverage(topic, own | around | {term for term in topic if in_file_name(term, quote.evidence)}, seen)

    def _score(self, quote: Quote, topic: frozenset[str]) -> float:
        question, text = self.question, quote.text
        own = terms(text)
        subject = _subject(quote)
        rest_of_query = terms(CHANGE.sub("", self.query)) - question.wanted
        whole = _TOTAL.search(f"{quote.caption} {quote.evidence.text[:250]}")
        signs = (
            (3.0, coverage(topic, own if own & topic else subject)),
            (2.0, _share_wanted(subject, question.wanted) * bool(subject & topic)),
            (1.0, len(question.names & own) / max(len(question.names), 1)),
            (3.0, not question.names and len(rest_of_query & own) / max(len(rest_of_query), 1)),
            (0.7, FIGURE.search(text)),
            (0.7, whole),
            (1.2, any(name.casefold()[:-1] in text.casefold() for name in question.topics)),
            (1.0, not question.years and self._latest in self._years(quote)),
            (0.7, terms(quote.caption) and _share_wanted(terms(quote.caption), question.wanted)),
            (1.0, question.years and set(question.years) & set(years_in(source_label(quote.evidence)))),
            (0.5, question.years and set(question.years) & set(years_in(text)[:1])),
            (1.0, question.wants_change and CHANGE.search(text)),
            (0.7, any(way.search(question.text) and way.search(text[:100]) for way in (UP, DOWN))),
            (1.0, question.wants_cause and CAUSE.search(text)),
            (0.5, question.wants_cause and "because" in text),
            (-1.0, _HYPOTHETICAL.search(text) or _REFERS_BACK.match(text)),
            (-0.03, self.passages.index(quote.evidence)),
        )
        return sum(weight * (sign if isinstance(sign, int | float) else bool(sign)) for weight, sign in signs)

    def _with_following(self, quote: Quote, *, at_length: bool = False) -> str:
        """The quote with the sentences that go on from it, so that a qualification isn't cut off."""
        text = quote.text
        for sentence in quote.following[:3]:
            same_subject = at_length and any(topic <= terms(sentence) for topic in self.question.topics.values())
            other_year = (
                self.question.years and years_in(sentence) and not set(years_in(sentence)) & set(self.question.years)
            )
            if other_year or len(text + sentence) > LONGEST or not (same_subject or _REFERS_BACK.match(sentence)):
                break
            text += f" {sentence}"
        return text

    def _claim(self, quote: Quote, earlier: Sequence[DraftClaim]) -> DraftClaim:
        """The source's words, after those of its heading and document that say what they are about."""
        text = self._with_following(quote, at_length=True)
        text = quote.text if any(s in text and s in c.text for s in quote.following for c in earlier) else text
        # On a page, a heading may be all that says that "revenue" is one segment's.
        telling = quote.evidence.page is not None or not self.question.wanted - self.question.names <= terms(text)
        caption = quote.caption if telling and terms(quote.caption) - terms(f"{text} summary overview") else ""
        whose = terms(self.question.owner)
        title = source_label(quote.evidence) + " " + self.openings.get(quote.evidence.source, "").partition("\n")[0]
        its_document = all(name in terms(title) or in_file_name(name, quote.evidence) for name in whose)
        owner = self.question.owner if its_document and not whose <= terms(f"{caption} {text}") else ""
        place = ", ".join(filter(None, (owner, caption.rstrip(":"))))
        cited = tuple(Citation(id=quote.evidence.id, quote=words) for words in (text, caption) if words)
        return DraftClaim(text=f"{place}: {text}"[:2000] if place else text, citations=cited)

    @cached_property
    def _latest(self) -> int:
        return max((year for passage in self.passages for year in years_in(source_label(passage))), default=0)

    def _years(self, quote: Quote) -> tuple[int, ...]:
        evidence = quote.evidence
        return quote.years or years_in(quote.caption) or years_in(source_label(evidence)) or years_in(evidence.text)

    def _document(self, evidence: Evidence) -> str:
        return f"{source_label(evidence)} {self.openings.get(evidence.source, '')}"


def source_label(evidence: Evidence) -> str:
    """Return a passage's file name and heading, which say whom and when it is about."""
    return f"{evidence.source} {evidence.heading}"


def in_file_name(term: str, evidence: Evidence) -> bool:
    """Whether a term is in a passage's file name, where words may run together, as in BESTBUY_2024Q2."""
    return term in terms(evidence.source) or (len(term) > 2 and term.isalpha() and term in evidence.source.casefold())


def _subject(quote: Quote) -> frozenset[str]:
    """What a sentence is about: "sales", in "In 2022, sales fell" and "The fall in sales was small"."""
    start = _LEAD_IN.sub("", quote.text)
    return terms(_PREDICATE.split(start)[0][:80]) or terms(quote.caption)


def _share_wanted(words: frozenset[str], wanted: frozenset[str]) -> float:
    """Return the share of `words` that are among those `wanted`."""
    words -= {"net", "attribut"} - wanted
    return len(words & wanted) / max(len(words), 1)
