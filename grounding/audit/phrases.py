"""Which words of a writer's long sentence are about each of its figures.

The check reads a claim, which says one thing. A memo's sentence says several, so it is first cut where a reader would
pause, and the words that are cut off become background.
"""

import re
from collections.abc import Iterator, Sequence

from ..parse.figures import Figure
from ..parse.notation import blank_out
from ..parse.sentences import DOWN, MOVE_AFTER, OTHER_BASIS, UP, Description, describe, descriptions
from ..parse.terms import CHANGE, DATA, Wording, glossary, stem
from ..parse.timing import RELATIVE
from ..parse.vocabulary import HEDGES, either

ROUGHLY = rf"(?:(?:{either(HEDGES)}|just|only|barely|an?|the|[a-z]+ly)\s){{0,3}}"
_VERB = re.compile(
    rf"\b(?:is|are|was|were|has|have|had|did|does|will|would|can|{'|'.join(DATA['verbs'].split())}"
    rf"|(?!(?:{'|'.join(DATA['qualifying'].split())}|consolidated|related|based|combined)\b)[a-z]{{3,}}ed)\b"
)
_PAUSE = re.compile(
    r"[,:]\s|\s[—–]\s|—|\s(?=(?:and|but|while|whereas|so|yet|although|though|because|which|that|with|as(?! of| at))\s)"
)
_OF = re.compile(rf"(?i)\b(?:of|at)\s{ROUGHLY}\(?\Z")
_QUALIFIES = re.compile(r"\s(?:in|for|at|from|on|per|of|a share|a year|a month|worldwide|last|this|during|across)\b")
_TAIL = re.compile(
    r"[,;:(—]|\s(?:and|or)\s(?:[a-z]+ed|is|are|was|were|ha[sd]|kept|took|made|spent|still|then|the|its|an?)\b"
    r"|\s(?:is|are|was|were|has|have|had|will|would|that|which|so|since|while|but|whereas|with|when|where|because|due"
    r"|despite|after|(?<!year )before(?! tax)|amid"
    r"|thanks|driven|helped|led|reflecting|mainly|primarily|largely|partly|owing"
    r"|including|versus|vs|against|compared|than|up|down|as(?! of| at| an? (?:percent|share))|to(?! s\w+holders))\b"
    r"|\s(?:on|from)\s(?:higher|lower|stronger|weaker|better|the back)|\s–\s"
)
_LINK = re.compile(rf"\s(?:from|on)\s{ROUGHLY}(?:[a-z]+\s(?:[a-z]+\s)?of\s)?\Z|\s(?:and|or)\s(?!.*\s(?:and|or)\s)")
_MOVED_BY = re.compile(
    rf"(?i)\b(?:{UP}|{DOWN}|changed|widened|narrowed|gained|advanced|eased|contracted|tumbled|soared|leapt)"
    rf"\s(?:by\s)?{ROUGHLY}\Z"
    rf"|\b(?:gain|jump|advance|improvement|rise|fall|drop|dip|contraction|reduction|swing) of\s{ROUGHLY}\Z"
)
_MOVED = re.compile(
    rf"(?i)\s(?:year-o\w+-year\s)?(?:{MOVE_AFTER}|jump|growth|improvement|reduction|above|below|ahead|yoy)\b"
)
_FALLS = re.compile(rf"(?i)\b(?:{DOWN}|less|below|dip|contract\w+|eased|tumbled|collapsed|slumped|narrowed|cut)\b")
_MOVES = re.compile(rf"(?i)\b(?:{UP}|{DOWN}|chang\w+|widen\w+|narrow\w+|cut|rais\w+|lift\w+|expand\w*|or)\b")
_RESTATED = re.compile(rf"(?:,?\s\(?(?:or|representing|equal to|which is|i\.e\.,?)\s(?:by\s)?|\s\(){ROUGHLY}\(?")
_TO_A_LEVEL = re.compile(r",? to [$€£]?\d")
_OTHER_BASIS = re.compile(rf"(?i)\b(?:{OTHER_BASIS})\b")
_REFERS_TO_LAST = re.compile(r"\b(?:from|to|or|versus|vs|against|compare[sd]|than|before|earlier|ago|prior)\b|\(")
_OF_THE_LAST = frozenset({CHANGE, "per_share", stem("basic"), stem("diluted")})


def describe_figures(text: str, figures: Sequence[Figure]) -> dict[int, tuple[Description, str]]:
    """Return each figure's description and the words that are about it, keyed by where the figure starts."""
    whole, bare = descriptions(text, figures), blank_out(text, ((figure.start, figure.end) for figure in figures))
    found: dict[int, tuple[Description, str]] = {}
    last: Description | None = None
    for figure, (start, end) in zip(figures, _word_spans(text, figures), strict=True):
        before, after = re.sub(rf"(?i)\b{either(HEDGES)}\s\Z", "", bare[start : figure.start]), bare[figure.end : end]
        move = _MOVED_BY.search(before) or _MOVED.match(text, figure.end)
        move = None if move and move[0].lower().startswith("gain of") and not figure.rate else move
        if figure.rate and not move and _TO_A_LEVEL.match(text, figure.end):  # As in "collapsed 28% to $4 billion".
            move = re.search(r"\b[a-z]+ed\s(?:(?!(?:from|of|at|to|between)\b)[\w&-]+\s){0,3}\Z", before)
        words = f"{before}{' %' * bool(figure.rate)} {after}"
        is_noun = move and (move[0].endswith("of ") or move[0].startswith(" "))
        measured = words.replace(move[0].strip(), " ") if move and is_noun else words
        this = describe(f"{RELATIVE.sub(' ', measured)} , {' '.join(_OTHER_BASIS.findall(text, 0, end))}")
        own, said = this.own, whole[figure.start]
        if last and not own.needed - _OF_THE_LAST - glossary().read(said.subject).terms:
            # Nothing names its measure, so it is the last figure's, if it is that again in another form or period.
            # The words that link the two may be "from", or the "at" of "8% higher at $5".
            is_linked = _REFERS_TO_LAST.search(words) or (CHANGE in last.own.needed and _OF.search(before))
            if is_linked or move or own.needed or figure.rate or (said.periods != last.periods and not said.is_implied):
                own = last.own._replace(needed=last.own.needed - {CHANGE} | own.needed)
                this = this._replace(negative=this.negative or (last.negative and CHANGE not in last.own.needed))
            else:
                own = Wording(optional=own.optional)
        if move or (re.search(rf"\bby\s{ROUGHLY}\Z", before) and _MOVES.search(text, 0, figure.start)):
            own = own._replace(needed=own.needed | {CHANGE})
        direction = move[0] if move else re.sub(r"(?i)\b(?:less|below)\b", "", words)
        negative = bool(_FALLS.search(direction)) if CHANGE in own.needed else this.negative
        if last and CHANGE in last.own.needed and _RESTATED.fullmatch(before):  # As in "up $5 million, or 8%".
            own, negative = last.own, last.negative
        last = said._replace(own=own, negative=negative or figure.sign < 0)
        is_unclear = "respectively" in text and not said.own.needed
        found[figure.start] = said if is_unclear else last, words
    return found


def _word_spans(text: str, figures: Sequence[Figure]) -> Iterator[tuple[int, int]]:
    """Where the words about each figure begin and end."""
    low = 0
    for figure, following in zip(figures, [*figures[1:], None], strict=False):
        start = low = max(low, text.rfind(";", low, figure.start) + 1)
        for pause in _PAUSE.finditer(text, low, figure.start):
            rest = glossary().read(text[pause.end() : figure.start]).needed - {CHANGE}
            is_clause = _VERB.search(text, start, pause.start()) or (low and start == low and pause[0][0] == ",")
            is_clause = is_clause or (pause[0][0] == ":" and text.count(" ", start, pause.start()) > 4)
            start = pause.end() if is_clause and rest else start
        limit = following.start if following else len(text)
        stop = _TAIL.search(text, figure.end, limit) or (following and _LINK.search(text, figure.end, limit))
        low = figure.end if text.startswith((" and ", " or "), figure.end) else stop.start() if stop else limit
        # After "sales of 5", the next words are the sentence's verb, unless they say where or when.
        is_named = (figure.currency or figure.rate) and _OF.search(text, start, figure.start)
        low = figure.end if is_named and not _QUALIFIES.match(text, figure.end) else low
        yield start, low
