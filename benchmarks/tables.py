"""Time to read, list and query a large CSV, beside bare DuckDB; and whether the sample sheets' strings are found.

python benchmarks/tables.py DATA_FOLDER [ROWS]
"""

import json
import random
import resource
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

import duckdb

from vmao import Settings
from vmao.sources.documents.library import Library
from vmao.sources.tables.database import Database
from vmao.sources.tables.grids import SUFFIXES
from vmao.sources.tables.inventory import overview, tables_in
from vmao.sources.tables.sheets import read_sheets

QUERY = "SELECT region, sum(units), round(sum(revenue), 2) FROM {} GROUP BY 1 ORDER BY 1"


def samples(folder):
    found = []
    for case in map(json.loads, (folder / "files.jsonl").read_text(encoding="utf-8").splitlines()):
        if (path := folder / case["file"]).suffix in SUFFIXES:
            text = "\n".join(passage.text for passage in read_sheets(path.read_bytes(), path.name, Settings()))
            found += [wanted in text for wanted in case["must_find"]]
    print(f"Strings found in the sample sheets: {sum(found)} of {len(found)}")


def timed(label, work):
    start = time.perf_counter()
    result = work()
    print(f"{label:34}{time.perf_counter() - start:8.3f} s")
    return result


def speed(scratch, rows):
    pick = random.Random(1)
    (folder := scratch / "data").mkdir()
    with (path := folder / "orders.csv").open("w") as file:
        file.write("id,day,region,product,units,revenue\n")
        for n in range(rows):
            day, region = date(2024, 1, 1) + timedelta(pick.randrange(730)), pick.choice(["North", "South", "East"])
            file.write(f"T{n},{day},{region},Item {n % 500},{pick.randrange(99)},{pick.uniform(1, 9999):.2f}\n")
    print(f"{rows:,} rows, {path.stat().st_size / 1e6:.0f} MB")
    settings = Settings(docs=[folder], home=scratch / "home", search="keyword")
    library = Library(settings)
    expected = timed("Bare DuckDB, read and query", lambda: duckdb.sql(QUERY.format(f"'{path}'")).fetchall())
    timed("Index for search, once", library.refresh)
    timed("List the tables, once", lambda: overview(library, settings))
    timed("List the tables, warm", lambda: overview(library, settings))
    database = Database(tables_in(library, settings), settings)
    timed("A run's first query", lambda: database.query(QUERY.format("orders")))
    result = timed("Later queries", lambda: database.query(QUERY.format("orders")))
    print(f"Same answer as bare DuckDB: {result.rows == expected}")
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


if __name__ == "__main__":
    samples(Path(sys.argv[1]))
    with tempfile.TemporaryDirectory() as scratch:
        speed(Path(scratch), int(sys.argv[2]) if sys.argv[2:] else 200_000)
