"""The report: self-contained, so that it can be checked and rendered later."""

import json
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError

from ..schema.errors import InputError
from ..schema.record import validation_problems
from ..schema.text import json_text
from .content import ReportContent


class Report(ReportContent):
    """The result of a question, a grid or an audit, with all the claims and evidence that it rests on."""

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a report that was saved as JSON. Raises `InputError` if it is unreadable, or from a newer vmao."""
        try:
            saved: Any = json.loads(Path(path).expanduser().read_bytes())
            match saved:
                case {"format": int(version)} if version > 1:
                    raise InputError(f"{path} is in report format {version}, from a newer vmao: upgrade to open it.")
                case _:
                    return cls.model_validate(saved)
        except OSError as error:
            raise InputError(f"Can't read {path}: {error.strerror}.") from None
        except ValidationError as error:
            raise InputError(f"{path} is not a vmao report: {validation_problems(error)[0]}.") from None
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path} is not a vmao report saved as JSON: {error}.") from None

    def save(self, path: str | Path, *, client: bool = False) -> Path:
        """Write the report in the format that the file's ending names: .md, .html, .json, .docx, .pdf, .xlsx or .csv.

        With `client` it is a copy for outsiders: crops of the sources only, and no paths, plan, searches, cost or ids.
        """
        from .formats import save

        return save(self, path, client=client)

    def to_markdown(self) -> str:
        """Return the report as Markdown, which is also what printing it shows."""
        from .outline import Outline
        from .renderers.markdown import page

        return page(Outline(self))

    def to_json(self) -> str:
        """Return the whole report as the JSON that `load` reads."""
        return json_text(self.model_dump(mode="json"))

    def __str__(self) -> str:
        return self.to_markdown()

    def _repr_html_(self) -> str:
        from .outline import Outline
        from .viewer.viewer import notebook_frame

        return notebook_frame(Outline(self))
