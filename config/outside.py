"""Settings for the web and market data."""

import os
from typing import Annotated, Literal

from pydantic import BaseModel, Field, SecretStr

Service = Literal["search", "tavily", "sec", "sec_data", "prices"]
# No user name or password: these are saved with a run, and cited in its report.
BaseUrl = Annotated[str, Field(pattern=r"^https?://[^\s@?#]+$")]


def _tavily_key() -> SecretStr | None:
    return SecretStr(key) if (key := os.environ.get("TAVILY_API_KEY")) else None


class OutsideSettings(BaseModel):
    sec_contact: Annotated[str, Field(pattern=r"^[ -~]+@[ -~]*[!-~]$")] | None = Field(
        default=None, description="Your name and e-mail address, in ASCII. The SEC asks for them with each request."
    )
    tavily_api_key: SecretStr | None = Field(
        default_factory=_tavily_key, description="Search with Tavily first. Also read from TAVILY_API_KEY."
    )
    web_timeout: float = Field(default=30, gt=0, description="Seconds for one download, with its redirects.")
    intranet_hosts: tuple[str, ...] = Field(
        default=(), description="Each a `host` or `host:port` whose pages may be opened though it isn't public."
    )
    service_urls: dict[Service, BaseUrl] = Field(
        default={}, description="A mirror or gateway to use in place of a search or market data service."
    )


def service_url(settings: OutsideSettings, service: Service, default: str) -> str:
    return settings.service_urls.get(service, default).rstrip("/")
