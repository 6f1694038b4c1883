"""Labels a filing or a release of results with its company, kind and period, from its cover."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta

from ...grounding.parse.calendars import usual_year
from ...grounding.parse.periods import DATE, last_day, mentions, period_in, without_periods
from ...schema.cells import Period
from ..cutting import brief
from ..passage import Passage

_COVER = 8_000
_RESULTS = ", results, "
_BOILERPLATE = re.compile(
    r"(?i)\W*(?:page \d+.*|\d+ (?:of|/) \d+|(?:table of )?contents|for immediate release.*|(?:news|press|media) release"
    r"|(?:strictly )?(?:private (?:and|&) )?confidential|draft|ex(?:hibit)?[ -]?\d[\w.()]*|execution (?:copy|version)"
    r"|(?:media|investor|press)? ?contacts?:.*|https?://\S+|united states|.{0,7})\W*"
)
_FORM = re.compile(r"(?im)^\W*form\s+(\d+)\s?-\s?([a-z](?:/a)?)\b")
LEGAL_FORM = r"(?i:inc|incorporated|corp|corporation|company|plc|ltd|limited|l\.?p|n\.?v|s\.?a|ag|se|co)\b\.?"
_COMPANY = re.compile(
    rf"\b(?!(?i:the company|our|a)\b)(?:\d*[A-Z][\w&'’.-]*,? (?:& )?){{1,5}}{LEGAL_FORM}(?:, {LEGAL_FORM})?"
)
_ABOVE_REGISTRANT = re.compile(r"(?im)^[\W_]*(?!.*(?:commission|file n))(\w.{1,80}?)[\s*_|]*\(exact name of")
_REPORTS = re.compile(
    r"(?im)^[\W_]*((?:[\w&'’.,-]+ ){1,5}?)(?:reports|announces|posts|delivers)\b"
    r"((?:.|\n(?!\n)){0,90}?(?:results|earnings|quarter|year)\b[\s\S]{0,30})"
)
_REPORTED = re.compile(rf"(?i)(fiscal year|quarterly period)\s+ended:?[\s*_]+(?-i:({DATE}))")
_ENDED = re.compile(rf"(?i)\b[\w-]+[\s-](?:months?|weeks?)(?: periods?)?\s+ended\s+(?-i:{DATE})")
_SECTION = re.compile(r"(?im)^ *(?:item \d+[a-z]?\b|notes to (?:the )?(?:\w+ ){0,3}financial statements)")
_SECTION_UNIT = re.compile(
    r"(?i)\((?:all\s|tabular\s)*(?:dollars?|amounts|\$)[^()]{0,40}in\s(?:thousands|millions|billions)[^()]{0,140}\)"
)
_TABLES_UNIT = re.compile(
    r"(?i)\b(?:tabular (?:dollars?|amounts)|(?:dollars|amounts) in (?:the )?tables)[\sa-z]{1,30}?in\s"
    r"(?:thousands|millions|billions)(?:,\sexcept[\sa-z-]{1,40})?"
)


def first_line(text: str) -> str:
    """Return the first line that says something about its document, which "Page 1 of 15" doesn't."""
    lines = (line.strip("#- \t") for line in text.split("\n")[:40])
    return brief(next((line for line in lines if not _BOILERPLATE.fullmatch(without_periods(line).strip())), ""))


def add_labels(passages: list[Passage]) -> list[Passage]:
    """Head each passage with the document's label, if it has one, and with any unit that its section states."""
    text = "\n".join(passage.text for passage in passages)
    if not (label := _filing_label(text) or _release_label(text)):
        return passages
    title = passages[0].heading.partition(" › ")[0]
    return [
        replace(p, heading=" › ".join(filter(None, (label, p.heading.removeprefix(title).strip(" ›"), unit))))
        for p, unit in zip(passages, _section_units(passages), strict=True)
    ]


def is_release_label(label: str) -> bool:
    return _RESULTS in label


def _filing_label(text: str) -> str:
    cover = re.sub("_{3,}", "\n", text[:_COVER])
    if "registrant" not in cover.lower() or not (form := _FORM.search(cover)):
        return ""
    named = _ABOVE_REGISTRANT.search(cover)
    company = named[1] if named else _company(cover, text)
    if reported := _REPORTED.search(re.sub(r"\s+", " ", cover)):
        end = period_in(reported[2])
        when = _period_label(end.but(quarter=4 if "year" in reported[1].lower() else _quarter(end, text)), text)
    else:
        event = re.search(rf"(?is)date of report.{{0,60}}?(?-i:({DATE}))", cover)
        when = " ".join(event[1].split()) if event else ""
    return ", ".join(filter(None, (brief(company, 60), f"{form[1]}-{form[2].upper()}", when)))


def _release_label(text: str) -> str:
    if not (headline := _REPORTS.search(text[:1_500])) or not (stated := mentions(" ".join(headline[2].split()))):
        return ""
    named = stated[0].period
    year = named.year or next((mention.period.year for mention in stated if mention.period.year), None)
    ends = Counter(period_in(" ".join(found.split())).end for found in re.findall(rf"[Ee]nded\s+(?:{DATE})", text))
    if not (end := max((end for end in ends if end[:1].isdigit() and not _is_outlook_date(end, ends)), default="")):
        return f"{headline[1].strip(' ,')}{_RESULTS}{named.but(year=year)}" if year else ""
    is_yearly = "quarter" not in headline[0].lower() and bool(re.search(r"(?i)year\s+ended", text))
    quarter = named.quarter or _quarter(Period(end=end), text, 12 if is_yearly else 3)
    return f"{headline[1].strip(' ,')}{_RESULTS}{_period_label(Period(year=year, quarter=quarter, end=end), text)}"


def _is_outlook_date(end: str, ends: Counter[str]) -> bool:
    """Whether it is a day that an outlook names once, too soon after the period's end to end another."""
    months = {day: 12 * int(day[:4]) + int(day[5:7]) for day in ends if day[:1].isdigit()}
    return any(0 < months[end] - month < 3 and ends[day] > 2 * ends[end] for day, month in months.items())


def _company(cover: str, text: str) -> str:
    """A name on a line of its own, or where the cover has only a logo, the one that the first pages use most."""
    own_line = (line for line in map(str.strip, cover.split("\n")[:25]) if _COMPANY.fullmatch(line))
    named = Counter(name for name in _COMPANY.findall(text[: 5 * _COVER]) if "exchange" not in name.lower())
    return next(own_line, None) or next((name for name, _ in named.most_common(1)), "")


def _quarter(period: Period, text: str, unstated: int = 3) -> int:
    """Which quarter ends on this day, by the longest span that the text reports up to it, or else `unstated` months."""
    spans = (period_in(" ".join(found.split())) for found in _ENDED.findall(text))
    lengths = Counter(span.months for span in spans if span.end == period.end and span.months in (3, 6, 9, 12))
    # A quarterly report may speak of the last twelve months now and then.
    usual = (months or 3 for months, count in lengths.items() if 5 * count > max(lengths.values()))
    return max(usual, default=unstated) // 3


def _period_label(period: Period, text: str) -> str:
    if not (day := last_day(period)):
        return ""
    ended, quarter = date(*day), period.quarter or 4
    year_end = ended + timedelta(days=91 * (4 - quarter))
    year = period.year or usual_year(Period(end=year_end.isoformat())) or _fiscal_year(year_end.year, text)
    written = f"ended {ended:%B} {ended.day}, {ended.year}"
    return f"fiscal {year}; year {written}" if quarter == 4 else f"Q{quarter} fiscal {year}; quarter {written}"


def _fiscal_year(ending_in: int, text: str) -> int:
    """What a company calls its year that ends in January or February: it names that year far more than the next."""
    for prefix in (r"(?i)\bfiscal (?:year )?", r"(?<!, )\b"):
        later, earlier = (len(re.findall(rf"{prefix}{year}\b", text)) for year in (ending_in, ending_in - 1))
        if later + earlier > 5:
            return ending_in if later >= 0.6 * earlier else ending_in - 1
    return ending_in


def _section_units(passages: Sequence[Passage]) -> Iterator[str]:
    """For each passage, the unit that an earlier one stated for the rest of their section."""
    unit = ""
    for passage in passages:
        sections = [*_SECTION.finditer(passage.text)]
        own = [*filter(None, map(_unit_of_section, sections)), *_TABLES_UNIT.finditer(passage.text)]
        # An item of a filing ends the section before it, and that section's unit.
        changes = [(s.start(), "") for s in sections if s[0].strip().lower().startswith("item")]
        changes += [(found.start(), " ".join(found[0].split())) for found in own]
        yield "" if changes else unit
        unit = max(changes)[1] if changes else unit


def _unit_of_section(heading: re.Match[str]) -> re.Match[str] | None:
    """The unit that ends a heading's line, or begins one of the next few."""
    text, end = heading.string, heading.end()
    if not (found := _SECTION_UNIT.search(text, end, end + 330)):
        return None
    *above, before = text[end : found.start()].split("\n")
    is_placed = len(above) < 5 and not before.strip() if above else f"{text}\n"[found.end()] == "\n"
    return found if is_placed else None
