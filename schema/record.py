"""What all records share."""

import hashlib
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

Json = dict[str, Any]
Fraction = Annotated[float, Field(ge=0, le=1)]


class Record(BaseModel):
    # Unknown keys are ignored, so that a stored record outlives the version that wrote it.
    model_config = ConfigDict(frozen=True, defer_build=True)

    def but(self, **changes: object) -> Self:
        """Return a copy with `changes`, which are validated. The records that it holds are not checked again."""
        fields = {name: self.__dict__[name] for name in type(self).__pydantic_fields__}
        return self.model_validate(fields | changes, extra="forbid")


def content_id(prefix: str, *parts: object) -> str:
    """Return a short id made from `parts`, on which parallel workers and resumed runs agree."""
    return prefix + hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()[:8]


def validation_problems(error: ValidationError) -> list[str]:
    """Return one line for each invalid field, without its value, which may be secret or invented."""
    return [f"{'.'.join(map(str, problem['loc'])) or 'value'}: {problem['msg']}" for problem in error.errors()]
