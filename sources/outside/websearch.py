"""Web and news search: Tavily when there is a key, then the engines that ddgs can read without one."""

import logging
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime
from functools import partial
from typing import Any, Literal
from urllib.parse import quote

from pydantic import AliasChoices, BaseModel, Field

from ...config.extras import install_hint
from ...config.outside import service_url
from ...config.settings import Settings
from ...schema.evidence import Evidence
from .download import ServiceUnavailable, check_status, download

logger = logging.getLogger(__name__)

Recency = Literal["day", "week", "month", "year"]

# Not Bing News, whose "5 hours ago" ddgs reads as five days, nor Mojeek, which has no time filter.
_ENGINES = {"text": ("DuckDuckGo", "Brave", "Yahoo"), "news": ("DuckDuckGo", "Yahoo")}
_SNIPPET = 1_200


class _Hit(BaseModel):
    """A result under Tavily's names, or those of ddgs."""

    url: str = Field(validation_alias=AliasChoices("url", "href"))
    title: str | None = None
    content: str | None = Field(None, validation_alias=AliasChoices("content", "body"))
    published_date: str | None = Field(None, validation_alias=AliasChoices("published_date", "date"))


class _Hits(BaseModel):
    results: list[_Hit]


def search(
    query: str, settings: Settings, *, news: bool = False, recency: Recency | None = None, k: int = 6
) -> tuple[list[Evidence], list[str]]:
    """Return the first service's hits, and a warning for each that failed before it. Raises `ToolError` if all do."""
    category = "news" if news else "text"
    services: dict[str, Callable[[str], list[_Hit]]] = {}
    if key := settings.tavily_api_key:
        request = {"query": query, "topic": "news" if news else "general", "time_range": recency, "max_results": k}
        services["Tavily"] = partial(_ask_tavily, request, key.get_secret_value(), settings)
    for name in _ENGINES[category]:
        services[f"{name} search"] = partial(_ask_engine, category, name.lower(), query, recency, settings)
    failures: list[str] = []
    for service, ask in services.items():
        try:
            hits = {hit.url: hit for hit in ask(service) if hit.url.startswith(("http://", "https://"))}
            if found := [_evidence(hit) for hit in hits.values() if hit.title or hit.content]:
                return found[:k], [f"{failure} {service} was used instead." for failure in failures]
            # A page that asks for a captcha parses just as one with no hits does.
            raise ServiceUnavailable(service, "sent an empty reply")
        except ServiceUnavailable as failure:
            logger.info("%s", failure)
            failures.append(str(failure))
    causes = " ".join(failures).removesuffix(".")
    raise ServiceUnavailable("A web search", f"failed, which doesn't show that there is nothing to find. {causes}")


def _ask_tavily(request: dict[str, Any], key: str, settings: Settings, service: str) -> list[_Hit]:
    # Tavily's own `answer` isn't asked for: a model writes it, so it is no evidence.
    url = f"{service_url(settings, 'tavily', 'https://api.tavily.com')}/search"
    given = {name: value for name, value in request.items() if value}
    reply = download(service, url, settings, json=given, headers={"Authorization": f"Bearer {key.strip()}"})
    return reply.parsed(_Hits).results


def _ask_engine(
    category: str, name: str, query: str, recency: Recency | None, settings: Settings, service: str
) -> list[_Hit]:
    """Ask one engine. `DDGS.text` would report a throttled or blocked one as "No results found"."""
    if remedy := install_hint("web"):
        raise ServiceUnavailable(service, f"needs {remedy}")
    from ddgs.engines import ENGINES
    from ddgs.exceptions import DDGSException, TimeoutException

    if name not in ENGINES[category]:
        raise ServiceUnavailable(service, "is turned off in this version of ddgs")
    engine: Any = ENGINES[category][name](timeout=max(1, round(settings.web_timeout / len(_ENGINES[category]))))
    send = engine.http_client.request

    def request(method: str, url: str, **options: Any) -> Any:
        if gateway := service_url(settings, "search", ""):
            url = f"{gateway}/{url.partition('://')[2]}"
        try:
            response = send(method, url, **options)
        except TimeoutException:
            raise ServiceUnavailable(service, "didn't answer in time") from None
        except DDGSException:
            raise ServiceUnavailable(service, "can't be reached") from None
        check_status(service, response.status_code)
        return response

    engine.http_client.request = request
    try:
        rows: list[Any] = engine.search(query, timelimit=recency and recency[0]) or []
        return [_Hit.model_validate(vars(row)) for row in rows]
    except ServiceUnavailable:
        raise
    except Exception:
        # Each engine scrapes in its own way, and fails in its own way on a page that it doesn't expect.
        raise ServiceUnavailable(service, "sent a reply that isn't a list of results") from None


def _evidence(hit: _Hit) -> Evidence:
    # ddgs unquotes URLs, and a quotation mark or space would end this one early where it is read from text.
    url = quote(hit.url, safe="%/:?#[]@!$&()*+,;=")
    content = (hit.content or "").strip()
    if len(content) > _SNIPPET:
        content = f"{content[:_SNIPPET].rpartition(' ')[0] or content[:_SNIPPET]} …"
    text = f"{hit.title or ''}\n{content}".strip()
    return Evidence(source=url, locator="search snippet", text=text, url=url, date=_day(hit.published_date or ""))


def _day(stamp: str) -> str | None:
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError):
            return parse(stamp).date().isoformat()
    return None
