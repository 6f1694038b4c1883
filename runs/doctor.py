"""What `vmao doctor` checks. Each finding that isn't `ok` holds its remedy."""

import os
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Literal, NamedTuple

from langchain_core.messages import HumanMessage

from ..agents.calls.caller import OverBudget
from ..agents.calls.failures import diagnose
from ..agents.calls.models import BEDROCK, Model, Models, aws_session, provider_of
from ..agents.calls.prices import cost
from ..agents.meter import Meter
from ..config.extras import install_hint
from ..config.models import Role, model_for
from ..config.redaction import quotable
from ..config.settings import Settings, has_documents
from ..schema.errors import ModelFailure, VmaoError
from ..schema.usage import Allowance, Usage
from ..sources.tables.query import sandbox
from ..tools.tool import GroupOff
from ..tools.toolbox import Toolbox
from . import live_check
from .databases import open_runs

REPLY_SECONDS = 30
_ROLES: dict[Role, str] = {"worker": "model", "verifier": "verifier_model", "fallback": "fallback_model"}


class SetupCheck(NamedTuple):
    state: Literal["ok", "note", "FAIL"]
    """A note is about something that runs can do without."""
    subject: str
    finding: str


def check_setup(settings: Settings, *, live: bool = False) -> Iterator[SetupCheck]:
    """Yield a finding on each part of the set-up. With `live`, the models also research one tiny question."""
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
            yield SetupCheck("FAIL", subject, str(error))


def _models(settings: Settings, live: bool) -> Iterator[SetupCheck]:
    if settings.engine == "extractive":
        yield SetupCheck("ok", "models", "the extractive engine needs none")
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
    models = Models(REPLY_SECONDS)
    with ThreadPoolExecutor() as pool:
        calls = [pool.submit(_model, models, name, setting, settings) for name, setting in chosen.items()]
    found = [call.result() for call in calls]
    yield from found
    answering = [setting for setting, check in zip(chosen.values(), found, strict=True) if check.state != "FAIL"]
    if live and answering:
        yield from _live(settings, answering)


def _live(settings: Settings, answering: Collection[str]) -> Iterator[SetupCheck]:
    """Try the model of each setting in `answering` alone, then all of them in one run."""
    models, spent = Models(live_check.SECONDS), Usage()
    with live_check.trial_settings(settings) as trial:
        for role, setting in _ROLES.items():
            if setting in answering:
                meter = Meter("execute", live_check.allowance_left(trial, spent), live_check.SECONDS)
                yield from _two_turns(models.for_role(trial, role)[0], setting, meter, trial)
                spent += meter.usage
        if "model" in answering:
            report = live_check.run_question(trial, spent)
            state = "ok" if report.status == "complete" else "FAIL"
            yield SetupCheck(state, "live run", f"the report is {report.status}; {_cost_text(report.usage)}")
            yield from (SetupCheck("note", "live run", said) for said in (*report.warnings, *report.gaps))
            spent += report.usage
    yield SetupCheck("ok", "live total", _cost_text(spent))


def _two_turns(model: Model, setting: str, meter: Meter, trial: Settings) -> Iterator[SetupCheck]:
    subject = f"live {setting} {model.name}"
    try:
        live_check.try_as_worker(model, meter, trial)
    except OverBudget:
        yield SetupCheck("FAIL", subject, "the budget ran out before it could be tried: raise max_cost")
    except VmaoError as error:
        yield SetupCheck("FAIL", subject, f"{str(error).rstrip('.')}. The setting `{setting}` chooses another.")
    else:
        yield SetupCheck("ok", subject, f"used tools over {meter.usage.model_calls} turns; {_cost_text(meter.usage)}")
        if model.claude and not meter.usage.cached_tokens:
            yield SetupCheck(
                "note", subject, "read nothing from the prompt cache: this question may be too short for it"
            )


def _cost_text(usage: Usage) -> str:
    tokens = f"{usage.total_tokens:,} tokens ({usage.cached_tokens:,} from the cache)"
    dollars = "an unknown cost" if usage.cost_usd is None else f"${usage.cost_usd:.4f}"
    return f"{usage.model_calls} calls, {tokens}, {dollars}"


def _on_bedrock(name: str) -> bool:
    return provider_of(name)[0] == BEDROCK


def _aws() -> Iterator[SetupCheck]:
    from botocore.exceptions import BotoCoreError, ClientError

    try:
        session = aws_session()
        key = os.environ.get("AWS_BEARER_TOKEN_BEDROCK")
        way_in = "a Bedrock API key" if key else getattr(session.get_credentials(), "method", None)
    except (BotoCoreError, ClientError) as error:
        yield SetupCheck("FAIL", "credentials", f"{quotable(str(error))}. Mend AWS_PROFILE or your AWS configuration.")
        return
    remedy = "set AWS_PROFILE, access keys or AWS_BEARER_TOKEN_BEDROCK, or use --engine extractive"
    yield (
        SetupCheck("ok", "credentials", f"from {way_in}")
        if way_in
        else SetupCheck("FAIL", "credentials", f"none: {remedy}")
    )
    region = session.region_name
    yield (
        SetupCheck("ok", "region", region)
        if region
        else SetupCheck("FAIL", "region", "none: set AWS_REGION, as to us-east-1")
    )


def _model(models: Models, name: str, setting: str, settings: Settings) -> SetupCheck:
    subject = f"{setting} {name}"
    try:
        model, meter = models.get(name, settings), Meter("plan", Allowance(tokens=0), REPLY_SECONDS)
        try:
            meter.in_time(lambda: model.ask([HumanMessage("Say OK.")], (), 16))
        except VmaoError:
            raise
        except Exception as error:
            raise ModelFailure(diagnose(error, model.name, model.chat).explained()) from None
    except VmaoError as error:
        return SetupCheck("FAIL", subject, f"{str(error).rstrip('.')}. The setting `{setting}` chooses another.")
    tokens_in, tokens_out = cost(model, 1_000, 0), cost(model, 0, 1_000)
    if tokens_in is None or tokens_out is None:
        state = "FAIL" if settings.max_cost else "note"
        return SetupCheck(
            state, subject, "answers, but has no known price, which max_cost needs: give it under `prices`"
        )
    return SetupCheck(
        "ok", subject, f"answers; ${tokens_in * 1e3:g} in and ${tokens_out * 1e3:g} out per million tokens"
    )


def _documents(toolbox: Toolbox) -> Iterator[SetupCheck]:
    settings = toolbox.settings
    if settings.docs:
        warnings = toolbox.library.refresh()
        yield SetupCheck("ok", "documents", f"{len(toolbox.library.files())} files can be read")
        yield from (SetupCheck("note", "documents", warning) for warning in warnings)
    elif not has_documents(settings) and "documents" not in settings.mcp_servers:
        yield SetupCheck("note", "documents", "none are set: give --docs, or set `docs` in vmao.toml")
    if has_documents(settings):
        # One search reaches the embedding model and each knowledge base.
        found = toolbox.library.find("revenue")
        yield from (SetupCheck("note" if settings.docs else "FAIL", "search", warning) for warning in found.warnings)


def _web(settings: Settings) -> Iterator[SetupCheck]:
    if not settings.web:
        yield SetupCheck("note", "web", "off: --web turns on search and market data")
        return
    if settings.tavily_api_key or not (remedy := install_hint("web")):
        yield SetupCheck("ok", "web", f"set up to search with {'Tavily' if settings.tavily_api_key else 'no key'}")
    else:
        yield SetupCheck("FAIL", "web", f"search needs TAVILY_API_KEY, or {remedy}")
    if not settings.sec_contact:
        yield SetupCheck("note", "SEC EDGAR", "off: set VMAO_SEC_CONTACT to your name and e-mail address")


def _servers(toolbox: Toolbox) -> Iterator[SetupCheck]:
    for name, server in toolbox.settings.mcp_servers.items():
        if isinstance(tools := toolbox.group(name), GroupOff):
            remedy = "Check its `url`, and that it is running" if server.url else "Run its `command` to see its errors"
            yield SetupCheck("FAIL", f"server {name}", f"{tools} {remedy}.")
        else:
            yield SetupCheck("ok", f"server {name}", f"offers {len(tools)} tools")


def _sandbox(settings: Settings) -> Iterator[SetupCheck]:
    if reason := sandbox.why_off(settings):
        yield SetupCheck("note", "sandbox", f"the Python tool is off: {reason}")
    elif settings.python_sandbox:
        yield SetupCheck("ok", "sandbox", "model-written Python runs under bubblewrap")
    else:
        yield SetupCheck(
            "note", "sandbox", "model-written Python has all your files and network: unset `python_sandbox`"
        )


def _saved_runs(settings: Settings) -> Iterator[SetupCheck]:
    with open_runs(settings):
        yield SetupCheck("ok", "saved runs", "in Postgres" if settings.database_url else f"in {settings.home}")
