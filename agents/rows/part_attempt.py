"""One attempt at a part of an audited document. It is a row, whose columns are the figures that code left open."""

from ...grounding.values import Reading
from ...schema.evidence import Claim
from ...schema.grid import Column
from ...schema.submissions import DraftCell
from .attempt import RowAttempt


class PartAttempt(RowAttempt):
    prompt = "part_worker"

    def look_up(self) -> None:
        """Code has tried already, when it tied the document out."""

    def _check_cell(self, column: Column, draft: DraftCell, period: str) -> tuple[Claim, Reading]:
        # A column's question is a whole sentence, which may name other measures and periods than its figure's.
        return super()._check_cell(Column(name="Value", type=column.type), draft, period)
