"""Time and memory for a large CSV, beside bare DuckDB; and whether the sample sheets' strings are found.

python benchmarks/tables.py DATA_FOLDER [ROWS]

Each figure is the median of three runs, each in a new process with an empty index.
"""

import json
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

import duckdb
import psutil

from vmao import Settings
from vmao.sources.documents.library import Library
from vmao.sources.tables.files import SUFFIXES
from vmao.sources.tables.inventory import tables_in
from vmao.sources.tables.query.database import Database
from vmao.sources.tables.sheets import read_sheets

QUERY = "SELECT region, sum(units), round(sum(revenue), 2) FROM {} GROUP BY 1 ORDER BY 1"


def samples(folder):
    found = []
    for case in map(json.loads, (folder / "files.jsonl").read_text(encoding="utf-8").splitlines()):
        if (path := folder / case["file"]).suffix in SUFFIXES:
            text = "\n".join(passage.text for passage in read_sheets(path.read_bytes(), path.name, Settings()))
            found += [wanted in text for wanted in case["must_find"]]
    print(f"Strings found in the sample sheets: {sum(found)} of {len(found)}")


def write(path, rows, messy):
    """A messy file has a title, American dates, dollar signs, a remark among its numbers and a total."""
    pick, units = random.Random(1), 0
    path.parent.mkdir()
    with path.open("w") as file:
        file.write("Orders\n\n" * messy + "id,day,region,product,units,revenue\n")
        for n in range(rows):
            day, region = date(2024, 1, 1) + timedelta(pick.randrange(730)), pick.choice(["North", "South", "East"])
            count, revenue = pick.randrange(99), f"{pick.uniform(1, 9999):.2f}"
            units += count
            if messy:
                day, revenue = f"{day:%m/%d/%Y}", f'"${float(revenue):,.2f}"'
            file.write(f"T{n},{day},{region},Item {n % 500},{count},{revenue}\n")
        file.write(f"T{rows},,East,Item 1,pending,\nTotal,,,,{units},\n" * messy)


def timed(work):
    """The result, then seconds by the clock and on the processor, with those of child processes."""
    start, used = time.perf_counter(), sum(psutil.Process().cpu_times()[:4])
    return work(), time.perf_counter() - start, sum(psutil.Process().cpu_times()[:4]) - used


def run(mode, path):
    if mode == "bare":
        answer, *seconds = timed(lambda: duckdb.sql(QUERY.format(f"'{path}'")).fetchall())
        steps = {"Read and query": seconds}
    else:
        with tempfile.TemporaryDirectory() as home:
            settings = Settings(docs=[path.parent], home=home, search="keyword")
            library = Library(settings)
            steps = {"Index for search, once": timed(library.refresh)[1:]}
            tables, *steps["Read for SQL, once"] = timed(lambda: tables_in(library, settings))
            database = Database(tables, settings)
            result, *steps["A run's first query"] = timed(lambda: database.query(QUERY.format("orders")))
            answer = result.rows
    peak = max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    print(json.dumps({"answer": answer, "steps": steps, "peak": peak * 1024}))


def measured(label, mode, path, bare=None):
    command = [sys.executable, __file__, "--run", mode, path]
    runs = [json.loads(subprocess.run(command, capture_output=True, check=True).stdout) for _ in range(3)]
    steps = {step: [statistics.median(r["steps"][step][n] for r in runs) for n in (0, 1)] for step in runs[0]["steps"]}
    whole = [sum(seconds) for seconds in zip(*steps.values(), strict=True)]
    size, peak = path.stat().st_size, statistics.median(r["peak"] for r in runs)
    print(f"{label}, {size / 1e6:.0f} MB: peak memory {peak / 1e6:.0f} MB, {peak / size:.1f} times the file")
    for step, (clock, processor) in (steps | {"In all": whole} if bare else steps).items():
        ratios = f"   {clock / bare[0][0]:.1f} and {processor / bare[0][1]:.1f} times bare DuckDB" if bare else ""
        print(f"  {step:24}{clock:6.2f} s, {processor:6.2f} s of processor time{ratios}")
    if bare:
        print(f"  Same answer as bare DuckDB: {runs[0]['answer'] == bare[1]}")
    return whole, runs[0]["answer"]


if __name__ == "__main__":
    if sys.argv[1] == "--run":
        sys.exit(run(sys.argv[2], Path(sys.argv[3])))
    samples(Path(sys.argv[1]))
    with tempfile.TemporaryDirectory() as scratch:
        clean, messy = (Path(scratch, name, "orders.csv") for name in ("clean", "messy"))
        for file in (clean, messy):
            write(file, int(sys.argv[2]) if sys.argv[2:] else 1_000_000, file is messy)
        bare = measured("Bare DuckDB, clean file", "bare", clean)
        measured("vmao, clean file", "vmao", clean, bare)
        measured("vmao, messy file", "vmao", messy, bare)
