"""The pictures of cited pages, in a saved report and from a server."""

import base64
import io
import json
import shutil

import lxml.html
import pytest
from PIL import Image
from sample_files import scan

import vmao
from vmao.report.viewer import Viewer, pictures


def embedded(path):
    """A saved page's panels as one text, and its pictures."""
    data = json.loads(lxml.html.parse(path).xpath("//script[@id='data']")[0].text)
    images = [Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))) for address in data["pictures"]]
    return " ".join(data["panels"][0].values()), images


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
def test_no_page_is_drawn_from_a_file_that_is_not_as_it_was(report, folder, tmp_path, fate, note):
    copy = str(shutil.copytree(folder, tmp_path / "docs"))
    report = report.model_copy(update={"evidence": [e.but(folder=copy) if e.folder else e for e in report.evidence]})
    file, address = tmp_path / "docs/filings/annual.pdf", f"page/{report.evidence[0].id}"
    assert Viewer(report, "/").resource(address)[1] == "image/webp"
    file.write_bytes(file.read_bytes() + b"\n") if fate == "changed" else file.unlink()

    panels, images = embedded(report.save(tmp_path / "r.html"))

    assert (images, note in panels, Viewer(report, "/").resource(address)) == ([], True, None)
    assert '<mark class="here quoted">2,213,556</mark>' in panels


@pytest.mark.parametrize("name", ["pages.py", "page/annual.pdf", "panel/figure-99", "panel/note-0", "panel/figure-0-9"])
def test_the_viewer_serves_nothing_that_its_page_does_not_name(report, name):
    assert Viewer(report, "/").resource(name) is None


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
