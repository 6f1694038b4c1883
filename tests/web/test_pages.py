"""`vmao app` in headless Chromium, against the scripted model."""

import io
import json
import re
import shutil
import threading
import zipfile

import docx
import psutil
import pytest
from bedrock import Error, accept_all, call, claim, quote_best_line, sub_question, verdict
from playwright.sync_api import expect, sync_playwright
from running_app import App, until
from sample_leases import lease, read_leases, write_leases

import vmao

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")]
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
PATIENCE = 90_000


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        expect.set_options(timeout=PATIENCE)
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        expect.set_options(timeout=None)


@pytest.fixture
def start(browser, bedrock):
    """Starts the app and opens it. Afterwards, fails if a page met an error, broke its policy or left the app."""
    apps, trouble = [], []

    def start_(*docs):
        apps.append(app := App(*(f"--docs={path}" for path in docs)))
        context = browser.new_context(base_url=app.url)
        context.set_default_timeout(PATIENCE)
        context.on("request", lambda request: app.url in request.url or trouble.append(request.url))
        context.on("console", lambda said: "Failed to load resource" in said.text or trouble.append(said.text))
        context.on("weberror", lambda error: trouble.append(error.error))
        (page := context.new_page()).goto(app.link)
        return app, page

    yield start_
    for context in browser.contexts:
        context.close()
    for app in apps:
        app.kill()
    assert trouble == []


@pytest.fixture
def leases(bedrock, tmp_path):
    bedrock.on["cells"] = read_leases
    return write_leases(tmp_path / "leases", 3)


def press(page, name):
    page.get_by_role("button", name=name).filter(visible=True).first.click()


def file_chooser(page, label):
    with page.expect_file_chooser() as opened:
        page.locator("label", has=page.get_by_label(label, exact=True)).click()
    return opened.value


def ask(page, question):
    page.get_by_label("Question", exact=True).fill(question)
    page.keyboard.press("Enter")


def result(page):
    return page.frame_locator("#viewer").locator("body")


def held(gate, reply):
    return lambda request: gate.wait(120) and reply(request)


def exported(page, name):
    page.get_by_text("Export", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name=name).click()
    return download.value.path()


def test_files_are_added_to_a_new_set_then_searched_opened_and_removed(start, tmp_path, repository):
    _, page = start()
    with zipfile.ZipFile(tmp_path / "room.zip", "w") as archive:
        archive.writestr("legal/lease.txt", lease(0))
    (tmp_path / "broken.pdf").write_text("not a PDF")
    (tmp_path / "empty.txt").touch()
    report = repository / "examples/data_room/finance/finance_report_2025.pdf"

    page.get_by_role("link", name="Add sources").first.click()
    page.get_by_label("Name of the set").fill("Harbour")
    page.keyboard.press("Enter")
    file_chooser(page, "Add files").set_files(
        [report, *(tmp_path / n for n in ("room.zip", "broken.pdf", "empty.txt"))]
    )

    expect(page.locator(".listing .badge")).to_have_text(["Can't be read", "Ready", "Ready"])
    expect(page.locator("#not-added")).to_contain_text("empty.txt")
    file_chooser(page, "Add a folder").set_files(write_leases(tmp_path / "leases", 1))
    expect(page.get_by_role("link", name="leases/lease_0.txt")).to_be_visible()
    files = page.evaluate_handle(
        "() => { const d = new DataTransfer(); d.items.add(new File(['A note.'], 'note.txt')); return d }"
    )
    page.dispatch_event("main", "drop", {"dataTransfer": files})
    expect(page.get_by_role("link", name="note.txt")).to_be_visible()
    page.get_by_label("Search the files").fill("superseded flash estimate of service credits")
    page.keyboard.press("Enter")
    page.locator(".hits a").first.click()
    expect(page.locator("article")).to_contain_text("$968,000")
    assert page.get_by_alt_text("Page 3").evaluate("image => image.decode().then(() => image.naturalWidth)") > 500
    page.go_back()
    page.go_back()
    press(page, "Remove broken.pdf")
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.locator(".listing .badge")).to_have_text(["Ready"] * 4)


def test_no_control_is_offered_before_the_script_that_obeys_it_has_run(start, docs):
    _, page = start(docs)
    scripts = []
    page.route("**/static/requests.js", lambda route: scripts.append(route))

    page.goto("/", wait_until="commit")
    expect(page.get_by_role("link", name="History")).to_be_visible()
    page.wait_for_function("document.readyState === 'interactive'")

    assert not page.get_by_label("Question", exact=True).is_visible()
    until(lambda: page.title() and scripts)
    scripts[0].continue_()
    expect(page.get_by_label("Question", exact=True)).to_be_focused()


def test_a_choice_of_files_and_a_typed_search_outlast_an_upload_and_its_reading(start, docs, tmp_path):
    _, page = start(docs)
    first, second = sorted(write_leases(tmp_path / "leases", 2).iterdir())
    uploads = []
    page.route("**/files?name=lease_0*", lambda route: uploads.append(route))
    page.goto("/sources")
    file_chooser(page, "Add files").set_files(first)
    page.get_by_label("Search the files").fill("monthly rent")
    still_open = file_chooser(page, "Add files")

    until(lambda: page.title() and uploads)
    uploads[0].continue_()
    expect(page.get_by_role("link", name=first.name)).to_be_visible()
    still_open.set_files(second)

    expect(page.get_by_role("link", name=second.name)).to_be_visible()
    expect(page.get_by_label("Search the files")).to_have_value("monthly rent")


def test_the_file_that_is_deleted_is_the_one_asked_about_though_the_list_has_moved(start, docs, tmp_path):
    _, page = start(docs)
    first, *others = sorted(write_leases(tmp_path / "leases", 3).iterdir())
    uploads = []
    page.route("**/files?name=lease_0*", lambda route: uploads.append(route), times=1)
    page.goto("/sources")
    file_chooser(page, "Add files").set_files(others)
    expect(page.get_by_role("link", name="lease_2.txt")).to_be_visible()
    file_chooser(page, "Add files").set_files(first)
    press(page, "Remove lease_2.txt")
    expect(page.get_by_role("button", name="Cancel")).to_be_focused()

    until(lambda: page.title() and uploads)
    uploads[0].continue_()
    leases = page.locator(".listing a", has_text="lease_")
    expect(leases).to_have_count(3)
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()

    expect(leases).to_have_text(["lease_0.txt", "lease_1.txt"])


def test_a_question_is_watched_through_a_refusal_and_a_retry_and_then_followed_up(start, bedrock, docs):
    _, page = start(docs)
    working, retrying = threading.Event(), threading.Event()
    bedrock.plans(sub_question(1), sub_question(2, after=[1]))

    def answer(request):
        if request.task == "sq_001" and not request.turn:
            working.wait(120)
            id_, text = next(iter(request.evidence.items()))
            return call("submit_answer", claims=[claim("Region 1 sold 999 <b>crates</b>.", id_, text)])
        if bedrock.asked("verdicts"):
            retrying.wait(120)
        return quote_best_line(request)

    doubting = call(
        "submit_verdicts", verdicts=[verdict("sq_001"), verdict("sq_002", 0.3, missing_aspects=["The year"])]
    )
    bedrock.on["answer"] = answer
    bedrock.on["verdicts"] = lambda request: accept_all(request) if retrying.is_set() else doubting

    ask(page, "How were sales?")

    expect(page.locator(".node .badge")).to_have_text(["Running", "Waiting"])
    expect(page.locator("#edges path")).to_have_count(1)
    working.set()
    expect(page.locator(".node .badge")).to_have_text(["Verified", "Retrying"])
    expect(page.locator("#about-run")).to_contain_text("The year")
    expect(page.locator("#about-run s")).to_have_text("Region 1 sold 999 <b>crates</b>.")
    expect(page.locator("#spend")).to_contain_text(re.compile(r"[1-9][\d,]+ of 1,000,000 tokens"))
    page.locator(".node").first.click()
    expect(page.locator(".accepted:visible")).to_contain_text("150 crates")
    retrying.set()
    expect(result(page)).to_contain_text("250 crates")
    press(page, "Follow up")
    page.get_by_label("Follow-up question").fill("And region 2?")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="And region 2?")).to_be_visible()
    expect(result(page)).to_contain_text("crates")
    expect(page.get_by_role("link", name="Follows “How were sales?”")).to_be_visible()
    assert "150 crates" in bedrock.asked("plan")[-1].text


def test_a_plan_is_redirected_and_edited_and_its_run_stopped_and_resumed(start, bedrock, docs):
    _, page = start(docs)
    bedrock.plans(sub_question(1), sub_question(2))
    bedrock.on["answer"] = held(gate := threading.Event(), quote_best_line)
    page.get_by_label("Show me the plan first").check()
    ask(page, "How were sales?")
    questions = page.get_by_label("Sub-question", exact=True)

    page.get_by_label("What should change").fill("Add region 3")
    bedrock.plans(sub_question(1), sub_question(2), sub_question(3, after=[2]))
    press(page, "Plan again")
    expect(questions).to_have_count(3)
    questions.first.fill("What were the sales of region 7?")
    page.locator(".step").nth(1).get_by_label("3").check()
    press(page, "Approve and run")
    expect(page.get_by_role("alert").first).to_contain_text("cycle")
    expect(questions.first).to_have_value("What were the sales of region 7?")
    page.get_by_label("Remove the sub-question").nth(1).click()
    press(page, "Approve and run")
    expect(page.locator(".node .badge")).to_have_text(["Running", "Running"])
    press(page, "Stop")
    expect(page.locator(".run-head .badge")).to_have_text("Stopped")
    gate.set()
    press(page, "Resume")

    expect(result(page)).to_contain_text("750 crates")
    expect(result(page)).not_to_contain_text("250 crates")


def test_a_refusal_loses_nothing_typed_and_a_lost_model_leaves_a_run_to_resume(start, bedrock, docs):
    _, page = start(docs)

    ask(page, long := "Why? " * 3000)

    expect(page.get_by_role("alert").first).to_contain_text("10,000 characters")
    page.reload()
    expect(page.get_by_label("Question", exact=True)).to_have_value(long)
    bedrock.on["answer"] = lambda request: Error(403, "ExpiredTokenException")
    ask(page, "What were the sales of region 3?")
    expect(page.locator("form.notice")).to_contain_text("ExpiredToken")
    bedrock.on["answer"] = quote_best_line
    press(page, "Resume")
    expect(result(page)).to_contain_text("350 crates")


def test_a_killed_app_ends_its_runs_and_offers_them_again(start, bedrock, docs):
    app, page = start(docs)
    bedrock.plans(sub_question(1), sub_question(2, after=[1]))
    bedrock.on["answer"] = lambda request: bedrock.hang() if request.task == "sq_002" else quote_best_line(request)
    ask(page, "How were sales?")
    until(lambda: bedrock.asked("answer", "sq_002"))
    children = psutil.Process(app.process.pid).children()

    app.kill()

    until(lambda: not any(child.is_running() and child.status() != psutil.STATUS_ZOMBIE for child in children))
    bedrock.on["answer"] = quote_best_line
    _, page = start(docs)
    page.get_by_role("main").get_by_role("link", name="How were sales? Stopped").click()
    press(page, "Resume")
    expect(result(page)).to_contain_text("250 crates")
    assert len(bedrock.asked("answer", "sq_001")) == 1


def test_a_grid_is_estimated_fills_in_view_gains_a_column_and_shows_what_a_refresh_changed(start, bedrock, leases):
    _, page = start(leases)
    last = held(gate := threading.Event(), read_leases)
    bedrock.on["cells"] = lambda request: (last if "$1,002" in request.text else read_leases)(request)
    page.goto("/grid")

    press(page, "Fill the grid")
    expect(page.get_by_role("alert").first).to_contain_text("needs a column")
    page.get_by_label("Column name").fill("Capex")
    expect(page.get_by_label("Type").locator(":checked")).to_have_text("Money (auto)")
    expect(page.get_by_role("alert")).to_have_count(0)
    page.get_by_label("Column name").fill("Monthly rent")
    page.get_by_label("Type").select_option("money")
    press(page, "Add a column")
    page.keyboard.type("Yearly rent")
    page.get_by_label("Question or formula").last.fill("= [Monthly ren] * 12")
    expect(page.locator("#estimate")).to_contain_text("Did you mean [Monthly rent]")
    page.get_by_label("Question or formula").last.fill("= [Monthly rent] * 12")
    expect(page.locator("#estimate")).to_contain_text(re.compile(r"3 rows\.\s+About [\d,]+ tokens, or \$"))
    page.get_by_text("Model and budget").click()
    page.get_by_label("Limit in tokens").fill("2000")
    press(page, "Raise it to")
    expect(page.locator("#estimate")).not_to_contain_text("limit")
    page.get_by_text("Model and budget").click()
    page.get_by_label("Limit in tokens").clear()
    press(page, "Fill the grid")
    expect(page.locator("#cells td")).to_have_text(["$1,000", "12,000", "$1,001", "12,012", "", ""])
    press(page, "Stop")
    expect(page.locator(".run-head .badge")).to_have_text("Stopped")
    expect(page.locator("#filled")).to_contain_text("4 of 6 cells")
    expect(page.locator("#spend")).to_contain_text(f"{sum(request.used for request in bedrock.requests):,} of")
    gate.set()
    press(page, "Resume")
    expect(result(page)).to_contain_text("12,024")
    page.get_by_role("link", name="Add rows or columns").click()
    page.get_by_label("Column name").fill("Governing law")
    press(page, "Update the grid")
    expect(result(page)).to_contain_text("Ohio")
    (leases / "lease_0.txt").write_text(lease(500))
    press(page, "Refresh")

    expect(result(page)).to_contain_text("18,000")
    expect(result(page).get_by_role("row").filter(has_text="$1,000").filter(has_text="$1,500")).to_have_count(1)


def test_cells_are_signed_off_by_keyboard_in_two_tabs_and_outlast_a_restart(start, leases):
    vmao.grid(["Monthly rent:money", "Yearly:money=[Monthly rent] * 12"], docs=[leases], run_id="rents")
    app, page = start(leases)
    other = page.context.new_page()
    for tab in (other, page):
        tab.goto("/runs/rents")
        expect(tab.locator("#left")).to_have_text("6 of 6 left")

    page.keyboard.press("j")
    page.keyboard.press("c")
    page.get_by_label("Your name, as").fill("Ana")
    page.keyboard.press("Enter")
    expect(page.get_by_label("The right value")).to_have_value("$1,000")
    page.get_by_label("The right value").fill("a lot")
    page.keyboard.press("Enter")
    expect(page.locator("#remark .problem")).to_contain_text("money")
    page.get_by_label("The right value").fill("$2,000")
    page.keyboard.press("Enter")
    expect(result(page)).to_contain_text("$24,000")
    page.keyboard.type("jaa")
    expect(page.locator("#left")).to_have_text("3 of 6 left")
    result(other).get_by_text("$12,024").first.click()
    other.keyboard.press("f")
    other.get_by_label("Note", exact=True).fill("Ask the <i>landlord</i>")
    other.keyboard.press("Enter")
    expect(other.locator("#left")).to_have_text("2 of 6 left")
    app.kill()

    _, page = start(leases)
    page.goto("/runs/rents")
    expect(page.locator("#counts")).to_have_text("2 accepted · 1 flagged · 1 corrected")
    marks = json.loads(exported(page, "JSON").read_text())["signoffs"]
    assert [(m["name"], m["corrected"], m["note"]) for m in marks if m["state"] == "flagged"] == [
        ("Ana", "$2,000", ""),
        ("Ana", None, "Ask the <i>landlord</i>"),
    ]


def test_a_memo_is_audited_reviewed_from_what_differs_and_downloaded_with_comments(
    start, bedrock, tmp_path, repository
):
    _, page = start(repository / "examples/data_room/finance/finance_report_2025.pdf")
    (tmp_path / "none.md").write_text("A memo with no figures.")
    (memo := docx.Document()).add_paragraph("Quillmere's revenue was $37,962,945 in H1 2025.")
    memo.add_paragraph("Quillmere's service credits were $986,000 in H2 2025.")
    memo.save(tmp_path / "memo.docx")
    page.goto("/audit")

    file_chooser(page, "Document").set_files(tmp_path / "none.md")
    press(page, "Audit")
    expect(page.get_by_role("alert").first).to_contain_text("none.md")
    file_chooser(page, "Document").set_files(tmp_path / "memo.docx")
    press(page, "Audit")
    press(page, "Start the review")

    expect(page.locator("#current p")).to_have_text("$986,000differs")
    expect(result(page).get_by_role("dialog")).to_contain_text("968,000")
    page.reload()
    expect(page.locator("#current p")).to_have_text("$986,000differs")
    expect(page.get_by_role("button", name="Keep as written")).to_be_visible()
    page.evaluate("localStorage.setItem('reviewer', 'Ana')")
    press(page, "Correct")
    expect(page.get_by_label("The right value")).to_have_value("$968,000")
    commented = docx.Document(io.BytesIO(exported(page, "Word, with comments").read_bytes()))
    assert any("968,000" in comment.text for comment in commented.comments)
    assert [path.name for path in (tmp_path / "home/audited").glob("*/*")] == ["memo.docx"]
    press(page, "Delete the run")
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    page.wait_for_url("/history")
    assert list((tmp_path / "home/audited").iterdir()) == []


def test_the_terminals_runs_are_found_exported_in_every_format_and_deleted_on_a_phone(start, docs, cli):
    for region in (3, 4):
        vmao.ask(f"What were the sales of region {region}?", docs=[docs], run_id=f"région.{region}")
    app, page = start()
    page.set_viewport_size({"width": 375, "height": 700})

    for path in ("/", "/grid", "/audit", "/sources", "/model", "/runs/région.3", "/runs/région.3/plan", "/history"):
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") == 375, path
    page.get_by_label("Find a run").fill("region 4")
    page.keyboard.press("Enter")
    expect(page.locator(".listing tbody tr")).to_have_count(1)
    page.locator(".listing a").click()
    expect(result(page)).to_contain_text("450 crates")
    assert "450 crates" in exported(page, "Markdown").read_text()
    for ending, begins in {"html": b"<!doc", "xlsx": b"PK", "docx": b"PK", "pdf": b"%PDF", "json": b"{"}.items():
        assert app.client.get(f"/runs/région.4/export.{ending}").content.startswith(begins)
    press(page, "Delete the run")
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()

    expect(page.locator(".listing a")).to_have_text(["What were the sales of region 3?"])
    assert [run["id"] for run in json.loads(cli("runs", "--json").stdout)] == ["région.3"]
