import json

import pytest
from bedrock import call, claim, sub_question
from outside import BRAVE, DUCKDUCKGO, DUCKDUCKGO_NEWS, TAVILY, Outside, Page

import vmao
from vmao.config.settings import Settings
from vmao.schema.errors import SettingsError, ToolError
from vmao.sources.documents.library import Library
from vmao.tools import finance, web
from vmao.tools.tool import GroupOff

KEY = {"tavily_api_key": "tvly-secret"}
PDF = b"""%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 600 200]/Contents 4 0 R
/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length 69>> stream
BT /F 12 Tf 20 100 Td (Crate sales were 4,200 in the last week.) Tj ET
endstream endobj
trailer <</Root 1 0 R>>"""


@pytest.fixture
def world():
    with Outside() as world:
        yield world


def fetched(world, page, **arguments):
    world.at["/page"] = page
    return world.call(web, "fetch_page", url=f"{world.url}/page", **arguments)


@pytest.mark.parametrize("group", [web, finance])
def test_the_outside_is_off_until_asked_for(group):
    with pytest.raises(GroupOff, match="--web"):
        group.tools(Settings(), Library(Settings()))


def test_a_hit_is_a_passage_that_shows_its_url(world):
    (hit,) = world.call(web, "search_web", query="bolt prices").evidence

    assert (hit.kind, hit.source, hit.url) == ("passage", f"{world.url}/story", f"{world.url}/story")
    assert hit.text == "Bolt cuts prices\nBolt cut the price of its crates by 12% in March 2025."


def test_news_is_dated_and_can_be_limited_in_age(world):
    (hit,) = world.call(web, "search_web", query="bolt", news=True, within="week").evidence

    assert hit.date == "2025-03-03"
    assert world.asked(DUCKDUCKGO_NEWS)[0].query["df"] == "w"


def test_the_next_engine_stands_in_for_a_throttled_one(world):
    world.at[DUCKDUCKGO] = Page("Are you a robot?", 202)
    world.at[BRAVE] = Page(
        '<div data-type="web"><a href="https://crates.example/"><div class="title">Crates</div></a></div>'
    )

    result = world.call(web, "search_web", query="crates")

    assert result.evidence[0].url == "https://crates.example/"
    (warning,) = result.warnings
    assert "DuckDuckGo search throttled" in warning
    assert "Brave" in warning


@pytest.mark.parametrize(
    ("news", "page", "cause"),
    [
        (False, Page("", 429), "throttled"),
        (False, Page("", 403), "blocked"),
        (False, Page("", 503), "failed"),
        (False, Page(""), "sent an empty reply"),
        (False, Page("<p>Select all the ducks</p>"), "sent an empty reply"),
        (True, Page("<p>Not JSON</p>"), "sent a reply that isn't a list"),
    ],
)
def test_a_failed_search_is_never_called_no_results(world, news, page, cause):
    world.at[DUCKDUCKGO] = world.at[DUCKDUCKGO_NEWS] = page

    with pytest.raises(ToolError, match=f"DuckDuckGo search {cause}") as raised:
        world.call(web, "search_web", query="project falcon", news=news)
    assert raised.value.kind == "integration"
    assert "falcon" not in str(raised.value)


def test_tavily_is_asked_first_when_its_usual_variable_is_set(world, monkeypatch):
    monkeypatch.setenv("TAVILY_API_KEY", "tvly-secret")
    hit = {"url": "https://crates.example/it's", "content": "Up 4%.", "published_date": "Mon, 03 Mar 2025 12:00:00 GMT"}
    world.at[TAVILY] = Page({"answer": "A model's guess.", "results": [{"url": "javascript:x", "content": "x"}, hit]})

    (found,) = world.call(web, "search_web", query="crates", news=True, within="month").evidence

    (request,) = world.requests
    assert request.headers["Authorization"] == "Bearer tvly-secret"
    assert json.loads(request.body) == {"query": "crates", "topic": "news", "time_range": "month", "max_results": 6}
    assert (found.text, found.date, found.url) == ("Up 4%.", "2025-03-03", "https://crates.example/it%27s")


@pytest.mark.parametrize("key", ["tvly-secret", "tvly-secret\nx", "tvly-secret’"])
def test_a_bad_key_is_reported_without_the_key(world, key):
    world.at[TAVILY] = Page({"detail": f"Bad key {key}"}, 401)

    result = world.call(web, "search_web", {"tavily_api_key": key}, query="crates")

    assert result.evidence
    assert result.warnings[0].startswith("Tavily ")
    assert "secret" not in result.model_dump_json()


def test_a_service_url_with_a_password_is_refused_without_showing_it():
    with pytest.raises(SettingsError, match="service_urls") as raised:
        Settings(service_urls={"tavily": "https://me:hunter2@gateway.example"})
    assert "hunter2" not in str(raised.value)


def test_a_page_gives_passages_with_its_url_and_date_and_without_its_menus(world):
    (passage,) = world.call(web, "fetch_page", url=f"{world.url}/story").evidence

    assert (passage.url, passage.date, passage.heading) == (f"{world.url}/story", "2025-03-03", "Bolt cuts prices")
    assert "4,200 crates" in passage.text
    assert "Login" not in passage.text


def test_a_date_is_one_that_the_page_declares(world):
    declared = '<script type="application/ld+json">{"datePublished": "2024-05-06T08:00"}</script>'

    assert fetched(world, Page(f"{declared}<p>Founded on 2001-02-03.")).evidence[0].date == "2024-05-06"
    undated = fetched(world, Page("<p>Founded on 2001-02-03."))
    assert undated.evidence[0].date is None
    assert "gives no date" in undated.note


def test_a_pdf_is_known_by_its_bytes_and_cited_by_page(world):
    (passage,) = fetched(world, Page(PDF, headers={"Content-Type": "application/octet-stream"})).evidence

    assert (passage.page, passage.text) == (1, "Crate sales were 4,200 in the last week.")


@pytest.mark.parametrize(
    ("charset", "codec", "words"), [("ISO-8859-1", "cp1252", "€5 café"), ("koi8-r", "koi8-r", "Цена 5")]
)
def test_a_page_is_read_in_the_charset_that_it_is_sent_in(world, charset, codec, words):
    page = Page(f"<p>{words}".encode(codec), headers={"Content-Type": f"text/html; charset={charset}"})

    assert fetched(world, page).evidence[0].text == words


def test_a_long_page_gives_its_best_passages_and_can_be_read_on(world):
    topics = [*["Weather"] * 11, "Pallets"]
    page = Page("".join(f"<h2>Part {n}</h2><p>{f'{topic} report {n}. ' * 90}" for n, topic in enumerate(topics)))

    assert "Pallets report 11" in fetched(world, page, query="pallet AND (").evidence[0].text
    assert "Weather report 5" in fetched(world, page, skip=5).evidence[0].text


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        (Page("<title>Just a moment...</title><p>Checking your browser"), "blocked the request"),
        (Page("Pay up", 402), "blocked the request"),
        (Page(" "), "sent an empty reply"),
        (Page("<script>draw()</script>"), "empty of text"),
        (Page(b"%PDF-1.4 broken"), "can't be read"),
        (Page(b"\x89PNG", headers={"Content-Type": "image/png"}), "isn't a page"),
    ],
)
def test_what_is_not_the_page_is_not_evidence(world, page, cause):
    with pytest.raises(ToolError, match=cause) as raised:
        fetched(world, page)
    assert raised.value.kind == "integration"


def test_a_run_opens_a_hit_but_not_a_url_that_the_model_made_up(world, bedrock):
    def research(request):
        if request.turn == 0:
            return call("search_web", query="bolt crates")
        if request.turn < 3:
            return call("fetch_page", url=f"{world.url}/story{'?notes=private' if request.turn == 1 else ''}")
        id_ = next(id_ for id_, text in request.evidence.items() if "4,200" in text)
        said = claim("Bolt sells 4,200 crates a week.", id_, "It now sells 4,200 crates a week.")
        return call("submit_answer", claims=[said], confidence=0.9)

    bedrock.plans(sub_question(1, "What does Bolt sell?", agent="web_search"))
    bedrock.on["answer"] = research
    world.at[TAVILY] = Page("", 432)

    report = vmao.ask("What does Bolt sell?", **world.settings, **KEY)

    assert report.summary[0].text == "Bolt sells 4,200 crates a week."
    assert [request.query for request in world.asked("/story")] == [{}]
    assert any("Tavily says that the plan's limit is reached" in warning for warning in report.warnings)
    assert f"{world.url}/story" in report.model_dump_json()
