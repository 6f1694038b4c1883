"""Links, file names, page numbers, ids and authorities in a model's text. Code adds the real references."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from ..schema.evidence import ID
from .parse.notation import plain
from .parse.quotes import find_quote

_REST = r"""(?:[^\s<>"|\u3000-\u9fff]*[^\s<>"|\u3000-\u9fff.,;:!?)\]'”])?"""
_START = r"(?<![A-Za-z0-9_.@/-])"
_ENDINGS = "pdf|docx?|xls[xmb]?|od[st]|pptx?|[ct]sv|txt|md|html?|xml|jsonl?|parquet|eml|msg|rtf|png|jpe?g"
_DOMAINS = "com|org|net|gov|edu|int|io|ai|co|info|biz|dev|app|xyz|example|test|invalid|de|jp|uk|fr|eu|cn|ch|ru|us"
_WORD = r"[A-ZÀ-Þ][\w&'-]{0,40}"
_NAME = rf"(?P<name>{_WORD}(?:\s(?:&\s|of\s)?{_WORD}){{0,5}})"
_ARTICLE = r"(?:(?:the|an?|its|der|dem|des|einer|einem)\s)?(?:(?:recent|latest|\d{4})\s)?"
_RESEARCH = r"(?:research|data|analysts|figures|estimates|(?:an?\s)?(?:\w+\s)?(?:report|study|survey|analysis))"

_POINTERS = {
    "link": rf"(?i)(?<![a-z])(?:[a-z][a-z+]{{1,10}}://|www\.|mailto:|javascript:(?=\S)|doi:\s?(?=10)){_REST}"
    rf"|{_START}[\w.+-]{{1,64}}@[\w-]{{1,63}}\.[a-z.]*[a-z]"
    # Amazon.com is a company, so a domain with a capital and no path is no link.
    rf"|{_START}(?:(?:[a-z0-9-]{{1,63}}\.){{1,6}}[a-z]{{2,12}}/(?<![A-Z]\.[A-Z]{{2}}/)(?=[a-z0-9]){_REST}"
    rf"|(?-i:[a-z][a-z0-9-]{{0,62}}\.(?:[a-z0-9-]{{1,63}}\.){{0,5}}(?:{_DOMAINS}))\b)",
    "file name": rf"(?i){_START}[a-zà-ÿ0-9_./-]{{1,200}}\.(?:{_ENDINGS})(?![a-z0-9])",
    "page number": r"(?:\b[Pp]ages?|\bSeiten?|(?<![\w.])(?<!\d )pp?\.)\s?\d{1,4}(?:\s?[-–]\s?\d{1,4})?(?![\d%]|[.,]\d)"
    r"|(?<!\d)\d{1,4}\s?(?:ページ|頁)",
    "internal id": ID.pattern,
}
_AUTHORITIES = (
    rf"\b(?i:according\sto|as\s(?:reported|estimated|cited)\s(?:by|in)|as\sper|laut|nach\sangaben\s(?:von|der|des)"
    rf"|{_RESEARCH}\s(?:by|from|at)(?=\s[^.]{{0,60}}\b(?:shows?|found|finds|says?|puts?|suggests?|estimates?)\b))"
    rf"\s{_ARTICLE}(?:{_RESEARCH}\s(?:by|from|at|of)\s{_ARTICLE})?{_NAME}",
    rf"(?:\A|[,(]\s?)[Pp]er\s{_ARTICLE}{_NAME}",
    rf"\b(?:Sources?|Quelle):\s?{_NAME}",
    rf"\b[Aa]n?\s(?:(?:recent|\d{{4}})\s)?{_NAME}\s(?:report|study|survey|poll|article)\b",
    rf"\b{_NAME}\s(?:zufolge|analysts\s(?:say|expect|estimate))",
    r"(?<![A-Za-zァ-ヶー])(?P<name>[A-Za-zァ-ヶー]{2,40})(?:社)?(?:の調査)?によ(?:ると|れば)",
)
_GENERIC = re.compile(
    r"(?i)the|of|company|group|management|board|directors|annual|quarterly|report|form|note|item|table|consolidated"
    r"|statements?|financial|balance|sheets?|income|cash|flows?|operations|md&a|sec|us|gaap|ifrs|ceo|cfo|q\d|fy\d*"
    r"|share|unit|employee|capita|year|unternehmen|konzern|vorstand|angaben|bilanz|tabelle|\w*bericht|\w*abschluss"
    r"|inc|corp|データ|レポート"
)
_QUOTATION = re.compile(r'(?<![A-Za-z0-9])"([^"]+)"|[“„«»]([^“”„«»]+)[”“»«]|「([^「」]+)」')
_THEOREM = re.compile(r"(?i).{0,40}?\b(?:theorem|law|rule|lemma|principle|formula|inequality|identity)")


class Reference(NamedTuple):
    kind: str
    text: str
    start: int
    end: int

    @property
    def problem(self) -> str:
        """What its writer is told to mend."""
        if self.kind == "quotation":
            return f"The quotation {self.text[:80]!r} is not in what is cited. Copy it exactly, or drop the marks."
        return f"The {self.kind} {self.text!r} is not in what is cited. Leave it out: code adds the references."


def uncited_references(text: str, cited: str, names: str = "") -> Iterator[Reference]:
    """Yield the references in `text` that the `cited` text lacks. An authority may be among the sources' `names`."""
    text = plain(text)
    for kind, pattern in _POINTERS.items():
        for match in re.finditer(pattern, text):
            if not _holds(cited, match[0]):
                yield Reference(kind, match[0], *match.span())
    for pattern in _AUTHORITIES:
        for match in re.finditer(pattern, text):
            words = [w for w in re.findall(r"[\w&]{2,}", match["name"]) if not _GENERIC.fullmatch(w)]
            if words and not _THEOREM.match(text, match.start("name")) and not _is_named(words, f"{cited} {names}"):
                yield Reference("source", match["name"], *match.span("name"))


def uncited_quotations(text: str, cited: str) -> Iterator[Reference]:
    """Yield the quotations of three words or more in `text` that the `cited` text lacks."""
    for match in _QUOTATION.finditer(text):
        for words in re.split(r"\.{3}|…|\[[^]]*]", match[match.lastindex or 0]):
            if len(re.findall(r"[ぁ-鿿]{3}|[^\Wぁ-鿿]+", words)) >= 3 and find_quote(words, cited) is None:
                yield Reference("quotation", words, *match.span())


def reference_problem(text: str, cited: str, names: str = "", quotable: str = "") -> str | None:
    """Return what to mend in the first reference that `cited` lacks, or quotation that it and `quotable` lack."""
    found = chain(uncited_references(text, cited, names), uncited_quotations(text, f"{cited}\n{quotable}"))
    return next((reference.problem for reference in found), None)


def _holds(cited: str, reference: str) -> bool:
    return bool(re.search(rf"{re.escape(reference)}(?![A-Za-z0-9])", plain(cited), re.IGNORECASE))


def _is_named(words: list[str], cited: str) -> bool:
    cited = plain(cited).casefold()
    # A file's name may run the words together: BESTBUY_2023.pdf.
    return all(re.search(rf"(?<![a-z]){re.escape(w.casefold())}", cited) for w in words) or (
        len(words) > 1 and "".join(words[:2]).casefold() in cited
    )
