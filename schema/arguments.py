"""A record as a tool's arguments: the schema that a model is shown, and what it sends back."""

import json
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, TypeVar, cast

from pydantic import BaseModel, ValidationError

from .errors import ToolError
from .record import Json, validation_problems

M = TypeVar("M", bound=BaseModel)


def parse(model: type[M], arguments: Mapping[str, object]) -> M:
    """Validate a model's arguments, mending a list or object that it sent as a JSON string."""
    try:
        return model.model_validate(_decoded(dict(arguments), schema_of(model)))
    except ValidationError as error:
        raise ToolError(f"Invalid arguments. {'; '.join(validation_problems(error)[:8])}.") from None


def _decoded(value: Any, schema: Json) -> Any:
    if isinstance(value, str) and schema.get("type") in ("array", "object"):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return value
    if isinstance(value, list):
        return [_decoded(item, schema.get("items", {})) for item in cast(list[Any], value)]
    if isinstance(value, dict):
        properties, required = schema.get("properties", {}), schema.get("required", ())
        given = {key: item for key, item in cast(Json, value).items() if item is not None or key in required}
        return {key: _decoded(item, properties.get(key, {})) for key, item in given.items()}
    return value


@lru_cache(maxsize=256)
def schema_of(model: type[BaseModel]) -> Json:
    """The model's JSON schema, without what would cost tokens on every call and tell nothing."""
    schema = model.model_json_schema()
    schema.pop("description", None)
    return _lean(schema, schema.pop("$defs", {}))


def _lean(schema: Json, definitions: Json) -> Json:
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]] | schema
    if len(options := [o for o in schema.get("anyOf", ()) if o != {"type": "null"}]) == 1:
        return _lean(options[0] | {key: value for key, value in schema.items() if key != "anyOf"}, definitions)
    noise = {"$ref", "title", "minLength", "maxLength", "pattern"}
    lean = {key: value for key, value in schema.items() if key not in noise}
    for key in ("default", "additionalProperties"):
        if not lean.get(key):
            lean.pop(key, None)
    if options:
        lean["anyOf"] = [_lean(option, definitions) for option in options]
    if "items" in lean:
        lean["items"] = _lean(lean["items"], definitions)
    if "properties" in lean:
        lean["properties"] = {name: _lean(value, definitions) for name, value in lean["properties"].items()}
    return lean
