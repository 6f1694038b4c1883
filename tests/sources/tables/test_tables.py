import subprocess
import sys
from datetime import date

import pytest
from tabular import SALES, Analyst, tables, workbook

from vmao.schema.errors import ToolError
from vmao.sources.tables.inventory import overview

GERMAN = "region;date;units;revenue\nNorth;15.01.2025;1.200;15.300,50\nSouth;03.02.2025;80;999,25\n"
GERMAN += "North;04.03.2025;15;120,75-\nCôte;28.04.2025;2.300;1.234.567,10\n"
AMERICAN = 'Region , Date,Units,Revenue,\nNorth,1/15/2025,"1,200","$15,300.50",\nSouth,2/3/2025,80,$999.25,\n'
AMERICAN += 'North ,3/4/2025,15,($120.75),\nCôte,4/28/2025,"2,300","$1,234,567.10",\n,,,,\n'
HEADER, *LINES = SALES.splitlines()
CELLS = [[r, date.fromisoformat(d), int(u), float(v)] for r, d, u, v in (line.split(",") for line in LINES)]
SAVED = {
    "clean.csv": SALES,
    "german.csv": GERMAN.encode("cp1252"),
    "american.csv": AMERICAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "unicode.tsv": SALES.replace(",", "\t").encode("utf-16"),
    "misnamed.xls": SALES.replace(",", "\t"),
    "titled.csv": "Sales, by region\nExported:,2025-05-01\n\n" + SALES + "\nSource: the ledger\n",
    "gaps.csv": SALES.replace("\n", "\n\n"),
    "totalled.csv": SALES + "Total,,3595,1250746.1\n",
    "unlabelled_total.csv": SALES + ",,3595,1250746.1\n",
    "subtotalled.csv": "\n".join(
        [HEADER, *LINES[:2], "Subtotal,,1280,16299.75", *LINES[2:], "Subtotal,,2315,1234446.35"]
    ),
    "joined.csv": "\n".join([HEADER, *LINES[:2], HEADER, *LINES[2:]]),
    "with_units.csv": "\n".join([HEADER, ",,pieces,USD", *LINES]),
    "grouped.csv": "Where,When,Sales,\n" + SALES,
    "book.xlsx": workbook(Notes=[["Read me"], ["Unaudited"]], Sales=[["Sales"], [], HEADER.split(","), *CELLS]),
}


def test_a_file_gives_one_answer_however_it_was_saved():
    analyst = Analyst(SAVED)
    query = "SELECT region, sum(units), sum(revenue), max(date + 1), count(*) FROM {} GROUP BY 1"

    results = {name: analyst.sql(query.format(name.partition(".")[0])) for name in SAVED}

    expected = [
        "Côte | 2300 | 1234567.1 | 2025-04-29 | 1",
        "North | 1215 | 15179.75 | 2025-03-05 | 2",
        "South | 80 | 999.25 | 2025-02-04 | 1",
    ]
    assert {name: r.evidence[0].text.splitlines()[1:] for name, r in results.items()} == dict.fromkeys(SAVED, expected)
    assert [warning for result in results.values() for warning in result.warnings] == []


def test_what_cannot_be_read_for_certain_is_named_to_the_reader():
    doubtful = {
        "k,v\na,03/04/2025\nb,05/04/2025": "03/04/2025, which may be 2025-04-03 or 2025-03-04",
        "k,v\na,13/04/2025\nb,04/13/2025": "mixes day-first and month-first",
        "k;v\na;1.234\nb;2.500": "set decimal_mark",
        "k,v\na,1.200\nb,80": "set decimal_mark",
        "k;v\na;1.5\nb;2,5": "mixes decimal points and decimal commas",
        "k,v\na,$5\nb,€6": "mixes units ($, €)",
        "k,v\na,5 m\nb,600": "mixes units (none, m)",
        "k,v\na,1\nb,about 2\nc,3\nd,4": "'about 2' in row 3",
        "k,v\nShell,1\nBP,2\nTotal,7": "may have totals among its rows (row 4)",
        "k,v\nShell,100\nBP,200\nTotal,303": "may have totals among its rows (row 4)",
        "k,v\na,North\nb,north": "has both 'North' and 'north'",
        "k,v\na,1\nb,1,200\nc,3": "more cells in row 3 than in its header",
    }
    analyst = Analyst({f"t{n}.csv": text for n, text in enumerate(doubtful)})

    told = [" ".join(analyst.sql(f"SELECT v FROM t{n}").warnings) for n in range(len(doubtful))]

    assert [(wanted, got) for wanted, got in zip(doubtful.values(), told, strict=True) if wanted not in got] == []


def test_an_ambiguous_column_is_not_computed_on_until_a_setting_settles_it():
    files = {"t.csv": "day;cost\n03/04/2025;1.234\n05/04/2025;2.500\n"}
    query = "SELECT max(month(day)), sum(cost) FROM t"

    with pytest.raises(ToolError, match=r"date_order.*decimal_mark"):
        Analyst(files).sql(query)
    assert Analyst(files, date_order="dmy", decimal_mark=",").rows(query) == ["4 | 3734"]
    (other,) = tables(files["t.csv"], date_order="mdy", decimal_mark=".")
    assert other.columns == {"day": ["2025-03-04", "2025-05-04"], "cost": ["1.234", "2.5"]}


def test_sheets_of_other_shapes_keep_their_meaning():
    analyst = Analyst(
        {
            "accounts.csv": "In $ millions\n,2024,2025\nRevenue,900,950\n\n"
            "Costs\nWages,(400),(420)\nTotal costs,(400),(420)",
            "codes.csv": "zip,area,rate,order\n02134,NA,12.5%,1\n10001,EU,n/a,2\n10002,EU,4%,3\n10003,EU,5%,4",
            "late.csv": "shop,units,cost\nA,pending,pending\n" + "B,1,2\n" * 3,
            "bare.csv": "North,5\nSouth,7",
            "single.csv": "cost\n1,5\n2,25",
            "twice.csv": ",2024,,2025,\nshop,units,price,units,price\nA,1,2,3,4\nB,5,6,7,8",
            "stacked.csv": "shop,units\nA,1\nB,2\n\nStaff\nname,age,pay\nJo,30,9",
            "merged.xlsx": workbook("A2:A3", S=[["area", "units"], ["North", 1], ["", 2]]),
            "2024/q.csv": "a,b\nx,1",
            "2025/q.csv": "a,b\nx,2",
        }
    )

    result = analyst.sql("SELECT c_2025 FROM accounts WHERE column_1 = 'Total costs'").evidence[0]
    assert (result.text, result.heading.partition(";")[0]) == ("c_2025\n-420", "In $ millions")
    assert analyst.rows("FROM codes LIMIT 2") == ["02134 | NA | 0.125 | 1", "10001 | EU | null | 2"]
    assert "rate is blank in 1 of 4 rows" in analyst.sql("SELECT avg(rate) FROM codes").evidence[0].heading
    assert analyst.rows("SELECT shop, units, units_text FROM late LIMIT 1") == ["A | null | pending"]
    assert analyst.rows("SELECT sum(column_2) FROM bare") == ["12"]
    assert analyst.rows("SELECT sum(cost) FROM single") == ["3.75"]
    assert analyst.rows("SELECT sum(c_2025_price) FROM twice") == ["12"]
    assert analyst.rows("SELECT sum(units), max(pay) FROM stacked, stacked_2") == ["3 | 9"]
    assert analyst.rows("SELECT sum(units) FROM merged WHERE area = 'North'") == ["3"]
    assert analyst.rows("SELECT b FROM t_2025_q") == ["2"]


def test_the_overview_is_bounded_however_many_tables_there_are():
    analyst = Analyst({f"ledger_of_branch_number_{n}.csv": SALES for n in range(60)})

    text = overview(analyst.library, analyst.settings)

    assert len(text) <= 1_520
    assert text.count("(4 rows)") + int(text.rpartition("and ")[2].split()[0]) == 60


def test_listing_tables_and_tools_imports_no_engine():
    analyst = Analyst({"sales.xlsx": SAVED["book.xlsx"]})
    script = f"""
import sys, vmao
from vmao.sources.documents.library import Library
from vmao.sources.tables.inventory import overview
from vmao.tools import analytics, charts, python
settings = vmao.Settings(docs=[{str(analyst.folder)!r}], search="keyword", python_sandbox=False)
library = Library(settings)
print(overview(library, settings), [len(group.tools(settings, library)) for group in (analytics, charts, python)])
print({{"duckdb", "pandas", "python_calamine"}} & sys.modules.keys())
"""

    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout

    assert printed.splitlines()[1:] == [
        "sales (4 rows): region [Côte/North/South], date [date 2025-01-15 to 2025-04-28], units, revenue [3, 3, 1]",
        "set()",
    ]
