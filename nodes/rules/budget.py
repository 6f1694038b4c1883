"""How the budget is divided. Each step is given its allowance up front, so the sum never passes the limit."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

from ...config.settings import Settings
from ...schema.task import Task
from ...schema.usage import FREE, Allowance, Usage

REPAIR = 0.20
"""The share of the limit that the first round leaves for repairs."""
AMPLE = 500_000
"""Writing and verifying need no more of a larger limit than of this one."""


class Reserves(NamedTuple):
    """The shares of the limit that are held back from workers."""

    writing: float = 0.18
    verifying: float = 0.12


USUAL_RESERVES, NO_RESERVES = Reserves(), Reserves(0, 0)


@dataclass(frozen=True)
class Budget:
    """What is left of a run's limit for each purpose, after what it has `spent`."""

    settings: Settings
    spent: Usage
    reserves: Reserves = USUAL_RESERVES

    @property
    def total(self) -> Allowance:
        return Allowance(tokens=self.settings.max_total_tokens, usd=self.settings.max_cost)

    @property
    def for_writing(self) -> Allowance:
        return self.total - self.spent

    @property
    def for_verifying(self) -> Allowance:
        return self.for_writing - self._reserved(self.reserves.writing)

    @property
    def for_work(self) -> Allowance:
        return self.for_verifying - self._reserved(self.reserves.verifying)

    def shares(self, unfinished: int, least: Allowance, *, first_round: bool) -> tuple[int, Allowance]:
        """Return how many of the unfinished sub-questions can have at least `least`, and the allowance of each."""
        pool = self.for_work
        saving = pool - self.total * REPAIR
        # Saving for repair is no use if it starves the first attempt.
        if first_round and self.settings.max_iterations > 1 and saving.covers(least * 3) >= unfinished:
            pool = saving
        funded = min(unfinished, pool.covers(least)) if least.tokens else unfinished
        return funded, pool / max(funded, 1)

    def trimmed(self, wave: Mapping[str, Allowance]) -> dict[str, Allowance]:
        """Return the wave's allowances, cut in proportion if together they pass what is left for work."""
        pool = self.for_work
        tokens = _scaled_to_fit([each.tokens for each in wave.values()], pool.tokens)
        usd = [each.usd for each in wave.values()]
        if pool.usd is not None:
            usd = _scaled_to_fit([pool.usd if dollars is None else dollars for dollars in usd], pool.usd)
        return {id_: Allowance(tokens=int(n), usd=d) for id_, n, d in zip(wave, tokens, usd, strict=True)}

    def affords_a_round(self, least: Allowance) -> bool:
        return not least.tokens or self.for_work.covers(least) > 0

    def shortfall(self, needed: Allowance) -> str:
        """Return the end of a sentence on what is `needed` and which flag allows it. Empty if there is enough."""
        left = self.for_work
        flags = [f"--max-total-tokens {ceil(needed.tokens / 1000) * 1000}"] if needed.tokens > left.tokens else []
        if left.usd is not None and needed.usd and needed.usd > left.usd:
            flags.append(f"--max-cost {ceil(needed.usd * 100) / 100:.2f}")
        cost = "" if needed.usd is None else f" (${needed.usd:,.2f})"
        return " ".join(flags) and (
            f"takes an estimated {needed.tokens:,} tokens{cost}, which is over the budget. Nothing was spent. "
            f"Allow it with {' '.join(flags)}, or ask for less."
        )

    def _reserved(self, share: float) -> Allowance:
        ample = AMPLE * max(1, self.settings.max_sub_questions // 20)
        return (self.total * share).but(tokens=int(min(self.total.tokens, ample) * share))


def estimated_cost(tasks: Iterable[Task]) -> Allowance:
    """Return what the unfinished rows are likely to take, plus the margin that lets the last one make its call."""
    needs = [task.needs for task in tasks if task.needs and task.has_work_left]
    margin = max((n.least - n.likely for n in needs if n.least.tokens > n.likely.tokens), key=_tokens, default=FREE)
    return sum((each.likely + each.review for each in needs), margin)


def fund_rows(tasks: Sequence[Task], pool: Allowance, most: int) -> dict[str, Allowance]:
    """Return an ample allowance for each of the first `most` rows that `pool` can pay for, with its review.

    If the pool is ample for none, all of it goes to the first row that it can just cover.
    """

    def fits(amount: Allowance) -> bool:
        return not amount.tokens or pool.covers(amount) > 0

    wave: dict[str, Allowance] = {}
    for task in tasks[:most]:
        if task.needs and fits(task.needs.ample + task.needs.review):
            wave[task.id] = task.needs.ample if pool.usd is not None else task.needs.ample.but(usd=None)
            pool -= task.needs.ample + task.needs.review
    last = ({t.id: pool - t.needs.review} for t in tasks if t.needs and fits(t.needs.least + t.needs.review))
    return wave or next(last, wave)


def _tokens(allowance: Allowance) -> int:
    return allowance.tokens


def _scaled_to_fit(amounts: Sequence[float], room: float) -> list[float]:
    amounts, room = [max(0, amount) for amount in amounts], max(0, room)
    asked = sum(amounts)
    return amounts if asked <= room else [amount * room / asked for amount in amounts]
