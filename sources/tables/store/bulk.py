"""Stores a large delimited file as Parquet. The usual rules read a sample of its rows, and DuckDB converts the rest.

A clean file takes one pass. In any other, the sample has a row for every way in which a cell is spelled.
"""

import csv
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import duckdb

from ....config.settings import Settings
from ....schema.errors import InputError
from ...text import decode
from ..cells import MISSING
from ..files.delimited import OPENING_SIZE, delimiter_of, read_opening, whole_records
from ..rows import SourceSheet, rows_of, tidy
from ..structure.blocks import Block, blocks
from ..structure.columns import TypedColumn
from ..structure.totals import TOTAL_NAMES, SkippedRows, Totals, find_totals
from ..structure.typed import finished_table, read_columns, with_unread
from .bulk_sql import UNTIDY, parquet_profile, plain_cast, spelling_key, write_parquet
from .engine import SEPARATOR, TYPES, connect, literal
from .profile import TableProfile

_OPENING = 250
_SHAPES = 100
_SUSPECTS = 10_000
_BATCH = 400_000
_ODD_TEXT = literal(f"{UNTIDY}|{TOTAL_NAMES}")
_UNREAD = "\x1e"


def read_bulk(data: bytes, settings: Settings, folder: Path) -> list[TableProfile]:
    """Write the file's tables to 0, 1 and so on in `folder`, and return their profiles. Raises `InputError`."""
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        source = _CsvCopy(decode(data, settings), Path(scratch))
        memory = min(max(3 * len(data) // 10**6, 200), settings.compute_memory_mb)
        try:
            with connect(memory, threads=2, scratch=scratch) as db:
                return _convert(db, source, settings, folder)
        except duckdb.Error as error:
            raise InputError(f"DuckDB couldn't read it ({str(error).splitlines()[0][:200]})") from None


class _CsvCopy:
    """The file as DuckDB reads it: text fields c0, c1 and so on, and one more than its first rows have."""

    def __init__(self, text: str, folder: Path) -> None:
        text = text.removeprefix("\ufeff")
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        self.opening = read_opening(text[: text.find("\n", OPENING_SIZE) + 1 or None], _OPENING)
        self.width = max((len(row.cells) for row in self.opening.rows), default=0) + 1
        text = delimiter_of(text)[1]
        # DuckDB skips an empty line, which would change the numbers of the rows after it.
        if text.startswith("\n") or "\n\n" in text:
            text = f"\n{text}".replace("\n\n", "\n \n").replace("\n\n", "\n \n")[1:].rstrip(" \n")
        self.path = folder / "rows.csv"
        self.path.write_bytes(text.encode())
        self.quoted = '"' in text
        # DuckDB passes over a quotation mark that is never closed, and takes one after two spaces for text.
        if self.quoted and (text.count('"') % 2 or '  "' in text):
            self.rewrite()

    def sql(self, skip: int = 0) -> str:
        fields = ", ".join(f"c{n}: 'VARCHAR'" for n in range(self.width))
        return (
            f"read_csv({literal(self.path)}, auto_detect = false, header = false, skip = {skip}, "
            f"""delim = {literal(self.opening.delimiter)}, quote = '"', escape = '"', columns = {{{fields}}}, """
            f"null_padding = true, buffer_size = 8000000, parallel = {not self.quoted})"
        )

    def rewrite(self) -> None:
        """Write it again with regular quotation marks, and allow for its longest row."""
        delimiter, rewritten = self.opening.delimiter, self.path.with_stem(f"{self.path.stem}-mended")
        with self.path.open(encoding="utf-8") as lines, rewritten.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, delimiter=delimiter, lineterminator="\n")
            for record in whole_records(lines, delimiter):
                while record and not record[-1]:
                    record.pop()
                self.width = max(self.width, len(record))
                writer.writerow(record or [" "])
        self.path = rewritten


def _convert(db: Any, source: _CsvCopy, settings: Settings, folder: Path) -> list[TableProfile]:
    try:
        if profile := _convert_if_clean(db, source, settings, folder / "0"):
            return [profile]
        db.execute(f"CREATE TABLE raw AS FROM {source.sql()}")
    except duckdb.InvalidInputException:
        source.rewrite()
        db.execute(f"CREATE TABLE raw AS FROM {source.sql()}")
    if not (sheet := _sample(db, source)).rows:
        raise InputError("it is empty")
    found = (block for block in blocks(sheet.rows) if block.rows)
    return [_convert_block(db, sheet, block, settings, folder / str(n)) for n, block in enumerate(found)]


def _convert_if_clean(db: Any, source: _CsvCopy, settings: Settings, target: Path) -> TableProfile | None:
    """Write the file's one table in a single pass. Return None unless all its rows are as plain as the first."""
    if not source.opening.rows or len(found := blocks(source.opening.rows)) > 1 or not (block := found[0]).rows:
        return None
    columns = read_columns(source.opening, block, block.rows, settings)
    if any(c.doubts or not any(c.cells) for c in columns) or find_totals(block.rows, columns, {}).left_out:
        return None
    fields: list[str] = []
    tests = [f"c{n} IS NULL" for n in range(source.width) if n not in block.columns]
    checks = ["bool_and(plain)"]
    for n, (column, cell) in enumerate(zip(columns, (f"c{n}" for n in block.columns), strict=True)):
        test, value = plain_cast(column, cell)
        fields.append(f"{value} AS v{n}")
        may_be_blank = bool(n) and (column.read is not None or "" in column.cells)
        if column.read is None:
            # Parquet keeps each distinct text once, so it is quicker to test there.
            test = f"NOT regexp_matches(v{n}, {_ODD_TEXT}) AND v{n} <> {literal(block.header[n])}"
            checks.append(f"bool_and(coalesce({test}, {may_be_blank}))")
        else:
            tests.append(f"coalesce({test}, {may_be_blank})")
        if column.kind in ("int", "number"):
            # A total, whatever its name, is a large part of its column's sum.
            checks.append(f"coalesce(5 * max(abs(v{n})) <= sum(abs(v{n})), true)")
    fields.append(f"{' AND '.join(['true', *tests])} AS plain")
    rows = f"SELECT {', '.join(fields)} FROM {source.sql(block.rows[0].number - 1)}"
    write_parquet(db, rows, target, len(fields))
    if not db.execute(f"SELECT {' AND '.join(checks)} FROM read_parquet({literal(target)})").fetchone()[0]:
        return None
    return parquet_profile(db, target, block, finished_table(source.opening, block, columns, Totals()))


def _sample(db: Any, source: _CsvCopy) -> SourceSheet:
    """The first and last rows, those around each new spelling of a cell, and all that may be totals or headers."""
    cells = [f"c{n}" for n in range(source.width)]

    def places(sql: str) -> list[int]:
        return [place for (place,) in db.execute(sql).fetchall()]

    (count,) = places("SELECT count(*) FROM raw")
    new_spellings = [
        place
        for cell in cells
        for place in places(f"SELECT min(rowid) FROM raw GROUP BY {spelling_key(cell)} ORDER BY 1 LIMIT {_SHAPES}")
    ]
    block = blocks(source.opening.rows)[0] if source.opening.rows else None
    first = f"c{block.columns[0] if block and block.columns else 0}"
    names = [row.cells[0] for row in block.above] + block.header[:1] if block else []
    suspects = [
        f"regexp_matches(concat_ws(' | ', {', '.join(cells)}), {literal(TOTAL_NAMES)})",
        f"trim({first}) IN ({', '.join(map(literal, ['', *names]))})",
        f"{first} IS NULL",
    ]
    found = [places(f"SELECT rowid FROM raw WHERE {test} ORDER BY 1 LIMIT {_SUSPECTS}") for test in suspects]
    # Another table's header is new in several columns at once, and is told by the rows around it.
    starts = [
        *(place for place, _ in Counter(new_spellings).most_common(_SHAPES)),
        *found[1][:_SHAPES],
        *found[2][:_SHAPES],
    ]
    wanted = {*range(4 * _SHAPES), *range(max(count - 50, 0), count)}.union(new_spellings, *found)
    wanted |= {place + step for place in starts for step in range(-3, 6)}
    records = db.execute(
        f"SELECT rowid + 1, * FROM raw WHERE rowid IN (FROM {_number_table(wanted)}) ORDER BY 1"
    ).fetchall()
    rows = rows_of((number, [cell or "" for cell in record]) for number, *record in records)
    rows = [row._replace(gap=row.gap and row.number - 2 in wanted) for row in rows]
    unchecked = f"has more than {_SUSPECTS:,} rows that are named like totals, and only the first were checked"
    return SourceSheet("", rows, source.opening.delimiter, doubts=(unchecked,) if len(found[0]) == _SUSPECTS else ())


def _convert_block(db: Any, sheet: SourceSheet, block: Block, settings: Settings, target: Path) -> TableProfile:
    """Write the block with all the rows that its sample passed over."""
    sampled = {row.number for row in block.rows}
    others = {row.number for row in sheet.rows if any(map(row.cell, block.columns))} - sampled
    end = min((number for number in others if number > block.rows[-1].number), default=sheet.rows[-1].number + 1)
    db.execute(f"CREATE OR REPLACE TABLE others AS FROM {_number_table(others)}")
    columns = read_columns(sheet, block, block.rows, settings)
    # A fraction may come later than the sample.
    columns = [replace(column, kind="number") if column.kind == "int" else column for column in columns]
    db.execute("DROP TABLE IF EXISTS typed")
    step = _BATCH // len(columns) + 1
    for first in range(block.rows[0].number, end, step):
        _add_typed(db, columns, [f"c{n}" for n in block.columns], first, min(first + step, end))
    found = find_totals(block.rows, columns, dict(_skipped(db, columns, sampled)))
    db.execute(f"DELETE FROM typed WHERE n IN (FROM {_number_table(found.left_out)})")
    for n, column in enumerate(tuple(columns)):
        whole = f"bool_and(v{n} = round(v{n}) AND abs(v{n}) < 1e15)" if column.kind == "number" else "false"
        unread = ", ".join(f"{part} FILTER (unread{n})" for part in ("count(*)", f"arg_min(text{n}, n)", "min(n)"))
        is_whole, count, example, row = db.execute(f"SELECT {whole}, {unread} FROM typed").fetchone()
        column = replace(column, kind="int") if is_whole else column
        columns[n] = with_unread(column, count, example, row) if count else column
    fields = [f"v{n}::{TYPES[column.kind]}" for n, column in enumerate(columns)]
    fields += [f"text{n}" for n, column in enumerate(columns) if column.keeps_text]
    named = ", ".join(f"{field} AS v{n}" for n, field in enumerate(fields))
    write_parquet(db, f"SELECT {named} FROM typed", target, len(fields))
    return parquet_profile(db, target, block, finished_table(sheet, block, columns, found))


def _add_typed(db: Any, columns: list[TypedColumn], cells: list[str], first: int, end: int) -> None:
    """Add a range of rows to the table `typed`. Python reads each distinct cell that a cast can't."""
    casts = [plain_cast(column, cell) for column, cell in zip(columns, cells, strict=True)]
    fields = ["rowid + 1 AS n"]
    for n, (cell, (test, value)) in enumerate(zip(cells, casts, strict=True)):
        fields += [f"{value} AS v{n}", f"if(NOT {test}, {cell}, NULL) AS odd{n}", f"false AS unread{n}"]
        fields.append(f"{f'trim({cell})' if columns[n].read else 'NULL::VARCHAR'} AS text{n}")
    db.execute(
        f"CREATE OR REPLACE TABLE batch AS SELECT {', '.join(fields)} FROM raw "
        f"WHERE rowid >= {first - 1} AND rowid < {end - 1} AND n NOT IN (FROM others) "
        f"AND regexp_matches(concat({', '.join(cells)}), '[^\\s\\p{{Z}}]') ORDER BY n"
    )
    found = db.execute("SELECT list_distinct(list(COLUMNS('^odd'))) FROM batch").fetchone()
    for n, odd in ((n, odd) for n, odd in enumerate(found) if odd):
        # A cell that isn't tidy yet may hold any character.
        spellings = ",".join(text.encode().hex() for text in odd)
        meanings = SEPARATOR.join(_meaning(columns[n], tidy(text)) for text in odd)
        db.execute(
            f"UPDATE batch SET v{n} = nullif(nullif(meaning, ''), chr(30))::{TYPES[columns[n].kind]}, "
            f"unread{n} = meaning = chr(30) "
            f"FROM (SELECT decode(unhex(unnest(string_split('{spellings}', ',')))) AS cell, "
            f"unnest(string_split({literal(meanings)}, chr(31))) AS meaning) WHERE cell = odd{n}"
        )
    rows = "SELECT COLUMNS('^(n|v|unread|text)') FROM batch"
    started = db.execute("FROM duckdb_tables() WHERE table_name = 'typed'").fetchone()
    db.execute(f"INSERT INTO typed {rows}" if started else f"CREATE TABLE typed AS {rows}")


def _meaning(column: TypedColumn, cell: str) -> str:
    if column.read is None:
        return cell
    value = "" if MISSING.fullmatch(cell) else column.read(cell)
    return _UNREAD if value is None or (column.kind == "date" and len(value) not in (0, 10)) else value


def _skipped(db: Any, columns: list[TypedColumn], sampled: set[int]) -> Iterator[tuple[int, SkippedRows]]:
    amounts = [n for n, column in enumerate(columns) if column.kind == "number"]
    sums = "".join(f", coalesce(fsum(v{n}), 0)" for n in amounts)
    joined = f"typed ASOF JOIN {_number_table(sampled)} s ON n <= s.number WHERE n < s.number"
    for number, count, *found in db.execute(f"SELECT s.number, count(*){sums} FROM {joined} GROUP BY 1").fetchall():
        yield number, SkippedRows(count, dict(zip(amounts, found, strict=True)))


def _number_table(numbers: set[int]) -> str:
    return f"(SELECT unnest('{sorted(numbers)}'::BIGINT[]) AS number)"
