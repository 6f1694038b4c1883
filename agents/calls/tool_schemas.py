"""A tool's arguments in a form that every provider accepts."""

from typing import Any, cast

from ...schema.record import Json

_NOT_AT_THE_TOP = ("anyOf", "oneOf", "allOf", "not", "enum", "$ref")


def plain_object(schema: Json) -> Json:
    """`schema` as one object with properties, since Claude and OpenAI refuse a choice or a reference at the top.

    Each alternative's properties are offered, and only what all of them require is required. The result may allow
    more than `schema` did, so the tool still checks its own arguments.
    """
    return _flattened(schema, schema, frozenset())


def _flattened(schema: Json, root: Json, followed: frozenset[str]) -> Json:
    def flat(members: list[Any], also: str = "") -> list[Json]:
        return [_flattened(cast(Json, m), root, followed | {also}) for m in members if isinstance(m, dict)]

    parts, reference = flat(schema.get("allOf", [])), schema.get("$ref", "")
    if reference and reference not in followed:
        folder, _, name = reference.removeprefix("#/").partition("/")
        parts += flat([root.get(folder, {}).get(name)], reference)
    choices = flat([*schema.get("anyOf", ()), *schema.get("oneOf", ())])
    forms: dict[str, list[Json]] = {}
    for member in (schema, *parts, *choices):
        for name, form in member.get("properties", {}).items():
            if form not in forms.setdefault(name, []):
                forms[name].append(form)
    needs: list[list[str]] = [choice.get("required", []) for choice in choices]
    required = [name for member in (schema, *parts) for name in member.get("required", ())]
    required += [name for need in needs for name in need if all(name in other for other in needs)]
    plain = {key: value for key, value in schema.items() if key not in _NOT_AT_THE_TOP}
    plain |= {"type": "object", "properties": {n: f[0] if len(f) == 1 else {"anyOf": f} for n, f in forms.items()}}
    if required:
        plain["required"] = list(dict.fromkeys(required))
    if needs and all(set(need) - set(required) for need in needs):
        rule = f"Give {', or '.join(' and '.join(need) for need in needs)}."
        plain["description"] = f"{schema.get('description', '')} {rule}".strip()
    return plain
