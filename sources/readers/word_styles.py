"""What Word works out from styles and lists, and doesn't store in a paragraph's text."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from .sections import numeral

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


def value(element: Any, *path: str) -> str | None:
    """Return the value of the property at `path`: empty if it has none, and None if it is absent."""
    found = None if element is None else element.find("/".join(W + name for name in path))
    return None if found is None else found.get(f"{W}val", "")


def is_on(setting: str | None) -> bool:
    return setting not in (None, "0", "false", "off")


class Styles:
    def __init__(self, parts: Sequence[Any]) -> None:
        self._styles = {style.get(f"{W}styleId"): style for part in parts for style in part.iter(f"{W}style")}
        self._properties: dict[str | None, dict[str, str]] = {}

    def chain(self, name: str | None) -> Iterator[Any]:
        """Return a style, and those that it is based on."""
        for _ in range(20):
            if (style := self._styles.get(name)) is None:
                return
            yield style
            name = value(style, "basedOn")

    def of_run(self, run: Any, paragraph_style: str | None) -> dict[str, str]:
        """Return a run's properties by name, its own over its styles'."""
        own = _properties(run)
        return self._of_style(paragraph_style) | self._of_style(own.get("rStyle")) | own

    def heading_level(self, name: str | None) -> int | None:
        style = self._styles.get(name)
        # A style's name is English in the file, whatever language Word shows it in.
        name = (value(style, "name") or "").lower()
        if match := re.fullmatch(r"heading (\d)", name):
            return int(match[1])
        outline = value(style, "pPr", "outlineLvl") or ""
        return 0 if name == "title" else int(outline) + 1 if outline.isdecimal() and outline != "9" else None

    def _of_style(self, name: str | None) -> dict[str, str]:
        if name not in self._properties:
            styles = reversed(list(self.chain(name)))
            self._properties[name] = {key: on for style in styles for key, on in _properties(style).items()}
        return self._properties[name]


def _properties(owner: Any) -> dict[str, str]:
    return {str(item.tag).removeprefix(W): item.get(f"{W}val", "") for item in owner.iterfind(f"{W}rPr/*")}


class Numbering:
    """Counts a document's numbered paragraphs, which must be given in order."""

    def __init__(self, parts: Sequence[Any], styles: Styles) -> None:
        self._styles = styles
        self._lists = {item.get(f"{W}numId"): item for part in parts for item in part.iter(f"{W}num")}
        self._definitions = {d.get(f"{W}abstractNumId"): d for part in parts for d in part.iter(f"{W}abstractNum")}
        self._counts: defaultdict[Any, dict[int, int]] = defaultdict(dict)
        """The last number at each level, by definition, since lists that share one continue each other."""
        self._begun: set[tuple[Any, int]] = set()

    def label(self, paragraph: Any) -> str:
        """Return the number that Word shows before a paragraph, with a space, or nothing."""
        owners = [paragraph, *self._styles.chain(value(paragraph, "pPr", "pStyle"))]
        key, depth = (
            next(filter(None, (value(o, "pPr", "numPr", n) for o in owners)), None) for n in ("numId", "ilvl")
        )
        if (own := self._lists.get(key)) is None or (definition := self._definition_of(own)) is None:
            return ""
        levels = {int(level.get(f"{W}ilvl", 0)): level for level in (*definition.iter(f"{W}lvl"), *own.iter(f"{W}lvl"))}
        names = {style.get(f"{W}styleId") for style in owners[1:]}
        at = int(depth or next((n for n, level in levels.items() if value(level, "pStyle") in names), 0))
        if at not in levels:
            return ""
        starts = {n: int(value(level, "start") or 0) for n, level in levels.items()}
        restarts = {int(o.get(f"{W}ilvl", 0)): int(n) for o in own if (n := value(o, "startOverride"))}
        starts |= restarts
        counts = self._counts[definition]
        if at in restarts and (own, at) not in self._begun:
            counts.pop(at, None)
        self._begun.add((own, at))
        counts[at] = counts.get(at, starts[at] - 1) + 1
        for n, level in levels.items():
            if n < at:
                counts.setdefault(n, starts[n])
            elif n > at and at < int(value(level, "lvlRestart") or n):
                counts.pop(n, None)
        if value(levels[at], "numFmt") == "bullet":
            return ""

        def written(match: re.Match[str]) -> str:
            style = value(levels.get(n := int(match[1]) - 1), "numFmt") or ""
            legal = is_on(value(levels[at], "isLgl")) and style != "decimalZero"
            return numeral(counts.get(n, 1), "" if legal else style)

        return (re.sub(r"%([1-9])", written, value(levels[at], "lvlText") or "") + " ").lstrip()

    def _definition_of(self, own: Any) -> Any:
        definition = self._definitions.get(value(own, "abstractNumId"))
        link = value(definition, "numStyleLink")
        return next((d for d in self._definitions.values() if link and value(d, "styleLink") == link), definition)
