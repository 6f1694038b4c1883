"""The operator's settings: arguments, then `VMAO_*` variables, then `vmao.toml`, then defaults."""

import json
import os
import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any, Literal, cast

from platformdirs import user_data_path
from pydantic import BeforeValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, InitSettingsSource, NoDecode, PydanticBaseSettingsSource, SettingsConfigDict
from pydantic_settings import SettingsError as UnparsedVariable

from ..schema.errors import SettingsError
from ..schema.record import validation_problems
from .documents import DocumentSettings
from .models import ModelSettings
from .models import model_for as model_for
from .outside import OutsideSettings
from .policy import Limits, Tuning
from .roster import Agent, McpServer, built_in_agents, check_roster
from .serving import ServingSettings
from .tables import TableSettings
from .unknown import refuse_unknown

Ablation = Literal["verifier", "writer", "dependency_context", "memory", "claim_check"]


def _path_list(value: object) -> object:
    if isinstance(value, str) and value.startswith('["'):
        return json.loads(value)
    if isinstance(value, str):
        return [part for part in value.split(os.pathsep) if part]
    return [value] if isinstance(value, Path) else value


def _full_path(value: object) -> object:
    if isinstance(value, str) and not value.strip():
        raise ValueError("the path is empty")
    return os.path.abspath(os.path.expanduser(value)) if isinstance(value, str | Path) else value


FullPath = Annotated[Path, BeforeValidator(_full_path)]


class Settings(  # pyright: ignore[reportIncompatibleVariableOverride]
    BaseSettings, ModelSettings, Limits, Tuning, DocumentSettings, TableSettings, OutsideSettings, ServingSettings
):
    """Everything that the operator decides. docs/settings.md lists the keys.

    An argument wins over a `VMAO_*` variable, and that over `vmao.toml`. Raises `SettingsError` for an unknown key or a
    bad value.
    """

    model_config = SettingsConfigDict(env_prefix="VMAO_", env_ignore_empty=True, frozen=True, allow_inf_nan=False)

    config: FullPath | None = Field(default=None, description="The settings file, in place of ./vmao.toml.")
    home: FullPath = Field(default_factory=lambda: user_data_path("vmao"), description="Where runs and indexes live.")
    database_url: SecretStr | None = Field(default=None, description="Postgres for saved runs, in place of SQLite.")

    docs: Annotated[tuple[FullPath, ...], NoDecode, BeforeValidator(_path_list)] = Field(
        default=(), description="Folders and files to research."
    )
    web: bool = Field(default=False, description="Turn on the web and market data.")

    agents: dict[str, Agent] = Field(default={}, description="Agents to add to the roster, or to replace in it.")
    mcp_servers: dict[str, McpServer] = Field(default={}, description="MCP servers, by name.")
    ablate: tuple[Ablation, ...] = Field(default=(), description="Parts to turn off for a study. Reports say so.")

    def __init__(self, **values: Any) -> None:
        known = type(self).model_fields
        refuse_unknown("Settings", values, known)
        variables = [name for name in os.environ if name.startswith("VMAO_")]
        refuse_unknown("The environment, or .env,", variables, [f"VMAO_{key.upper()}" for key in known])
        try:
            super().__init__(**values)
        except ValidationError as error:
            for place in (problem["loc"] for problem in error.errors() if problem["type"] == "extra_forbidden"):
                table = McpServer if place[0] == "mcp_servers" else Agent
                refuse_unknown(".".join(map(str, place[:-1])), [str(place[-1])], table.model_fields)
            raise SettingsError(f"Bad setting {'; '.join(validation_problems(error))}.") from None
        except UnparsedVariable as error:
            raise SettingsError(f"A VMAO_ variable that holds a list or table must be JSON: {error}.") from None
        check_roster(roster_of(self), self.mcp_servers)

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        named = init_settings().get("config") or os.environ.get("VMAO_CONFIG")
        path = Path(named or "vmao.toml").expanduser()
        keys = _read(path, settings_cls.model_fields) if named or path.exists() else {}
        return init_settings, env_settings, InitSettingsSource(settings_cls, keys)


def roster_of(settings: Settings) -> dict[str, Agent]:
    """Return the built-in agents and the user's own, by name."""
    return built_in_agents() | settings.agents


def has_documents(settings: Settings) -> bool:
    """Whether there is anything for `search_documents` to search."""
    return bool(settings.docs or settings.retrievers or settings.knowledge_bases)


def with_changes(settings: Settings, /, **changes: Any) -> Settings:
    """Return `settings` with `changes`. Raises `SettingsError` for a bad one."""
    return Settings(**{key: getattr(settings, key) for key in settings.model_fields_set} | changes)


def _read(path: Path, known: Collection[str]) -> dict[str, Any]:
    try:
        keys = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise SettingsError(f"Can't read the settings file {path}: {getattr(error, 'strerror', error)}.") from None
    refuse_unknown(str(path), keys, known)
    # A path in the file is meant from the file, wherever vmao is run.
    if isinstance(docs := _path_list(keys.get("docs")), list):
        keys["docs"] = [path.parent / Path(str(doc)).expanduser() for doc in cast(list[object], docs)]
    if "home" in keys:
        keys["home"] = path.parent / Path(str(keys["home"])).expanduser()
    return keys | {"config": path}
