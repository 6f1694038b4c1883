"""Totals, headers and neighbouring tables. Rows are written between slashes."""

import pytest
from tabular import tables

from vmao.sources.tables import store


@pytest.fixture(autouse=True, params=["small", "large"])
def _read_as(request, monkeypatch):
    """A file means the same whether Python or DuckDB goes through its rows."""
    if request.param == "large":
        monkeypatch.setattr(store, "BULK_BYTES", 0)


def read(rows):
    return tables(rows.replace("/", "\n") + "\n")


def column(table, n=-1):
    return " ".join(list(table.columns.values())[n])


@pytest.mark.parametrize(
    ("rows", "kept"),
    [
        ("k,v/Oslo,41/Rome,17/Total sales,58", "41 17"),
        ("k,v/Oslo,41/Rome,17/Gesamtsumme,58", "41 17"),
        ("k,v/Oslo,41/Rome,17/合計,58", "41 17"),
        ("k,v/Oslo,41/Rome,17/Company,58", "41 17"),
        ("k,v/Oslo,41/Rome,17/Bern,30/Europe,88", "41 17 30"),
        ("k,v/Europe,88/Oslo,41/Rome,17/Bern,30", "41 17 30"),
        ("k,rate,v/Oslo,5%,40/Rome,9%,10/Bern,2%,30/Europe,4%,80", "40 10 30"),
        ("k,v/Sales,1000/Returns,-200/Net sales,800/Grants,55", "1000 -200 55"),
        ("k,v/Oslo,10/Rome,20/Bern,30/Riga,60/Total,120", "10 20 30 60"),
        ("k,v/Riga,60/Oslo,10/Rome,20/Bern,30/Total,120", "60 10 20 30"),
        ("k,v/TOTAL,58/Oslo,41/Rome,17", "41 17"),
        ("k,v/Oslo,41/Total,41", "41"),
        ("k,v/Oslo,41/Rome,17/,58", "41 17"),
        ("k,v/Oslo,41/Rome,17//Total,58", "41 17"),
        ("k,v/Oslo,10.4/Rome,10.4/Bern,10.4/Total,31.3", "10.4 10.4 10.4"),
        ("k,v/Oslo,1.2m/Rome,800k/Total,2m", "1200000 800000"),
        ("k,v/Oslo,40/Rome,17/Bern,3/Mean,20/Median,17/Max,40/Sum,60", "40 17 3"),
        ("k,v/Q1,41/Q2,17/Q3,5/Q4,9/FY2025,72", "41 17 5 9"),
        ("k,v/Jan,41/Feb,17/Mar,5/Q1,63/Apr,9/May,8/Jun,4/Q2,21/H1,84", "41 17 5 9 8 4"),
        ("k,v/Oslo,41/Rome,17/Europe,58/Lima,5/Quito,9/America,14/World,72", "41 17 5 9"),
        ("k,v/Europe,58/Oslo,41/Rome,17/America,14/Lima,5/Quito,9/Total,72", "41 17 5 9"),
        ("k,v/Total,72/Oslo,41/Rome,17/Subtotal,58/Lima,5/Quito,9/Subtotal,14", "41 17 5 9"),
        ("k,v/Fees,900/Pay,41/Rent,17/Total costs,58", "900 41 17"),
        ("k,price,share,v/Oslo,3,71%,41/Rome,5,29%,17/Total,3.6,100%,58", "41 17"),
        ("a,b,c,d,e,v/p,q,r,s,t,41/u,w,x,y,z,17/,,,,Amount due,58", "41 17"),
        ("day,v/2025-01-02,41/2025-01-03,17/Total,58", "41 17"),
        ("year,v/2023,41/2024,17/Total,58", "41 17"),
        ("year,k,v/2023,A,4/2024,A,1/2023,B,7/2024,B,2/2023,Total,11/2024,Total,3", "4 1 7 2"),
        ("k,item,v/A,x,4/B,x,1/A,y,7/B,y,2/A Total,,11/B Total,,3/Grand Total,,14", "4 1 7 2"),
        ("k,item,v/A,x,4/A,y,7/A,All,11/B,x,1/B,y,2/B,All,3", "4 7 1 2"),
    ],
)
def test_a_total_is_left_out_wherever_it_stands_and_whatever_it_is_called(rows, kept):
    (table,) = read(rows)

    assert column(table) == kept
    assert "totals rows left out" in table.said


@pytest.mark.parametrize(
    ("rows", "warned"),
    [
        ("k,sector,v/Total,,310/Repsol,Oil,200/Galp,Oil,90", True),
        ("k,sector,v/Repsol,Oil,200/Total,Oil,200/Galp,Oil,90", True),
        ("k,v/Oslo,412/Rome,175/Bern,587", True),
        ("k,how,note,v/a,min,x,2/b,sum,,5/c,count,y,8", False),
        ("k,v/Oslo,100/Rome,200/Bern,300", False),
        ("k,v/Oslo,1/Rome,2/Bern,3/Riga,6", False),
        ("k,v/Q1,10/Q2,20/Q3,30/Q4,60", False),
        ("k,v/Jan,10/Feb,20/Mar,30/Apr,60", False),
        ("k,v/2021,10/2022,20/2023,30/2024,60", False),
        ("k,n,v/Oslo,1,39/Rome,2,730/Bern,3,25", False),
        ("k,n,v/Oslo,10,39/Rome,20,730/Riga,30,7/Bern,60,25", False),
        ("k,n,team,v/Oslo,7,Ops,5/Rome,9,Law,7/Bern,4,Total,12", True),
        ("k,v/Ann,7/Bo,9/Max,9", False),
        ("k,v/Oslo,0/Rome,0/Bern,0/Riga,0", False),
        ("k,v/Oslo,10/Rome,20/Bern,30/Riga,60/Kyiv,15", False),
        ("day,who,what,v/2025-01-02,A,x,10/2025-01-03,B,y,20/2025-01-04,C,z,30/2025-01-05,D,w,60", False),
    ],
)
def test_a_row_that_is_not_shown_to_be_a_total_stays(rows, warned):
    (table,) = read(rows)

    assert column(table).split() == [row.rpartition(",")[2] for row in rows.split("/")[1:]]
    assert ("may have totals" in table.warned) == warned


@pytest.mark.parametrize(
    ("rows", "names", "first"),
    [
        (",2024,,2025,/Shop,H1,H2,Q1,Q2/A,1,2,3,4/B,5,6,7,9", "shop c_2024_h1 c_2024_h2 c_2025_q1 c_2025_q2", "A B"),
        (
            "Shop,Pay,,Rent,/,2024,2025,2024,2025/A,1,2,3,4/B,5,6,7,9",
            "shop pay_2024 pay_2025 rent_2024 rent_2025",
            "A B",
        ),
        (",Pay,,Rent,/Shop,2024,2025,2024,2025/A,1,2,3,4", "shop pay_2024 pay_2025 rent_2024 rent_2025", "A"),
        (",Home,,Away,/Shop,Tea,Jam,Oil,Rye/A,1,2,3,4/B,5,6,7,9", "shop home_tea home_jam away_oil away_rye", "A B"),
        (",2024,2025/Line,Actual,Plan/Pay,1,2/Rent,5,7", "line c_2024_actual c_2025_plan", "Pay Rent"),
        (",Actual,Plan/Line,2024,2025/Pay,1,2/Rent,5,7", "line actual_2024 plan_2025", "Pay Rent"),
        (",FY25,,,/,H1,,H2,/k,a,b,a,b/x,1,2,3,4", "k fy25_h1_a fy25_h1_b fy25_h2_a fy25_h2_b", "x"),
        ("Line,2024,2025/Sales,2024,2031/Pay,1975,1999", "line c_2024 c_2025", "Sales Pay"),
        ("€k,2025,2024,2023/Sales,2001,2002,2003/Pay,1975,1999,1950", "k c_2025 c_2024 c_2023", "Sales Pay"),
        (",2025/Sales,2040/Pay,1975", "column_1 c_2025", "Sales Pay"),
        (
            "Site,Hours,Cost/Ayr,in days,(tbc)/Ely,5,6/Rye,7,8/Ulm,1,1",
            "site hours cost hours_text cost_text",
            "Ayr Ely Rye Ulm",
        ),
        (",Hours,Cost/Ayr,pending,pending/Ely,5,6/Rye,7,9", "column_1 hours cost hours_text cost_text", "Ayr Ely Rye"),
        ("Site,Hours/Ayr,2 days or so/Ely,5/Rye,7", "site hours hours_text", "Ayr Ely Rye"),
        ("Site,Hours/Ely,5/Ayr,Refused/Rye,7/Ulm,9", "site hours hours_text", "Ely Ayr Rye Ulm"),
        ("Site,a,b/A,5,6/B,7,8/C,Refused,Declined/D,1,2/E,4,9", "site a b a_text b_text", "A B C D E"),
        ("k,team,v/A,IT,5/B,IT,7//C,HR,Spring/D,HR,1/E,HR,4", "k team v v_text", "A B C D E"),
        ("Firm,Acme/Units,USD thousands/Rows,2//k,team,v/A,IT,5/B,HR,7", "k team v", "A B"),
        ("Site,Mass,Cost/,-,$/Ely,5,6/Rye,7,9", "site mass cost", "Ely Rye"),
        ("Site,Mass,Cost/,-,-/Ely,5,6/Rye,7,9", "site mass cost", "Ely Rye"),
        ("2024,2025,Line/5,6,Pay/2010,2050,Rent", "c_2024 c_2025 line", "5 2010"),
        ("Line,2024,2025/Fees,5,6//Pay,1950,1990/Rent,7,9/Tax,1,1", "line c_2024 c_2025", "Fees Pay Rent Tax"),
        ("Site,Mass,Cost/Unit,kg,EUR m/Ely,5,6/Rye,7,9", "site mass cost", "Ely Rye"),
        ("Line,,2024,,2025/Pay,,1,,2/Rent,,5,,7", "line c_2024 c_2025", "Pay Rent"),
        ("Line,Cost,,Remark/Pay,1,,late/Rent,5,,paid", "line cost remark", "Pay Rent"),
        ("Report/Shop,Units/A,1/B,5/Report/Shop,Units/C,7/D,9", "shop units", "A B C D"),
        ("Line,2024,2025/Income/Fees,9,8/Costs/Pay,1,2", "line c_2024 c_2025", "Income Fees Costs Pay"),
    ],
)
def test_headers_are_headers_and_data_is_data(rows, names, first):
    (table,) = read(rows)

    assert (" ".join(table.columns), column(table, 0)) == (names, first)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("Shop,Units,,Van,Miles/A,1,,X,7/B,5,,Y,9", {"shop units": "1 5", "van miles": "7 9"}),
        ("Shop,Units,,,Year,Rate/A,1,,,2024,7/B,5,,,2025,9/,,,,2026,4", {"shop units": "1 5", "year rate": "7 9 4"}),
        ("Shop,Units/A,1,,Van,Miles/B,5,,X,7/C,8,,Y,9", {"shop units": "1 5 8", "van miles": "7 9"}),
        ("Sales,,,Fleet/Shop,Units,,Van,Miles/A,1,,X,7/B,5,,Y,9", {"shop units": "1 5", "van miles": "7 9"}),
        ("a,b,,c,d,,e,f/A,1,,X,7,,P,3/B,5,,Y,9,,Q,4", {"a b": "1 5", "c d": "7 9", "e f": "3 4"}),
        ("a,b,,c,d/A,1,,X,7/B,5,,Y,9//e,f,g,h/P,3,4,6/Q,1,1,2", {"a b": "1 5", "c d": "7 9", "e f g h": "6 2"}),
        ("Sales/Shop,Units/A,1/B,5/Fleet/Van,Miles/X,7/Y,9", {"shop units": "1 5", "van miles": "7 9"}),
        ("Shop,Units/A,1/B,5/Total,6/Van,Miles/X,7/Y,9", {"shop units": "1 5", "van miles": "7 9"}),
        ("Shop,Units/A,1/B,5/Shop,Miles/A,7/B,9", {"shop units": "1 5", "shop miles": "7 9"}),
        ("Shop,Units/A,1/B,5/Van,Age,Miles/X,2,7/Y,3,9", {"shop units": "1 5", "van age miles": "7 9"}),
        ("Shop,Units/A,1/B,5/a,b,c,d,e/X,2,7,1,1/Y,3,9,1,4", {"shop units": "1 5", "a b c d e": "1 4"}),
        ("In,2024,2025/A,1,2/B,5,3/Out,2024,2025/A,2,7/B,3,9", {"in c_2024 c_2025": "2 3", "out c_2024 c_2025": "7 9"}),
        ("k,v/A,1/B,5/Next/,x,,y,/j,a,b,a,b/X,1,2,3,4/Y,5,6,7,9", {"k v": "1 5", "j x_a x_b y_a y_b": "4 9"}),
    ],
)
def test_tables_beside_or_right_under_each_other_are_two_tables(rows, expected):
    found = read(rows)

    assert {" ".join(table.columns): column(table) for table in found} == expected
    assert [table.warned for table in found if table.warned] == []


@pytest.mark.parametrize(
    "rows", ["Shop,Tea,Jam/A,1,2/B,5,3/Van,Age,Seats/X,2,7/Y,3,9", "Shop,Tea/A,2/B,3/Team,Headcount/X,7/Y,9"]
)
def test_a_header_that_nothing_sets_apart_starts_a_table_with_a_warning(rows):
    found = read(rows)

    assert [column(table) for table in found] == ["2 3", "7 9"]
    assert all("row 4 is taken for the header" in table.warned for table in found)


@pytest.mark.parametrize(
    ("name", "cells", "expected", "warning"),
    [
        ("v", "640000;2.5 MM;710000", "640000 2500000 710000", ""),
        ("v", "$1.5bn;$900m;$40k;($2M)", "1500000000 900000000 40000 -2000000", ""),
        ("v", "2,5 Mio. €;1,1 Mrd. €;300 Tsd. €", "2500000 1100000000 300000", ""),
        ("v", "3 million USD;USD 40 thousand", "3000000 40000", ""),
        ("v", "2 milioni €;1 miliardi €", "2000000 1000000000", ""),
        ("Sales ($m)", "640;1.3bn;710", "640 1300 710", ""),
        ("v", "640;1.3bn;710", "640 1300000000 710", "far smaller figures"),
        ("Depth", "5 m;7 m", "5 7", ""),
        ("v", "90;25.50 CR;CR 4;7Cr", "90 -25.5 -4 -7", "marked CR, which are taken as negative"),
        ("v", "90 Dr;25 Cr", "90 -25", "marked CR"),
        ("v", "90;25 DR", "90 -25", "marked DR"),
        ("v", "₹90 Cr;₹25 Cr", "₹90 Cr ₹25 Cr", "credit or crore"),
        ("v", "€ 5;€ -;- €;€–;-", "5 0 0 0 ", ""),
        ("v", "730¹;55*;12 [a];9†", "730 55 12 9", ""),
        ("Firmware", "2.9;2.10;2.11", "2.9 2.10 2.11", "looks like a code"),
        ("GL code", "6100.10;6100.25", "6100.10 6100.25", "looks like a code"),
        ("Price", "2.5;2.50;3.10", "2.5 2.5 3.1", ""),
        ("v", "2.5;2.50;3.1", "2.5 2.5 3.1", "equal as numbers"),
        ("Shipped", "Mar-04;Mar-19;Apr-02", "Mar-04 Mar-19 Apr-02", "a day or a year"),
        ("Month", "Mar-24;Apr-24", "2024-03 2024-04", ""),
        ("Built", "Mar-98;Apr-04", "1998-03 2004-04", ""),
    ],
)
def test_each_cell_has_its_own_scale_and_sign_and_codes_stay_text(name, cells, expected, warning):
    (table,) = tables(f"k\t{name}\n" + "".join(f"k{n}\t{cell}\n" for n, cell in enumerate(cells.split(";"))))

    assert column(table, 1) == expected
    assert warning in table.warned if warning else not table.warned
