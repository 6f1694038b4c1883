import pytest
from tabular import Analyst, tables

from vmao.schema.errors import ToolError
from vmao.sources.tables import store
from vmao.sources.tables.inventory import tables_in
from vmao.sources.tables.query.database import Database

HEADER = "ref,day,shop,units,price"
ROWS = [f"R{n},2025-01-{n % 28 + 1:02},{('Ayr', 'Ely')[n % 2]},{n % 7},{n % 90}.25" for n in range(3_000)]
UNITS, PRICES = sum(n % 7 for n in range(3_000)), sum(n % 90 + 0.25 for n in range(3_000))


def amid(*rows):
    return [HEADER, *ROWS[:2_000], *rows, *ROWS[2_000:]]


FILES = {
    "clean": amid(),
    "titled": ['"Orders,\nby day"', "", *amid()],
    "total": [*amid(), f"Total,,,{UNITS},{PRICES}", "", "Unaudited"],
    "total with no name": [*amid(), f"Both,2025-02-01,Shops,{UNITS},{PRICES}"],
    "total on top": [HEADER, f"Total,,,{UNITS},{PRICES}", *ROWS],
    "subtotal": amid(f"Subtotal,,,{sum(n % 7 for n in range(2_000))},"),
    "company called Total": amid("X,2025-01-01,Total,5,1.25"),
    "repeated headers": [HEADER, *ROWS[:1_500], HEADER, *ROWS[1_500:2_500], HEADER, *ROWS[2_500:]],
    "blank rows": amid("", "", ",,,,", "X,2025-01-01,Ayr,many,1.25"),
    "other spellings": amid('X,31 Jan 2025, Ayr\u00a0,"1,200",(3.50)', "Y,n/a,O'Neil,2.5,1.2k", "Z,,Ely,3 CR,7²"),
    "another currency": amid("X,2025-01-01,Ayr,1,$5", "Y,2025-01-01,Ayr,1,€5"),
    "no such day": amid("X,2025-02-30,Ayr,1,5"),
    "a code": amid("X,2025-01-01,Ayr,007,5"),
    "cells too many": amid("X,2025-01-01,Ayr,1,200,5,6,7"),
    "odd quotation marks": amid('X,2025-01-01,"Ayr" Quay,1,5', 'Y,2025-01-01,"Ely\n\nFen",1,5'),
    "spaces before quotation marks": amid('X,2025-01-01,  "Ayr, Quay",1,5'),
    "second table": [*amid(), "", "Vans", "van,miles", *(f"V{n},{n}" for n in range(900))],
    "late proof of date order": [
        "k,day",
        *(f"R{n},0{n % 9 + 1}/03/2025" for n in range(2_500)),
        *["X,25/03/2025"] * 2,
        *["Y,01/03/2025"] * 99,
    ],
    "German": ["k;v", *(f"R{n};{n % 9 + 1}.{n % 1_000:03},5" for n in range(2_500))],
    "late column": ["k,v,note", *(f"R{n},{n},{n if 1_500 < n < 1_600 else ''}" for n in range(2_500))],
}


@pytest.mark.parametrize("name", FILES)
def test_duckdb_reads_a_large_file_just_as_a_small_one_is_read(name, monkeypatch):
    content = "\r\n".join(FILES[name]).encode("utf-16")
    small = tables(content, "small.csv")
    monkeypatch.setattr(store, "BULK_BYTES", 0)

    large = tables(content, "large.csv")

    assert [table[1:] for table in large] == [table[1:] for table in small]
    assert [table.columns for table in large] == [table.columns for table in small]
    assert len(large[0].columns[next(iter(large[0].columns))]) >= 2_500


def test_sql_has_every_row_of_a_file_that_search_has_the_start_of():
    analyst = Analyst({"orders.csv": "\n".join([HEADER, *ROWS * 50])}, search_csv_mb=1)

    assert analyst.rows("SELECT count(*), sum(units), max(day + 1) FROM orders") == [
        f"150000 | {UNITS * 50} | 2025-01-29"
    ]
    assert "shop | text |  | 0 | Ayr/Ely" in analyst.rows("DESCRIBE orders")
    assert "search covers only its first rows" in " ".join(analyst.library.refresh())


def test_sql_on_a_large_table_reaches_no_other_file(monkeypatch):
    monkeypatch.setattr(store, "BULK_BYTES", 0)
    analyst = Analyst({"orders.csv": "\n".join(amid())})
    database = Database(tables_in(analyst.library, analyst.settings), analyst.settings)

    assert database.query("SELECT count(*) FROM orders").rows == [(3_000,)]
    for sql in (f"FROM '{analyst.folder}/orders.csv'", f"COPY orders TO '{analyst.folder}/b.csv'", "SET threads = 9"):
        with pytest.raises(Exception, match=r"disabled|locked"):
            database._cursor().execute(sql)


def test_a_problem_past_the_rows_that_search_reads_is_named_by_the_query():
    rows = [HEADER, *ROWS * 50, 'X,2025-01-01,"Ayr,1,5', *ROWS[:9]]

    with pytest.raises(ToolError, match="row 150002 is never closed"):
        Analyst({"orders.csv": "\n".join(rows)}, search_csv_mb=1).sql("SELECT count(*) FROM orders")
