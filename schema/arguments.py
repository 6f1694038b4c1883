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
    """Return a model's tool arguments as a record, decoding a list or object that was sent as a JSON string.

    Raises `ToolError`, naming the invalid fields.
    """
    try:
        return model.model_validate(_decode_strings(dict(arguments), schema_of(model)))
    except ValidationError as error:
        raise ToolError(f"Invalid arguments. {'; '.join(validation_problems(error)[:8])}.") from None


def _decode_strings(value: Any, schema: Json) -> Any:
    if isinstance(value, str) and schema.get("type") in ("array", "object"):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return value
    if isinstance(value, list):
        return [_decode_strings(item, schema.get("items", {})) for item in cast(list[Any], value)]
    if isinstance(value, dict):
        properties, required = schema.get("properties", {}), schema.get("required", ())
        given = {key: item for key, item in cast(Json, value).items() if item is not None or key in required}
        return {key: _decode_strings(item, properties.get(key, {})) for key, item in given.items()}
    return value


@lru_cache(maxsize=256)
def schema_of(model: type[BaseModel]) -> Json:
    """Return a record's JSON schema, without the parts that would cost tokens on every call and tell nothing."""
    schema = model.model_json_schema()
    schema.pop("description", None)
    return _trim_schema(schema, schema.pop("$defs", {}))


def _trim_schema(schema: Json, definitions: Json) -> Json:
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]] | schema
    if len(options := [o for o in schema.get("anyOf", ()) if o != {"type": "null"}]) == 1:
        return _trim_schema(options[0] | {key: value for key, value in schema.items() if key != "anyOf"}, definitions)
    noise = {"$ref", "title", "minLength", "maxLength", "pattern"}
    lean = {key: value for key, value in schema.items() if key not in noise}
    for key in ("default", "additionalProperties"):
        if not lean.get(key):
            lean.pop(key, None)
    if options:
        lean["anyOf"] = [_trim_schema(option, definitions) for option in options]
    if "items" in lean:
        lean["items"] = _trim_schema(lean["items"], definitions)
    if "properties" in lean:
        lean["properties"] = {name: _trim_schema(value, definitions) for name, value in lean["properties"].items()}
    return lean
