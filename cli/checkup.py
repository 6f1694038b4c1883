"""What `vmao doctor` checks. Each finding that isn't `ok` holds its remedy."""

import os
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Literal, NamedTuple

from langchain_core.messages import HumanMessage

from ..agents.caller import OverBudget
from ..agents.failures import diagnose
from ..agents.meter import Meter
from ..agents.models import BEDROCK, Model, Models, aws_session, provider_of
from ..agents.prices import cost
from ..config.extras import lacking
from ..config.models import Role, model_for
from ..config.redaction import quotable
from ..config.settings import Settings, has_documents
from ..runs.databases import open_runs
from ..schema.errors import ModelFailure, VmaoError
from ..schema.usage import Allowance, Usage
from ..sources.tables import sandbox
from ..tools.tool import GroupOff
from ..tools.toolbox import Toolbox
from . import rehearsal

PATIENCE = 30
"""Seconds for a model to answer."""
_ROLES: dict[Role, str] = {"worker": "model", "verifier": "verifier_model", "fallback": "fallback_model"}


class Check(NamedTuple):
    state: Literal["ok", "note", "FAIL"]
    """A note is about something that runs can do without."""
    subject: str
    finding: str


def checks(settings: Settings, *, live: bool = False) -> Iterator[Check]:
    toolbox = Toolbox(settings)
    parts = {
        "models": _models(settings, live),
        "documents": _documents(toolbox),
        "web": _web(settings),
        "servers": _servers(toolbox),
        "sandbox": _sandbox(settings),
        "saved runs": _saved_runs(settings),
    }
    for subject, found in parts.items():
        try:
            yield from found
        except VmaoError as error:
            yield Check("FAIL", subject, str(error))


def _models(settings: Settings, live: bool) -> Iterator[Check]:
    if settings.engine == "extractive":
        yield Check("ok", "models", "the extractive engine needs none")
        return
    chosen: dict[str, str] = {}
    for role, setting in _ROLES.items():
        if name := model_for(settings, role):
            chosen.setdefault(name, setting)
    chosen |= {name: "caller_models" for name in settings.caller_models if name not in chosen}
    if any(map(_on_bedrock, chosen)):
        aws = list(_aws())
        yield from aws
        if any(check.state == "FAIL" for check in aws):
            chosen = {name: setting for name, setting in chosen.items() if not _on_bedrock(name)}
    models = Models(PATIENCE)
    with ThreadPoolExecutor() as pool:
        calls = [pool.submit(_model, models, name, setting, settings) for name, setting in chosen.items()]
    found = [call.result() for call in calls]
    yield from found
    answering = [setting for setting, check in zip(chosen.values(), found, strict=True) if check.state != "FAIL"]
    if live and answering:
        yield from _live(settings, answering)


def _live(settings: Settings, answering: Collection[str]) -> Iterator[Check]:
    """Rehearse the model of each setting in `answering` alone, then all of them in one run."""
    models, spent = Models(rehearsal.SECONDS), Usage()
    with rehearsal.staged(settings) as stage:
        for role, setting in _ROLES.items():
            if setting in answering:
                meter = Meter("execute", rehearsal.left(stage, spent), rehearsal.SECONDS)
                yield from _two_turns(models.for_role(stage, role)[0], setting, meter, stage)
                spent += meter.usage
        if "model" in answering:
            report = rehearsal.whole_run(stage, spent)
            state = "ok" if report.status == "complete" else "FAIL"
            yield Check(state, "live run", f"the report is {report.status}; {_bill(report.usage)}")
            yield from (Check("note", "live run", said) for said in (*report.warnings, *report.gaps))
            spent += report.usage
    yield Check("ok", "live total", _bill(spent))


def _two_turns(model: Model, setting: str, meter: Meter, stage: Settings) -> Iterator[Check]:
    subject = f"live {setting} {model.name}"
    try:
        rehearsal.two_turns(model, meter, stage)
    except OverBudget:
        yield Check("FAIL", subject, "the budget ran out before it could be tried: raise max_cost")
    except VmaoError as error:
        yield Check("FAIL", subject, f"{str(error).rstrip('.')}. The setting `{setting}` chooses another.")
    else:
        yield Check("ok", subject, f"used tools over {meter.usage.model_calls} turns; {_bill(meter.usage)}")
        if model.claude and not meter.usage.cached_tokens:
            yield Check("note", subject, "read nothing from the prompt cache: this question may be too short for it")


def _bill(usage: Usage) -> str:
    tokens = f"{usage.total_tokens:,} tokens ({usage.cached_tokens:,} from the cache)"
    dollars = "an unknown cost" if usage.cost_usd is None else f"${usage.cost_usd:.4f}"
    return f"{usage.model_calls} calls, {tokens}, {dollars}"


def _on_bedrock(name: str) -> bool:
    return provider_of(name)[0] == BEDROCK


def _aws() -> Iterator[Check]:
    from botocore.exceptions import BotoCoreError, ClientError

    try:
        session = aws_session()
        key = os.environ.get("AWS_BEARER_TOKEN_BEDROCK")
        way_in = "a Bedrock API key" if key else getattr(session.get_credentials(), "method", None)
    except (BotoCoreError, ClientError) as error:
        yield Check("FAIL", "credentials", f"{quotable(str(error))}. Mend AWS_PROFILE or your AWS configuration.")
        return
    remedy = "set AWS_PROFILE, access keys or AWS_BEARER_TOKEN_BEDROCK, or use --engine extractive"
    yield Check("ok", "credentials", f"from {way_in}") if way_in else Check("FAIL", "credentials", f"none: {remedy}")
    region = session.region_name
    yield Check("ok", "region", region) if region else Check("FAIL", "region", "none: set AWS_REGION, as to us-east-1")


def _model(models: Models, name: str, setting: str, settings: Settings) -> Check:
    subject = f"{setting} {name}"
    try:
        model, meter = models.get(name, settings), Meter("plan", Allowance(tokens=0), PATIENCE)
        try:
            meter.in_time(lambda: model.ask([HumanMessage("Say OK.")], (), 16))
        except VmaoError:
            raise
        except Exception as error:
            raise ModelFailure(diagnose(error, model.name, model.chat).explained()) from None
    except VmaoError as error:
        return Check("FAIL", subject, f"{str(error).rstrip('.')}. The setting `{setting}` chooses another.")
    tokens_in, tokens_out = cost(model, 1_000, 0), cost(model, 0, 1_000)
    if tokens_in is None or tokens_out is None:
        state = "FAIL" if settings.max_cost else "note"
        return Check(state, subject, "answers, but has no known price, which max_cost needs: give it under `prices`")
    return Check("ok", subject, f"answers; ${tokens_in * 1e3:g} in and ${tokens_out * 1e3:g} out per million tokens")


def _documents(toolbox: Toolbox) -> Iterator[Check]:
    settings = toolbox.settings
    if settings.docs:
        warnings = toolbox.library.refresh()
        yield Check("ok", "documents", f"{len(toolbox.library.files())} files can be read")
        yield from (Check("note", "documents", warning) for warning in warnings)
    elif not has_documents(settings) and "documents" not in settings.mcp_servers:
        yield Check("note", "documents", "none are set: give --docs, or set `docs` in vmao.toml")
    if has_documents(settings):
        # One search reaches the embedding model and each knowledge base.
        found = toolbox.library.find("revenue")
        yield from (Check("note" if settings.docs else "FAIL", "search", warning) for warning in found.warnings)


def _web(settings: Settings) -> Iterator[Check]:
    if not settings.web:
        yield Check("note", "web", "off: --web turns on search and market data")
        return
    if settings.tavily_api_key or not (remedy := lacking("web")):
        yield Check("ok", "web", f"set up to search with {'Tavily' if settings.tavily_api_key else 'no key'}")
    else:
        yield Check("FAIL", "web", f"search needs TAVILY_API_KEY, or {remedy}")
    if not settings.sec_contact:
        yield Check("note", "SEC EDGAR", "off: set VMAO_SEC_CONTACT to your name and e-mail address")


def _servers(toolbox: Toolbox) -> Iterator[Check]:
    for name, server in toolbox.settings.mcp_servers.items():
        if isinstance(tools := toolbox.group(name), GroupOff):
            remedy = "Check its `url`, and that it is running" if server.url else "Run its `command` to see its errors"
            yield Check("FAIL", f"server {name}", f"{tools} {remedy}.")
        else:
            yield Check("ok", f"server {name}", f"offers {len(tools)} tools")


def _sandbox(settings: Settings) -> Iterator[Check]:
    if reason := sandbox.why_off(settings):
        yield Check("note", "sandbox", f"the Python tool is off: {reason}")
    elif settings.python_sandbox:
        yield Check("ok", "sandbox", "model-written Python runs under bubblewrap")
    else:
        yield Check("note", "sandbox", "model-written Python has all your files and network: unset `python_sandbox`")


def _saved_runs(settings: Settings) -> Iterator[Check]:
    with open_runs(settings):
        yield Check("ok", "saved runs", "in Postgres" if settings.database_url else f"in {settings.home}")
