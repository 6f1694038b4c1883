"""How much of what is true the claim check keeps, how much of what is false it stops, and how fast.

    python benchmarks/grounding.py DATA [--seed N] [--misses]
    python benchmarks/grounding.py DATA --verifier

DATA holds tatqa/calculations.jsonl and traps.jsonl. With --verifier, the traps that code accepts go, shuffled and
unlabelled, to the verifier model that the environment names.
"""

import argparse
import random
import re
import statistics
import time
from collections import Counter, defaultdict
from decimal import Decimal
from pathlib import Path

from filings import lines, share

import vmao
from vmao.grounding.calculate.calculations import calculations
from vmao.grounding.claims import Ungrounded, ground
from vmao.schema.evidence import ID, Citation, Claim, Evidence
from vmao.schema.submissions import DraftClaim

CALLS = 3
YEAR = re.compile(r"(?<!\d)20[0-2]\d(?!\d)")
AMOUNT = re.compile(r"[$€£]? ?\(?\$?(\d{1,3}(?:,\d{3})*(?:\.\d+)?) ?%?\)? ?%?")


def grounded(text, passage, quotes, expression=None, **place):
    """A claim as a worker submits it: its outcome, and the evidence that it was shown."""
    evidence = Evidence(**{"source": "extract", "text": passage} | place)
    shown = {evidence.id: evidence}
    citations = [Citation(id=evidence.id, quote=quote) for quote in quotes]
    try:
        results = calculations(expression, citations, shown) if expression else []
    except Ungrounded as error:
        return error, shown
    shown |= {result.id: result for result in results}
    citations += [Citation(id=result.id) for result in results]
    return ground(DraftClaim(text=text, citations=citations), shown), shown


def altered(digits, chance):
    """The number with one of its significant digits changed."""
    first = re.search(r"[1-9]|0$", digits).start()
    at = chance.choice([n for n in range(first, len(digits)) if digits[n].isdigit()])
    others = [d for d in "0123456789"[at == first :] if d != digits[at]]
    return digits[:at] + chance.choice(others) + digits[at + 1 :]


def result_claim(row, answer):
    unit = {"percent": "%", "": ""}.get(row["scale"], f" {row['scale']}")
    return f"The result is {answer}{unit}."


def calculation_cases(row, chance):
    quotes = [operand["quote"] for operand in row["operands"]]
    answer = f"{Decimal(str(row['answer'])):f}"
    yield "right calculations", result_claim(row, answer), quotes, row["expression"]
    yield "altered results", result_claim(row, altered(answer, chance)), quotes, row["expression"]
    # The claim gives what the altered formula comes to, so that only the operand's absence can stop it.
    cited = {Decimal(str(operand["value"])).copy_abs() for operand in row["operands"]}
    literal = chance.choice([m for m in re.finditer(r"[\d.]+", row["expression"]) if Decimal(m[0]) in cited])
    operand = altered(literal[0], chance)
    formula = row["expression"][: literal.start()] + operand + row["expression"][literal.end() :]
    try:
        value = calculations(formula, *_citing(formula))[0].text.rpartition(" ")[2]
    except Ungrounded:
        return
    # Code can't refuse a number that the rules allow. These are counted apart, not left out.
    printed = {Decimal(n.replace(",", "")) for n in re.findall(r"\d[\d,]*(?:\.\d+)?", row["passage"])}
    allowed = Decimal(operand) in {*range(13), 52, 100, 360, 365, 1000, *printed}
    group = "operands altered into a constant or another of the passage's numbers" if allowed else "altered operands"
    yield group, result_claim(row, f"{Decimal(value):.2f}"), quotes, formula


def _citing(formula):
    own = Evidence(source="formula", text=" | ".join(re.findall(r"[\d.]+", formula)))
    return [Citation(id=own.id, quote=own.text)], {own.id: own}


def year_cases(passage, chance):
    """For up to three rows under a header of years, a cell with its own year and with another column's."""
    columns, rows = {}, []
    for line in passage.splitlines():
        cells = [cell.strip() for cell in line.split("|")]
        named = {n: found[0] for n, cell in enumerate(cells) if n and len(found := YEAR.findall(cell)) == 1}
        if len(named) > 1:
            columns = {n: year for n, year in named.items() if not re.search(r"(?i)%|change", cells[n])}
        elif len(cells) > max(columns, default=len(cells)) and re.search("[a-z]{3}", cells[0]):
            amounts = {n: found[1] for n in columns if (found := AMOUNT.fullmatch(cells[n]))}
            pairs = [(a, b) for a in amounts for b in amounts if columns[a] != columns[b] and amounts[a] != amounts[b]]
            if pairs:
                own, other = chance.choice(pairs)
                rows.append((line, cells[0], cells[own], columns[own], columns[other]))
    for line, label, cell, own, other in chance.sample(rows, min(3, len(rows))):
        form = chance.choice(("{label} was {cell} in {year}.", "In {year}, {label} was {cell}."))
        yield "right-year cells", form.format(label=label, cell=cell, year=own), [line], None
        yield "another year's column", form.format(label=label, cell=cell, year=other), [line], None


def tatqa(rows, chance, misses):
    cases = [(row["passage"], case) for row in rows for case in calculation_cases(row, chance)]
    cases += [(p, case) for p in dict.fromkeys(row["passage"] for row in rows) for case in year_cases(p, chance)]
    ways = {
        "rows quoted": lambda text, passage, *rest: isinstance(grounded(text, passage, *rest)[0], Claim),
        "whole passage": lambda text, passage, _, expression: vmao.check_claim(text, passage, None, expression).ok,
    }
    for way, accepts in ways.items():
        accepted, seconds = defaultdict(list), []
        # Shuffled, so that no claim finds its passage read already.
        for passage, (group, text, quotes, expression) in chance.sample(cases, len(cases)):
            started = time.process_time()
            accepted[group].append(ok := accepts(text, passage, quotes, expression))
            seconds.append(time.process_time() - started)
            if misses and ok != group.startswith("right"):
                print(f"  miss, {group}: {text} {expression or ''} {quotes[:2]}")
        for group, outcomes in sorted(accepted.items()):
            print(f"tatqa, {way}, {group}: {share(outcomes)} accepted")
        mean, slow = statistics.fmean(seconds) * 1e3, statistics.quantiles(seconds, n=100)[-1] * 1e3
        print(f"tatqa, {way}, time a claim: mean {mean:.2f} ms, 99th percentile {slow:.2f} ms")


def trap_outcomes(rows):
    for row in rows:
        place = {"source": row["source"], "page": row["page"], "locator": f"page {row['page']}"}
        yield row, *grounded(row["claim"], row["passage"], [row["quote"]], row.get("expression"), **place)


def traps(rows):
    stopped = defaultdict(list)
    for row, outcome, _ in trap_outcomes(rows):
        stopped[row["caught_by"]].append(not isinstance(outcome, Claim))
    print(f"traps, true: {share([not stop for stop in stopped[None]])} accepted")
    for check in ("code", "verifier"):
        print(f"traps, marked {check}: {share(stopped[check])} stopped by code")


def growth(rows):
    """The time for a whole passage, and for a loosely copied quote at its end, as the passage grows."""
    pages = "\n".join(row["passage"] for row in rows)
    last = "\nThe closing figure was $ 98,765.4321 million."
    for name, quote in (("all quoted", None), ("one line quoted", "the closing figure was $98,765.4321 million")):
        times = []
        for size in (100_000, 1_000_000):
            passage = (pages * (size // len(pages) + 1))[:size] + last
            started = time.process_time()
            assert vmao.check_claim("It closed at $98,765.4321 million in 2019.", passage=passage, quote=quote).ok
            times.append(time.process_time() - started)
        print(f"{name}: 100 kB {times[0]:.2f} s, 1 MB {times[1]:.2f} s ({times[1] / times[0]:.1f} times)")


def verifier(rows, chance):
    from vmao.agents.calls.models import Models
    from vmao.agents.meter import Meter
    from vmao.agents.model_engine import ModelEngine
    from vmao.schema.state import State, Turn
    from vmao.schema.task import Task
    from vmao.schema.usage import Allowance
    from vmao.tools.toolbox import Toolbox

    settings = vmao.Settings(fallback_model=None)
    engine = ModelEngine(settings, Toolbox(settings), Models(settings.worker_timeout))
    outcomes = list(trap_outcomes(rows))
    chance.shuffle(outcomes)
    withdrawn, judged = set(), set()
    for batch in apart([found for found in outcomes if isinstance(found[1], Claim)]):
        tasks = [
            Task(id=f"sq_{n:03}", question="Give one fact from the filing.", agent_type="rag", claims=(claim,))
            for n, (_, claim, _) in enumerate(batch, 1)
        ]
        state = State(
            turn=Turn(query="Collect facts from these annual reports."),
            tasks={task.id: task for task in tasks},
            evidence={id_: item for _, _, shown in batch for id_, item in shown.items()},
        )
        meter = Meter("verify", Allowance(tokens=settings.max_total_tokens), settings.worker_timeout)
        for verdict in engine.judge(state, tasks, meter).verdicts:
            judged.update(claim.id for task in tasks if task.id == verdict.id for claim in task.claims)
            # As in a run, an entry's first claim id is the one that is withdrawn.
            named = ([id_ for id_ in ID.findall(entry) if id_[0] == "c"] for entry in verdict.unsupported_claims)
            withdrawn.update(ids[0] for ids in named if ids)
        for warning in meter.warnings:
            print(warning)
    put = [(row, claim) for row, claim, _ in outcomes if isinstance(claim, Claim)]
    if unjudged := sum(claim.id not in judged for _, claim in put):
        raise SystemExit(f"{unjudged} claims got no verdict, so there is nothing to report.")
    print(f"verifier, false: {share([claim.id in withdrawn for row, claim in put if not row['true']])} stopped")
    print(f"verifier, true: {share([claim.id not in withdrawn for row, claim in put if row['true']])} kept")
    for row, claim in put:
        if row["true"] == (claim.id in withdrawn):
            print(f"  {'withdrew a true' if row['true'] else 'kept a false'} claim: {row['claim']}")


def apart(outcomes):
    """A few batches, in which claims on one quote, and then on one page, meet as seldom as they can."""
    batches, seen = [[] for _ in range(CALLS)], Counter()
    for found in outcomes:
        row = found[0]
        page, quote = (row["source"], row["page"]), row["quote"]
        n = min(range(CALLS), key=lambda n: (seen[n, quote], seen[n, page, not row["true"]], len(batches[n])))
        batches[n].append(found)
        seen.update([(n, quote), (n, page, row["true"])])
    return [batch for batch in batches if batch]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--misses", action="store_true", help="print each case that the check gets wrong")
    parser.add_argument("--verifier", action="store_true", help="measure the verifier model, at its cost")
    arguments = parser.parse_args()
    chance, trap_rows = random.Random(arguments.seed), lines(arguments.data / "traps.jsonl")
    traps(trap_rows)
    if arguments.verifier:
        verifier(trap_rows, chance)
    else:
        rows = lines(arguments.data / "tatqa" / "calculations.jsonl")
        tatqa(rows, chance, arguments.misses)
        growth(rows)


if __name__ == "__main__":
    main()
