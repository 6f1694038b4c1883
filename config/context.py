"""What a caller may change for one run. Settings belong to the operator, context to the caller."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from ..schema.errors import SettingsError
from ..schema.record import validation_problems
from .policy import Limits, Tuning
from .settings import Settings, model_for
from .unknown import refuse_unknown


class _Choices(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    model: str | None = Field(default=None, description="One of the operator's models, to research and write.")
    verifier_model: str | None = Field(default=None, description="One of the operator's models, to verify.")
    sources: list[str] | None = Field(
        default=None, description="Use only these of the operator's sources: folder names, `web`, server names."
    )

    def __init__(self, **values: Any) -> None:
        refuse_unknown("The run's context", values, type(self).model_fields)
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise SettingsError(f"Bad context {'; '.join(validation_problems(error))}.") from None


_OPTIONAL: dict[str, Any] = {
    name: (field.rebuild_annotation() | None, Field(None, description=field.description))
    for name, field in (Limits.model_fields | Tuning.model_fields).items()
}
Context = create_model(
    "Context", __base__=_Choices, __doc__="Choices for one run. What is left empty is the operator's.", **_OPTIONAL
)


def settings_for_run(settings: Settings, overrides: Mapping[str, object]) -> Settings:
    """Return the settings of one run: the operator's, with the caller's `overrides`.

    Raises `SettingsError` if one isn't the caller's to make. Every node calls this, because a caller can write to the
    state too.
    """
    if not overrides:
        return settings
    changes = Context(**overrides).model_dump(exclude_none=True)
    for key in changes.keys() & Limits.model_fields.keys():
        if (limit := getattr(settings, key)) is not None and changes[key] > limit:
            raise SettingsError(f"A run may lower {key}, but not raise it above the operator's {limit}.")
    roles = [model_for(settings, role) for role in ("worker", "verifier", "fallback")]
    models = [name for name in (*roles, *settings.caller_models) if isinstance(name, str)]
    for key in ("model", "verifier_model"):
        if key in changes and changes[key] not in models:
            raise SettingsError(f"A run's {key} must be one of the operator's: {', '.join(models) or 'none'}.")
    if "model" in changes:
        changes = {"verifier_model": roles[1], "fallback_model": roles[2]} | changes
    if (names := changes.pop("sources", None)) is not None:
        changes |= _only_sources(settings, names)
    return settings.model_copy(update=changes)


def source_names(settings: Settings) -> list[str]:
    """Return the names by which a caller may choose among the sources."""
    others = [name for name in ("web", "retrievers") if getattr(settings, name)]
    return [*(path.name for path in settings.docs), *settings.knowledge_bases, *others, *settings.mcp_servers]


def _only_sources(settings: Settings, names: list[str]) -> dict[str, object]:
    if not set(names) <= set(offered := source_names(settings)):
        raise SettingsError(f"A run's sources must be among the operator's: {', '.join(offered) or 'none'}.")
    return {
        "docs": tuple(path for path in settings.docs if path.name in names),
        "knowledge_bases": tuple(id_ for id_ in settings.knowledge_bases if id_ in names),
        "retrievers": settings.retrievers if "retrievers" in names else (),
        "web": "web" in names,
        "mcp_servers": {name: server for name, server in settings.mcp_servers.items() if name in names},
    }
