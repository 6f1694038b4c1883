"""The viewer in headless Chromium, on real pages of tables."""

import io
import shutil

import pypdfium2
import pytest
from axe_playwright_python.sync_playwright import Axe
from paged_report import paged_audit
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from sample_grids import dollars, grid_report, signoff, stated, unstated
from sample_report import hostile, sample

from vmao.report.viewer import Viewer

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")]
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
PHONE = {"viewport": {"width": 360, "height": 700}}
CLIPBOARD = {"permissions": ["clipboard-read", "clipboard-write"]}


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a report. Afterwards, fails if the page made a request or met an error."""
    trouble, pages = [], []

    def open_(report, client=False, **options):
        address = report.save(tmp_path / "report.html", client=client).as_uri()
        pages.append(page := browser.new_page(**options))
        page.on("request", lambda r: r.url == address or r.url.startswith("data:") or trouble.append(r.url))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", trouble.append)
        page.goto(address)
        return page

    yield open_
    for page in pages:
        page.close()
    assert trouble == []


def opened(page, text):
    page.locator("main [data-target]", has_text=text).first.click()
    return page.get_by_role("dialog")


def printed_in(panel, kind, folder, number):
    """What the PDF itself has inside each of the panel's marks of one kind."""
    page = pypdfium2.PdfDocument(folder / "filings/annual.pdf")[number - 1]
    scale, height = page.get_width() / 1000, page.get_height()
    found = []
    for mark in panel.locator(f"rect.{kind}").all():
        x, y, wide, tall = (float(mark.get_attribute(side)) * scale for side in ("x", "y", "width", "height"))
        inside = (x + 3.5, height - y - tall * 0.7, x + wide - 3.5, height - y - tall * 0.3)
        found.append(page.get_textpage().get_text_bounded(*inside))
    return [text.strip() for text in found]


def long_grid(count):
    columns = [{"name": "Revenue", "type": "money"}, {"name": "Impaired", "type": "yes/no"}]
    columns += [{"name": f"Measure {n}", "type": "number"} for n in range(1, 13)]
    answers = [stated(True, "Yes"), stated(False, "No"), unstated()]
    rows = {
        f"file_{n}.pdf": [dollars(n * 7 % count, f"${n * 7 % count} million"), answers[n % 3]]
        + [stated(1000 * column + n) for column in range(1, 13)]
        for n in range(count)
    }
    return grid_report(columns, rows)


@pytest.mark.parametrize(
    ("figure", "number", "cell", "label", "header", "line"),
    [
        (
            "$2,213,556",
            1,
            "2,213,556",
            "Total current liabilities",
            ["2015", "November 27,"],
            "Total current liabilities · November 27, 2015 · in thousands",
        ),
        ("$2,494,435", 1, "2,494,435", "Total current liabilities", ["2014", "November 28,"], "November 28, 2014"),
        ("$1,764", 2, "1,764", "Health Care", ["2017", "Operating Income"], "Operating Income 2017 · in millions"),
    ],
)
def test_a_figure_is_boxed_on_its_page_with_its_row_and_column(
    visit, report, folder, figure, number, cell, label, header, line
):
    panel = opened(visit(report), figure)

    expect(panel.locator(".meaning")).to_contain_text(line)
    expect(panel.locator("rect.here")).to_be_in_viewport(ratio=1)
    assert [printed_in(panel, kind, folder, number) for kind in ("here", "label", "head")] == [[cell], [label], header]


@pytest.mark.parametrize("client", [False, True])
def test_on_a_phone_the_box_is_on_the_screen_and_has_ink_in_it(visit, report, client):
    page = visit(report, client, color_scheme="dark", **PHONE)

    box = opened(page, "$2,494,435").locator("rect.here")

    expect(box).to_be_in_viewport(ratio=1)
    expect(page.locator(".chosen")).to_be_in_viewport()
    assert Image.open(io.BytesIO(box.screenshot())).convert("L").getextrema()[0] < 60
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 23, 28)")
    page.emulate_media(media="print")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_prose_sheets_word_files_and_web_pages_get_the_same_marks(visit, report, folder):
    page = visit(report)

    assert printed_in(opened(page, "93,516"), "here", folder, 2) == ["93,516"]
    for figure, label, header in (("71", "North", "Stores 2024"), ("280", "Scrap", "2024")):
        table = opened(page, figure).locator(".passage table")
        expect(table.locator("mark")).to_have_text([header, label, figure])
    expect(opened(page, "412").locator(".passage .here")).to_have_text("412")
    expect(page.locator(".passage")).to_contain_text("The firm opened in May.")


def test_a_calculation_comes_first_in_words_and_there_is_a_way_back_from_its_inputs(visit, report, folder):
    panel = opened(visit(report, **PHONE), "29.9%")
    formula = panel.locator(".formula")

    expect(formula).to_be_in_viewport(ratio=1)
    words = "Health Care (Operating Income 2018) ÷ Health Care (Net Sales 2018) × 100"
    expect(formula.locator("p")).to_have_text([words, "1,799 ÷ 6,021 × 100 = 29.8788%"])
    formula.get_by_role("link").last.click()
    expect(panel.locator(".headline")).to_have_text("6,021")
    assert printed_in(panel, "here", folder, 2) == ["6,021"]
    panel.get_by_role("button", name="Back").click()
    expect(formula).to_be_visible()


def test_the_keyboard_steps_through_every_figure_each_with_its_status_in_words(visit, report):
    page = visit(report)
    seen = []

    for key in ("n", "ArrowRight", "n", "n", "n", "n", "n", "n", "n", "p", "ArrowLeft"):
        page.keyboard.press(key)
        seen.append(page.locator("#panel .headline").inner_text())

    assert seen[:2] == ["29.9% calculated", "$2,213,556 thousand confirmed"]
    assert seen[5] == "93,516 found, not confirmed"
    assert (len(set(seen)), seen[8:]) == (8, [seen[0], seen[7], seen[6]])
    expect(page.get_by_role("link", name="93,516 (found, not confirmed)")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(page.locator("main .figure", has_text="280")).to_be_focused()


def test_a_judgements_note_leads_to_what_it_rests_on(visit):
    page = visit(sample(charts=[]))

    page.locator(".lead", has_text="Understaffing").locator(".citation").press("Enter")
    page.get_by_role("dialog").locator(".citation").first.press("Enter")

    expect(page.get_by_role("dialog").locator(".here")).to_contain_text(["14.1", "42.3"])


def test_a_copied_table_is_clean_cells_in_which_text_stays_text(visit, report):
    page = visit(report, **CLIPBOARD)
    pasted = "Region\t2024\nNorth\t71\n'=cmd\t–"

    page.locator("table").first.select_text()
    page.keyboard.press("Control+c")
    assert page.evaluate("navigator.clipboard.readText()") == pasted
    page.evaluate("navigator.clipboard.writeText('')")
    page.get_by_role("button", name="Copy table").first.click()
    expect(page.locator("button.done")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == pasted


def test_a_long_grid_sorts_filters_and_keeps_its_header_and_first_column_in_view(visit):
    page = visit(long_grid(250))
    grid = page.locator(".browser").first
    revenues = grid.locator("tbody td:nth-child(2) .figure")

    expect(revenues).to_have_count(90)
    grid.locator(".scroll").evaluate("view => (view.scrollIntoView(), view.scrollTo(9000, 9000))")
    expect(grid.get_by_role("button", name="Measure 12")).to_be_in_viewport()
    expect(grid.get_by_role("rowheader", name="file_89.pdf")).to_be_in_viewport()
    for _ in range(2):
        grid.get_by_role("button", name="Revenue").click()
    assert revenues.all_inner_texts()[:2] == ["$249 million", "$248 million"]
    for _ in range(2):
        page.keyboard.press("p")
    expect(grid.locator("output")).to_have_text("181–250 of 250")
    expect(page.locator(".chosen")).to_be_in_viewport()
    grid.get_by_label("Column", exact=True).select_option(label="Impaired")
    grid.get_by_label("Filter rows").fill("no")
    assert grid.locator("tbody td:nth-child(3)").all_inner_texts() == ["No"] * 83


def test_a_grid_whose_panels_are_packed_opens_its_last_cell(visit):
    page = visit(long_grid(220))

    page.keyboard.press("p")

    expect(page.get_by_role("dialog").locator(".passage")).to_have_text("Measure 12: 12219")


def test_an_empty_cell_says_where_it_was_looked_for_and_a_formula_leads_to_its_inputs(visit):
    page = visit(grid_report())

    panel = opened(page, "16.3%")
    expect(panel.locator(".formula p")).to_have_text(["Net income ÷ Revenue", "$5,349 million ÷ $32,765 million"])
    panel.get_by_role("link", name="Revenue").click()
    expect(panel.locator(".passage")).to_contain_text("Revenue: $32,765 million")
    page.locator("tr", has_text="cedar.pdf").first.locator(".is-not_stated").first.click()
    expect(panel).to_contain_text("searched, and not read whole. Searched for: “net earnings”. Read: page 41.")
    expect(opened(page, "failed")).to_contain_text("not a No. It is encrypted.")


def test_print_has_every_row_and_column_of_a_wide_grid(visit):
    printed = pypdfium2.PdfDocument(visit(long_grid(105)).pdf(format="A4"))

    text = " ".join(page.get_textpage().get_text_bounded() for page in printed)
    assert [(column, row) for column in range(1, 13) for row in (1, 104) if f"{column}{row:03}" not in text] == []


def test_an_audit_shows_its_document_and_a_wrong_figure_opens_on_the_right_value(visit, report, folder):
    page = visit(paged_audit(report))

    expect(page.locator(".document h3")).to_have_text("Debt <b>review</b>")
    expect(page.locator(".document p")).to_contain_text("from $2,949,435 thousand source: $2,494,435 thousand")
    panel = opened(page, "$2,949,435")
    expect(panel.locator(".doubt")).to_have_text("The source gives $2,494,435 thousand. Two digits are swapped.")
    assert printed_in(panel, "here", folder, 1) == ["2,494,435"]


@pytest.mark.parametrize(("kind", "scheme"), [("question", "light"), ("grid", "dark"), ("audit", "light")])
def test_axe_finds_no_serious_problem(visit, report, kind, scheme):
    page = visit({"question": sample(), "grid": grid_report(), "audit": paged_audit(report)}[kind], color_scheme=scheme)
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    page.keyboard.press("n")

    problems = Axe().run(page).response["violations"]

    assert [(f["id"], f["nodes"][0]["html"]) for f in problems if f["impact"] in ("serious", "critical")] == []


def test_served_under_a_strict_policy_it_fetches_its_pages_and_takes_sign_offs(browser, report):
    page, trouble = browser.new_page(), []
    charted = report.model_copy(update={"charts": sample().charts})
    figures = Viewer(charted, "/").figures
    first, doubtful = figures[0], [figure for figure in figures if figure.doubtful][-1]
    signed = charted.model_copy(update={"signoffs": sample(signoffs=[signoff(doubtful.id, corrected="5")]).signoffs})

    def serve(route):
        name = route.request.url.removeprefix("http://localhost/")
        viewer = Viewer(signed if name == "signed" else charted, "/parts/")
        body, kind = viewer.resource(name.removeprefix("parts/")) or (viewer.page(), "text/html")
        policy = {"Content-Security-Policy": "default-src 'self'; img-src 'self' data:"}
        route.fulfill(body=body, content_type=kind, headers=policy)

    page.route("**/*", serve)
    page.on("console", lambda message: trouble.append(message.text))
    page.goto("http://localhost/")
    page.evaluate("addEventListener('figure', event => window.heard = event.detail.id)")

    with page.expect_response(lambda response: response.headers["content-type"] == "image/webp"):
        page.locator(".lead .figure").first.click()
    page.evaluate("id => viewer.select(id).then(() => viewer.step(-1, {doubtfulFirst: true}))", first.id)
    assert page.evaluate("heard") == doubtful.id
    page.evaluate("id => viewer.mark(id, 'flagged')", first.id)
    expect(page.locator(".answer .signed")).to_have_text("flagged")
    page.evaluate("async () => viewer.refresh(Document.parseHTMLUnsafe(await (await fetch('/signed')).text()))")
    expect(page.locator(".chosen + .corrected")).to_have_text("corrected to 5 by Reviewer")
    assert trouble == []


def test_hostile_text_runs_nothing(visit):
    page = visit(hostile())

    page.locator(".citation").first.click()

    expect(page.get_by_role("dialog")).to_contain_text("<script>window.hacked=1</script>")
    assert page.evaluate("window.hacked") is None


def test_figures_open_inside_a_notebooks_frame(browser, report):
    page = browser.new_page()
    page.set_content(report._repr_html_())
    frame = page.frame_locator("iframe")

    frame.locator(".lead").get_by_text("$1,764").click()

    expect(frame.get_by_role("dialog").locator("rect.here")).to_be_visible()
