"""Which filings are one company's. A company's name varies, and another company's may begin with it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate

from ..readers.labels import LEGAL_FORM, is_release_label
from .document import Document

_NOT_IN_NAME = re.compile(rf"(?i)(?<![\w-])(?:{LEGAL_FORM}|(?:the|and|com|holdings|group|wholesale)\b)")


def name_words(name: str) -> list[str]:
    """Return the words of a company's name in lower case, without its punctuation and legal form."""
    return re.sub(r"[^\w\s]", "", _NOT_IN_NAME.sub("", name)).casefold().split() or name.casefold().split()


def name_key(name: str) -> str:
    """Return what is left of a company's name however it is spaced, punctuated and incorporated."""
    return "".join(name_words(name))


def companies_of(documents: Iterable[Document]) -> dict[str, str]:
    """Return, for each name that a filing or release gives its company, a key for that company.

    Adobe Systems is taken to be Adobe. But a company files one report for each period, so Apple Hospitality is not
    Apple if both have filed one for the same year or quarter.
    """
    filed = defaultdict[str, set[tuple[int | None, int | None]]](set)
    names = {document: document.company for document in documents if document.company}
    for document, name in names.items():
        if document.reported.end and not is_release_label(document.entry.title):
            filed[name_key(name)].add((document.reported.any_year, document.reported.quarter))
    owners: dict[str, str] = {}
    for name in sorted(set(names.values()), key=name_key):
        key = name_key(name)
        shorter = (owners[start] for start in accumulate(name_words(name)) if start in owners)
        owner = owners.setdefault(key, next((other for other in shorter if filed[other].isdisjoint(filed[key])), key))
        filed[owner] |= filed[key]
    companies = {name: owners[name_key(name)] for name in names.values()}
    filers = [({*name_words(name)}, company) for name, company in companies.items() if filed[company]]
    for name in [name for name, company in companies.items() if not filed[company]]:
        # A release may say Disney for The Walt Disney Company.
        words = {*name_words(name)}
        if len(holders := {company for whole, company in filers if words <= whole}) == 1:
            companies[name] = holders.pop()
    return companies
