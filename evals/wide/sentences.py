"""Reading one sentence of a report: whom it names as a yes, and whether it says "none" or "not in the files"."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_NUMBERED = re.compile(r"(.*[^\W\d_])[\W_]*(\d+)")
_LIST = r"(?:[\s,&/]|\b(?:and|or|nor|plus|as well as)\b)"
_SHORTENED = "".join(rf"(?<!\b{word})" for word in ("Inc", "Co", "Corp", "Ltd", "No", "St", "[JSDM]r", "Mt", "[A-Z]"))
_SENTENCE_END = re.compile(rf'{_SHORTENED}[.!?]\s+(?=[A-Z\d"“]|\w+_)')
_CLAUSE_END = re.compile(r"(?i);|\b(?:while|whereas|but|although|though|however)\b")
_ASIDE = re.compile(r"\([^()§]*\)|['’]s\b|\*|\.com\b|,? (?:Inc|Co|Corp|Ltd|plc|Company|Corporation)\b\.?|(?<= )The\b")
_NEAR = r"\W*(?:(?:which|that|all|both|each|also|only|whose \w+(?: \w+)?)\W+)*"
_NOT = r"(?:(?:do|does|did|is|are|was|were|has|have|had|could)(?: not|n['’]t)|\w+ no(?!-| less| fewer| later))"
_LOWER = r"(?:fell|declined|decreased|dropped|shrank|lower|below|under|less than|short of|flat|unchanged)"
_DENIED_AFTER = re.compile(
    rf"(?i){_NEAR}(?:{_NOT}\b|(?:no|not|none|lacks?|lacked|omits?)\b|(?:is|are) silent|says? nothing"
    r"|(?:mention|come)\w* (?:it|close)\b)"
)
_LOWER_AFTER = re.compile(
    rf"(?i)(?:(?!\b(?:above|over|exceed\w*|higher|rose|grew|increased|more)\b)[^§])*?\b{_LOWER}\b(?! (?:at|for|in)\W*$)"
)
_DENIED_BEFORE = re.compile(
    r"(?i)(?:\b(?:not|neither|nor|except|excluding|unlike|other than|apart from|rather than|ahead of|without|says? no"
    r"|lea?[vf]\w+ out|omit\w*)(?: (?:for|in|at|by|does|do|did))?"
    r"|\b(?:no|not|none|absent|missing)\b[^§:,]*\b(?:in|from|for|of)"
    r"|\b(?:without|with no|lacking|that do not|that lack)\b[^§:,]*\b(?:is|are))\W*$"
)
_NEEDS_CONSENT = re.compile(r"(?i)[^§]*\b(?:without|unless)\b[^§]*\b(?:consent|approv|notice to|notif)")
_ALL_BUT = re.compile(r"(?i)\b(?:all|every|each)\b([^§;:]*?)\b(?:except|but|other than|apart from)(?: for)?\W*$")
_SCOPE = re.compile(r"(?i)\W*(?:out of|of|among|across|between)\b[^§]*$")
_NONE = re.compile(
    r"(?i)^\W*(?:none|zero|no one|not one|not a single)\b|\bno\b[^;]* in any\b|\b(?:none|not one|not any) of\b"
    r"|\b(?:is|are|was):? none\b|, none\b"
    r"|(?:^\W*|, |\bthere (?:is|are|was|were) )(?:no|0) (?:\w+ ){0,2}?(?:contract|agreement|compan|filing)"
)
_COUNTS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_NUMBER = rf"(?:\d{{1,3}}|{'|'.join(_COUNTS)})"
_FILES = r"(?:contracts?|agreements?|compan(?:y|ies)|filings?|files?|them)"
_COUNT = re.compile(
    rf"(?i)(?<![\w$.,-])(?P<number>{_NUMBER})(?: (?:out )?of (?:the |these )?(?:{_NUMBER}(?: {_FILES})?|{_FILES})\b"
    rf"| {_FILES}\b| in (?:all|total)\b|(?= (?:do|did|ha[sdv]|says? yes)|:)|(?<!one)(?=\.?$))"
)
_OUT_OF = re.compile(r"(?i)\b(?:of|among|all|the|these|other|remaining|section|article|clause)\s+$")
_SOURCES = r"(?:files?|filings?|documents?|sources?|reports?|10-Ks?)"
_LACKING = re.compile(
    rf"(?i)\bnot (?:\w+ )?(?:in|among) (?:the|these) (?:\w+ )?{_SOURCES}|\bno (?:[\w'’-]+ ){{0,5}}?{_SOURCES}\b"
    rf"|\b{_SOURCES} (?:\w+ )?(?:lacks?|(?:do|does)(?: not|n['’]t) (?:include|contain|hold|give|cover)|\w+ no)\b"
    r"|\b(?:can ?not|can['’]t|could not|couldn['’]t) be (?:determined|computed|calculated|given|found|answered)"
    r"|\b(?:unavailable|not available|not provided|not found|is missing|is absent)\b"
)


class Named(NamedTuple):
    yes: list[str]
    """In the order of the sentence."""
    no: list[str]


def sentences_in(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(text) if sentence.strip()]


def in_digits(text: str) -> str:
    """Return the text with each small number that is spelled out written as digits."""
    return re.sub(rf"(?ia)\b(?:{'|'.join(_COUNTS)})\b", lambda word: str(_COUNTS.index(word[0].lower())), text)


def says_none(sentence: str) -> bool:
    return bool(_NONE.search(sentence))


def says_all(sentence: str) -> bool:
    return bool(re.match(r"(?i)\W*(?:all|every|each)\b", sentence)) and not denies(sentence)


def says_lacking(sentence: str) -> bool:
    """Whether it says that the files don't hold something. "None" at its start outweighs that."""
    return bool(_LACKING.search(sentence)) and not re.match(r"(?i)\W*none\b(?! of the files)", sentence)


def mentioned(sentence: str, among: Sequence[str]) -> list[str]:
    """Return those of `among` that it names, in its order, whatever it says of them."""
    return list(dict.fromkeys(name for _, _, name in _mentions(sentence, among)))


def starts_with_name(sentence: str, among: Sequence[str]) -> bool:
    return any(start == 0 for start, _, _ in _mentions(sentence, among))


def named(sentence: str, among: Sequence[str], *, of_amounts: bool = False) -> Named:
    """Return those of `among` that it gives as a yes, and those that it denies.

    Each list of names is judged by the words on either side of it. With `of_amounts`, "fell" or "below" denies too.
    """
    lists, marked = _lists(sentence, among)
    between = _ASIDE.sub("", marked).split("§")
    yes: list[str] = []
    no: list[str] = []
    for number, names in enumerate(lists):
        before, after = _CLAUSE_END.split(between[number])[-1], _CLAUSE_END.split(between[number + 1])[0]
        if not number and _SCOPE.match(before) and len(names) == len(among):
            continue  # "Of A, B and C, ..." only repeats the question.
        if not number and (rest := _ALL_BUT.search(between[0])) and not denies(rest[1]):
            return Named([name for name in among if name not in names], names)
        is_exception = says_none(between[0]) and re.search(r"(?i)\b(?:except|other than|apart from)\b", before)
        if says_none(between[0]) and not between[0].endswith("of ") and not number and not is_exception:
            return Named([], mentioned(sentence, among))  # "None, though A comes close."
        sides = ((_DENIED_BEFORE.search(before), before), (_DENIED_AFTER.match(after), after))
        # "May not assign without consent" is what such a clause says.
        is_denied = any(denial and not _NEEDS_CONSENT.match(words) for denial, words in sides)
        is_lower = of_amounts and (_LOWER_AFTER.match(after) or re.search(rf"(?i)\b{_LOWER} (?:at|for|in)\W*$", before))
        (no if (is_denied or is_lower) and not is_exception else yes).extend(names)
    return Named([name for name in dict.fromkeys(yes) if name not in no], no)


def count_in(sentence: str, among: Sequence[str]) -> int | None:
    """Return how many files it says qualify: not how many there are, or how many don't."""
    _, text = _lists(sentence, among)
    stated = (
        int(in_digits(count["number"]))
        for count in _COUNT.finditer(text)
        if not _OUT_OF.search(text[: count.start()]) and not _DENIED_AFTER.match(text[count.end() :])
    )
    return next(stated, None)


def denies(sentence: str) -> bool:
    """Whether a sentence that names no file says that something is not there."""
    is_negative = re.search(rf"(?i)\b(?:{_NOT}|lacks?|silent|nothing)\b", sentence)
    return bool(is_negative) and not _NEEDS_CONSENT.match(sentence)


def _lists(sentence: str, among: Sequence[str]) -> tuple[list[list[str]], str]:
    """The runs of names in it, and the sentence with § in place of each run."""
    sentence = sentence.replace("§", " ")
    lists: list[list[str]] = []
    marked, reached = "", 0
    for start, end, name in _mentions(sentence, among):
        gap = _ASIDE.sub("", sentence[reached:start])
        # In "... are A and B, and C does not", a second "and" starts another clause.
        is_new_clause = bool(lists) and marked.endswith("§&") and "," in gap
        if (
            lists
            and re.fullmatch(rf"(?i)(?:{_LIST}|\.\w{{2,4}}\b)*", gap)
            and not is_new_clause
            and name not in lists[-1]
        ):
            lists[-1].append(name)
            marked = marked.removesuffix("&") + "&" * ("and" in gap)
        else:
            lists.append([name])
            marked = f"{marked.removesuffix('&')}{sentence[reached:start]}§"
        reached = end
    return lists, re.sub(r"§\.(?:pdf|docx|txt|md)\b", "§", marked.removesuffix("&") + sentence[reached:])


def _mentions(sentence: str, among: Sequence[str]) -> list[tuple[int, int, str]]:
    found = sorted(
        ((match.start("name"), match.end("name"), name) for name in among for match in _spellings(name, sentence)),
        key=lambda mention: (mention[0], -mention[1]),
    )
    return [mention for n, mention in enumerate(found) if all(mention[0] >= end for _, end, _ in found[:n])]


def _spellings(name: str, sentence: str) -> list[re.Match[str]]:
    """Where it is named: BESTBUY as "Best Buy", AMD by its words, and contract_012 as in "contracts 7 and 12"."""
    letters = [re.escape(letter) for letter in name if letter.isalnum()]
    joint = r"(?:[\W_]{0,3}|\ and\ )"
    forms = [rf"(?i)(?<![^\W_])(?P<name>{joint.join(letters)})(?![^\W_])"]
    if name.isalpha() and 3 <= len(name) <= 4:
        forms.append(rf"\b(?P<name>{' '.join(f'{letter.upper()}[a-z]+' for letter in letters)})\b")
    if numbered := _NUMBERED.fullmatch(name):
        word, number = rf"\b{re.escape(numbered[1])}s?[\s_#-]*(?:nos?\. ?)?", rf"_?0*{int(numbered[2])}(?![\d%]|[.,]\d)"
        forms.append(rf"(?i)(?P<name>{word}{number})")
        forms.append(rf"(?i){word}(?:_?\d+(?: \([^()]*\))?{_LIST}+)+(?P<name>{number})(?! (?:of|in all|in total)\b)")
    return [match for form in forms for match in re.finditer(form, sentence)]
