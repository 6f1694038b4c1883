"""Searches corpora beyond this machine: LangChain retrievers, and Bedrock Knowledge Bases by id."""

import logging
from collections.abc import Mapping
from functools import cached_property
from typing import Any, cast

from ....config.redaction import quotable
from ....config.settings import Settings
from ....schema.evidence import Evidence

logger = logging.getLogger(__name__)

KNOWLEDGE_BASE_RESULTS = 10
_SEARCHES = ("vectorSearchConfiguration", "managedSearchConfiguration")
_SOURCE_KEYS = ("source", "x-amz-bedrock-kb-source-uri", "uri", "url", "title")
# LangChain's loaders disagree on whether `page` counts from 0, so it is shown but never taken for the page.
_PAGE_KEYS = ("x-amz-bedrock-kb-document-page-number", "page_number")


class Retrievers:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._given = {f"retriever {n} ({type(r).__name__})": r for n, r in enumerate(settings.retrievers, 1)}
        self._bases = {f"Knowledge Base {id_}": id_ for id_ in settings.knowledge_bases}
        self._searches: dict[str, str] = {}
        """The kind of search that each Knowledge Base has accepted."""
        self.names = [*self._given, *self._bases]

    def search(self, query: str) -> tuple[list[list[Evidence]], list[str]]:
        """Return the results of each retriever that answered, and a warning for each that didn't."""
        results: list[list[Evidence]] = []
        warnings: list[str] = []
        for name in self.names:
            try:
                found = self._given[name].invoke(query) if name in self._given else self._retrieve(name, query)
                results.append([_evidence(d.page_content, d.metadata, name) for d in found if d.page_content.strip()])
            except Exception as error:
                warnings.append(f"The {name} couldn't be searched ({_reason(error)}).")
                logger.info("%s", warnings[-1])
        return results, warnings

    def _retrieve(self, name: str, query: str) -> Any:
        """A vector Knowledge Base and a managed one each refuse the other's search, so the first call finds out which.

        Asking for its type would need one more permission.
        """
        from langchain_aws import AmazonKnowledgeBasesRetriever

        refusals: list[Exception] = []
        for search in [self._searches[name]] if name in self._searches else _SEARCHES:
            config: Any = {search: {"numberOfResults": KNOWLEDGE_BASE_RESULTS}}
            base = AmazonKnowledgeBasesRetriever(
                knowledge_base_id=self._bases[name],
                client=self._client,
                retrieval_config=config,
                min_score_confidence=None,
            )
            try:
                found = base.invoke(query)
            except self._client.exceptions.ValidationException as refusal:
                refusals.append(refusal)
            else:
                self._searches[name] = search
                return found
        raise ExceptionGroup("Every kind of search was refused", refusals)

    @cached_property
    def _client(self) -> Any:
        from botocore.config import Config
        from langchain_aws import utils

        config = Config(connect_timeout=5, read_timeout=30, retries={"mode": "standard"}, max_pool_connections=64)
        return cast(Any, utils).create_aws_client("bedrock-agent-runtime", config=config)


def _reason(error: BaseException) -> str:
    """AWS's own words. Of any other error only its kind, since its message may hold a connection string."""
    if isinstance(error, BaseExceptionGroup):
        return "; ".join(dict.fromkeys(map(_reason, cast(Any, error).exceptions)))
    said = _as_dict(_as_dict(getattr(error, "response", None)).get("Error"))
    return quotable(": ".join(filter(None, (said.get("Code"), said.get("Message"))))) or type(error).__name__


def _evidence(text: str, metadata: Mapping[str, Any], retriever: str) -> Evidence:
    # A Knowledge Base nests its metadata, and gives a place as {"s3Location": {"uri": ...}} or the like.
    known: dict[str, Any] = {}
    for fields in (*_as_dict(metadata.get("location")).values(), metadata.get("source_metadata"), metadata):
        known |= _as_dict(fields)
    source = next((str(known[key]) for key in _SOURCE_KEYS if known.get(key)), retriever)
    page = next((int(known[key]) for key in _PAGE_KEYS if isinstance(known.get(key), int | float)), None)
    label = page or known.get("page_label")
    return Evidence(
        source=source,
        locator=f"page {label}" if label else f"page index {known['page']}" if "page" in known else "",
        page=page,
        heading=str(known.get("title") or "")[:120],
        text=text,
        url=source if source.startswith(("http://", "https://")) else None,
    )


def _as_dict(value: object) -> dict[str, Any]:
    return cast(dict[str, Any], value) if isinstance(value, dict) else {}
