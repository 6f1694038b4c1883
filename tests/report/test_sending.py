"""What leaves with a report: its cited pages, and nothing of its sender's."""

import base64
import io
import json
import re
import zipfile

import lxml.html
import pypdfium2
import pytest
from paged_report import paged_report, write_sources
from PIL import Image
from sample_files import scan
from sample_grids import COLUMNS, grid_report, stated
from typer.testing import CliRunner

import vmao
from vmao.cli.app import app
from vmao.report.redaction import redacted
from vmao.report.viewer import Viewer, pictures


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    root = tmp_path_factory.mktemp("sender")
    return paged_report(write_sources(root / "data room"), root / "home")


def everything_in(path):
    """All of a file's text, seen or hidden."""
    if path.suffix in (".docx", ".xlsx"):
        with zipfile.ZipFile(path) as archive:
            return " ".join(archive.read(name).decode(errors="replace") for name in archive.namelist())
    if path.suffix == ".pdf":
        seen = " ".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path))
        return " ".join([*seen.split(), *re.findall(r"/URI ?\(.*", path.read_bytes().decode("latin-1"))])
    return re.sub(r"base64,[\w+/=]+|sha256-[\w+/=]+", "", path.read_text(encoding="utf-8"))


def embedded(path):
    """A saved page's panels as one text, and its pictures."""
    data = json.loads(lxml.html.parse(path).xpath("//script[@id='data']")[0].text)
    images = [Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))) for address in data["pictures"]]
    return " ".join(data["panels"][0].values()), images


@pytest.mark.parametrize("ending", ["html", "docx", "pdf", "xlsx"])
def test_a_format_for_people_holds_no_path_and_no_uncited_files_name(report, tmp_path, ending):
    text = everything_in(report.save(tmp_path / f"r.{ending}"))

    assert re.findall(r"data(?: |%20)room|file:|Falcon|draft \(2\)", text) == []
    assert "it is encrypted" in text
    assert "filings/annual.pdf" in text


@pytest.mark.parametrize("ending", ["json", "csv"])
def test_a_format_for_programs_keeps_its_paths(report, tmp_path, ending):
    assert re.search("data( |%20)room", everything_in(report.save(tmp_path / f"r.{ending}")))


@pytest.mark.parametrize("ending", ["md", "html", "docx", "pdf", "xlsx", "csv", "json"])
def test_a_clients_copy_has_no_path_plan_search_cost_id_or_unquoted_text(report, tmp_path, ending):
    text = everything_in(report.save(tmp_path / f"r.{ending}", client=True))

    private = ["data room", "data%20room", "filings/", "Falcon", "sq_001", "the debts", "covenants", "$0.31", "0.3127"]
    private += ["48,211", "48211", report.run_id, "876,560", "opened in May", "South"]
    assert [part for part in (*private, *(i.id for i in (*report.claims, *report.evidence))) if part in text] == []
    assert "annual.pdf" in text
    assert "2,213,556" in text or "2213556" in text


def test_a_clients_json_still_opens_as_a_report_with_its_quotes(report, tmp_path):
    copy = vmao.Report.load(report.save(tmp_path / "r.json", client=True))

    assert "> Total current liabilities 2,213,556 2,494,435" in copy.to_markdown()


def test_a_clients_grid_has_no_searches(tmp_path):
    texts = [everything_in(grid_report().save(tmp_path / "r.html", client=client)) for client in (False, True)]

    assert ["net earnings" in text for text in texts] == [True, False]


@pytest.mark.parametrize(
    ("warning", "sent"),
    [
        ("/srv/Deal Room/Target Co can't be read: Permission denied.", "A file that this report doesn't cite can't be"),
        ("NOTES can't be read: it is empty.", "A file that this report doesn't cite can't be read: it is empty."),
        ("Each of 25 files (a b.pdf, c.pdf, …) can't be read: it is empty.", "Each of 25 files can't be read: it is"),
        ("Links that leave the folder were skipped: bid v2, x.pdf. To use one, give", "were skipped. To use one"),
        ("The tool failed on C:\\Users\\Jo Smith\\bid.xlsx twice.", "The tool failed on [a file] twice."),
        ("regions.csv was read only in part: row 9 is cut.", "regions.csv was read only in part"),
        ("https://example.org/a/b answered 1/2 of the time.", "https://example.org/a/b answered 1/2 of the time."),
    ],
)
def test_a_warning_is_sent_with_its_cause_and_without_what_it_names(report, warning, sent):
    assert sent in redacted(report.model_copy(update={"warnings": [warning]}), "colleague").warnings[0]


def test_a_formula_is_never_taken_for_a_path():
    columns = [*COLUMNS[:2], {"name": "Odd", "formula": "[Revenue] /[Net income]/100"}]

    copy = redacted(grid_report(columns, {}), "client")

    assert copy.grid.columns[-1].formula == columns[-1]["formula"]


@pytest.mark.slow
@pytest.mark.parametrize(("angle", "boxes"), [(0, 1), (180, 0)])
def test_a_scan_has_its_box_only_where_the_figure_is_on_the_picture_as_it_is_stored(tmp_path, angle, boxes):
    rows = ("Crates sent out", "99"), ("Crates sent back", "604"), ("Crates still owed", "12")
    Image.open(io.BytesIO(scan(*rows))).rotate(angle).save(tmp_path / "note.png")
    report = vmao.ask("How many crates were sent back?", docs=[tmp_path / "note.png"], engine="extractive")
    viewer = Viewer(report, "/")
    number = next(figure.number for figure in viewer.figures if figure.text == "604")

    panel = lxml.html.fromstring(json.loads(viewer.resource(f"panel/figure-{number}")[0]))

    assert (len(panel.xpath("//image")), len(panel.xpath("//rect[@class='here']"))) == (1, boxes)
    assert panel.xpath("//mark[contains(@class, 'here')]/text()") == ["604"]


def test_a_flag_does_not_name_a_file_that_is_not_cited():
    rows = {"acme.pdf": [stated(5, flags=["later.pdf recast what acme.pdf gave."])]}

    (row,) = redacted(grid_report(COLUMNS[:1], rows), "colleague").grid.rows

    assert row.cells[0].flags == ("[a file] recast what acme.pdf gave.",)


def test_each_cited_page_travels_once_and_a_client_gets_only_strips(report, tmp_path):
    whole, strips = (embedded(report.save(tmp_path / "r.html", client=client))[1] for client in (False, True))

    assert [(image.format, image.width) for image in whole] == [("WEBP", 2_000)] * 2
    assert strips
    assert max(image.height for image in strips) < 120


def test_past_its_size_a_report_keeps_crops_and_then_text_and_says_so(report, tmp_path, monkeypatch):
    monkeypatch.setattr(pictures, "WHOLE_PAGES", 1)
    panels, images = embedded(path := report.save(tmp_path / "r.html"))

    assert [image.height > 1_000 for image in images[:3]] == [True, False, False]
    assert "only these lines" in panels
    assert "limit on size" in path.read_text(encoding="utf-8")
    monkeypatch.setattr(pictures, "ALL_PICTURES", 1)
    panels, images = embedded(report.save(tmp_path / "r.html"))
    assert (len(images), "no room for a picture" in panels) == (1, True)


@pytest.mark.parametrize(("fate", "note"), [("changed", "has changed"), ("deleted", "be found")])
def test_no_page_is_drawn_from_a_file_that_is_not_as_it_was(tmp_path, fate, note):
    report = paged_report(write_sources(tmp_path / "docs"), tmp_path / "home")
    file, address = tmp_path / "docs/filings/annual.pdf", f"page/{report.evidence[0].id}"
    assert Viewer(report, "/").resource(address)[1] == "image/webp"
    file.write_bytes(file.read_bytes() + b"\n") if fate == "changed" else file.unlink()

    panels, images = embedded(report.save(tmp_path / "r.html"))

    assert (images, note in panels, Viewer(report, "/").resource(address)) == ([], True, None)
    assert '<mark class="here quoted">2,213,556</mark>' in panels


@pytest.mark.parametrize("name", ["pages.py", "page/annual.pdf", "panel/figure-99", "panel/note-0", "panel/figure-0-9"])
def test_the_viewer_serves_nothing_that_its_page_does_not_name(report, name):
    assert Viewer(report, "/").resource(name) is None


def test_the_client_flag_applies_to_stdout_and_to_files(bedrock, docs, tmp_path):
    def run(*arguments):
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout

    asked = run("ask", "What were the sales of region 3?", "--docs", docs, "--run-id", "alpha", "--client")
    shown = run("show", "alpha", "--client", "--json", "--out", "r.csv")

    for text in (asked, shown, everything_in(tmp_path / "r.csv")):
        assert ("350" in text, re.findall(f"alpha|sq_001|{docs}", text)) == (True, [])
    assert "sq_001" in run("show", "alpha")
