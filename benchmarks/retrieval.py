"""How often search finds the right page of a filing.

    python benchmarks/retrieval.py FOLDER [--misses]

FOLDER holds `filings/` and `questions.jsonl`, whose lines have a `question`, its `source` file and its
gold `pages` (from 1), as FinanceBench does. All the filings go in one index, and questions go as written.
"""

import argparse
import json
import statistics
import time
from pathlib import Path

from vmao import Settings
from vmao.sources.documents.library import Library


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--modes", nargs="+", default=["keyword", "hybrid"])
    parser.add_argument("--misses", action="store_true", help="Print the questions with no gold page in the top 10.")
    arguments = parser.parse_args()
    questions = [json.loads(line) for line in (arguments.folder / "questions.jsonl").read_text().splitlines()]
    library = Library(Settings(docs=[arguments.folder / "filings"]))
    print(f"{len(questions)} questions, {len(library.files())} filings")
    print("mode      top 1  top 5  top 10  first ms (median, max)  warm ms (median, max)")
    for mode in arguments.modes:
        ranks, first = zip(*(ask(library, question, mode) for question in questions), strict=True)
        warm = [ask(library, question, mode)[1] for question in questions]
        shares = "   ".join(f"{sum(rank <= k for rank in ranks) / len(ranks):4.0%}" for k in (1, 5, 10))
        times = "".join(f"{statistics.median(ms):16.0f},{max(ms):7.0f}" for ms in (first, warm))
        print(f"{mode:10}{shares}{times}")
        for question, rank in zip(questions, ranks, strict=True):
            if arguments.misses and rank > 10:
                print(f"  {question['source']} {question['pages']}: {question['question']}")


def ask(library, question, mode):
    """The rank of the first gold page, and the milliseconds taken."""
    start = time.perf_counter()
    found = library.find(question["question"], 10, mode=mode)
    elapsed = 1000 * (time.perf_counter() - start)
    if found.warnings:
        raise SystemExit(found.warnings[0])
    gold = (item.source == question["source"] and item.page in question["pages"] for item in found.evidence)
    return next((rank for rank, right in enumerate(gold, 1) if right), float("inf")), elapsed


if __name__ == "__main__":
    main()
