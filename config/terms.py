"""The terms that a user has defined, and which of them a text uses."""

import re
from collections.abc import Mapping


def term_pattern(term: str) -> re.Pattern[str]:
    """Return a pattern that matches the term as whole words, in any case, and in the plural."""
    words = r"[\s-]+".join(map(re.escape, term.split()))
    return re.compile(rf"(?<!\w){words}s?(?!\w)", re.IGNORECASE)


def terms_in(terms: Mapping[str, str], *texts: str) -> dict[str, str]:
    """Return the definitions of the terms that `texts` use, and of those that these definitions use in turn."""
    used: dict[str, str] = {}
    unread = ["\n".join(texts)] if terms else []
    for text in unread:
        new = {term: meaning for term, meaning in terms.items() if term not in used and term_pattern(term).search(text)}
        used |= new
        unread += new.values()
    return used
