import io
from functools import cache

import pytest
from drawn_files import at, page
from PIL import Image
from sample_files import folder_of, saved, scan

from vmao import Settings
from vmao.schema.errors import InputError
from vmao.sources.documents.library import Library
from vmao.sources.readers import read_file

ROWS = (("Crates sent out", "99"), ("Crates sent back", "600"), ("Crates still owed", "1"))
TEXT = "Crates sent out 99\nCrates sent back 600\nCrates still owed 1"


def picture(*rows):
    return Image.open(io.BytesIO(scan(*rows or ROWS)))


def read(name, content, **settings):
    return read_file(content, name, Settings(**settings))


@cache
def office_files(inches):
    from docx import Document
    from pptx import Presentation

    document, deck, png = Document(), Presentation(), scan(*ROWS)
    document.add_paragraph("Depot")
    document.add_picture(io.BytesIO(png), width=inches * 914_400)
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Depot"
    slide.shapes.add_picture(io.BytesIO(png), 0, 2 * 914_400, width=inches * 914_400)
    drawn = page(at(50, 750, "Depot") + f"{72 * inches} 0 0 {56 * inches} 50 300 cm /P Do", picture=picture())
    rtf = rf"{{\rtf1 Depot\par{{\pict\pngblip {png.hex()}}}\par}}".encode()
    return {"a.docx": saved(document), "a.pptx": saved(deck), "a.pdf": drawn, "a.rtf": rtf}


@pytest.mark.slow
@pytest.mark.parametrize("format", ["PNG", "PDF"])
def test_a_scan_is_read_by_ocr_with_its_rows_whole_and_is_marked(format):
    [passage], _ = read(f"a.{format}", scan(("Revenue", "4,210"), ("Costs", "3,975"), format=format))
    assert (passage.text, passage.ocr) == ("Revenue 4,210\nCosts 3,975", True)


@pytest.mark.slow
@pytest.mark.parametrize("angle", [90, 180, 270, 3, 177])
def test_a_scan_reads_the_same_whichever_way_up_it_is(angle):
    picture().rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor="white").save(file := io.BytesIO(), "PNG")
    assert read("a.png", file.getvalue())[0][0].text == TEXT


@pytest.mark.slow
@pytest.mark.parametrize("angle", [0, 90, 180, 270])
def test_a_few_short_words_are_enough_to_tell_which_way_is_up(angle):
    picture(("Ale", "6"), ("Rum", "66"), ("Gin", "908")).rotate(angle, expand=True).save(file := io.BytesIO(), "PNG")
    assert read("a.png", file.getvalue())[0][0].text == "Ale 6\nRum 66\nGin 908"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["a.docx", "a.pptx", "a.pdf", "a.rtf"])
def test_a_picture_of_text_is_read_with_the_text_around_it(name):
    [passage], causes = read(name, office_files(5)[name])
    assert (passage.text.replace("\n\n", "\n"), passage.ocr, causes) == (f"Depot\n{TEXT}", True, [])


@pytest.mark.parametrize("name", ["a.docx", "a.pptx", "a.pdf"])
def test_without_ocr_a_picture_is_named_unless_it_is_the_size_of_a_logo(name):
    [cause] = read(name, office_files(5)[name], ocr=False)[1]
    assert "OCR is off" in cause
    for ocr in (True, False):
        [passage], causes = read(name, office_files(1)[name], ocr=ocr)
        assert (passage.text, causes) == ("Depot", [])


@pytest.mark.slow
def test_a_long_footer_does_not_hide_a_scan():
    footer = "".join(
        at(20, 60 - 10 * n, "This copy is confidential and may not be passed on to anyone.") for n in range(5)
    )
    [passage], _ = read("a.pdf", page(f"q 612 0 0 792 0 0 cm /P Do Q {footer}", picture=picture()))
    assert passage.text.endswith(TEXT)
    assert passage.text.count("confidential") == 5


def test_a_scan_that_has_its_own_layer_of_text_is_not_read_again():
    [passage], causes = read(
        "a.pdf", page(f"q 612 0 0 792 0 0 cm /P Do Q 3 Tr {at(20, 700, 'Crates')}", picture=picture())
    )
    assert (passage.text, passage.ocr, causes) == ("Crates", False, [])


def test_a_blank_scan_is_no_warning():
    blank = Image.new("RGB", (600, 800), (250, 248, 240))
    blank.putpixel((40, 40), 0)
    picture().save(file := io.BytesIO(), "PDF", save_all=True, append_images=[blank])
    with pytest.raises(InputError, match=r"^[^;]*on page 1 [^;]*$"):
        read("a.pdf", file.getvalue(), ocr=False)


@pytest.mark.slow
def test_a_scanned_table_gives_cells(tmp_path):
    picture(("Depot", "2024"), ("Revenue", "4,210"), ("Costs", "3,975")).rotate(90, expand=True).save(
        file := io.BytesIO(), "PDF"
    )
    cells = Library(Settings(docs=[folder_of(tmp_path / "docs", {"a.pdf": file.getvalue()})])).page("a.pdf", 1).cells
    assert [(cell.label, cell.column, cell.text) for cell in cells] == [
        ("Revenue", "2024", "4,210"),
        ("Costs", "2024", "3,975"),
    ]
    assert 0.5 < cells[0].box[0] < cells[0].box[2] < 0.75
