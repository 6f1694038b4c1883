import pytest
from sample_files import folder_of, pdf

from vmao import Settings
from vmao.sources.documents.library import Filter, Library

ROWS = "\n".join(f"Item {letter} 1,200 1,100" for letter in "ABCDEFGH")


def filing(company):
    return pdf(
        f"{company} and its annual report",
        "Index\nConsolidated Balance Sheets 4\nThe balance sheet and the statement of cash flows follow.",
        f"Consolidated Statements of Cash Flows\nPurchases of property and equipment (310) (280)\n{ROWS}",
        f"Consolidated Balance Shee t\nTotal current assets 900 800\n{ROWS}",
        *(f"Risk {n}: the revenue of {company} may fall." for n in range(16)),
    )


@pytest.fixture(scope="module")
def filings(tmp_path_factory):
    names = {"BLUEHARBOR": "Blue Harbor", "NORTH_STAR": "North Star", "QUILLWORKS": "Quillworks"}
    files = {f"{name}_{year}_10K.pdf": filing(company) for name, company in names.items() for year in (2021, 2022)}
    folder = tmp_path_factory.mktemp("filings")
    return Library(Settings(docs=[folder_of(folder / "docs", files)], home=folder / "home", search="keyword"))


@pytest.mark.parametrize(
    ("query", "source", "page"),
    [
        ("What was Blue Harbor's capex in FY2021?", "BLUEHARBOR_2021_10K.pdf", 3),
        ("quillworks capex fy22", "QUILLWORKS_2022_10K.pdf", 3),
        ("Use the statement of financial position: how did NS do from 2021 to 2022?", "NORTH_STAR_2022_10K.pdf", 4),
        ("What is the quick ratio of Quill for 2021?", "QUILLWORKS_2021_10K.pdf", 4),
    ],
)
def test_the_entity_period_and_analysts_words_lead_to_the_page(filings, query, source, page):
    best = filings.find(query).evidence[0]
    assert (best.source, best.page) == (source, page)


def test_each_entity_named_gets_a_place_at_the_top(filings):
    found = filings.find("Revenue of Blue Harbor and Quillworks in 2022", 2).evidence
    assert {item.source for item in found} == {"BLUEHARBOR_2022_10K.pdf", "QUILLWORKS_2022_10K.pdf"}


def search(tmp_path, files, query, only=None, **settings):
    library = Library(Settings(docs=[folder_of(tmp_path / "docs", files)], **settings))
    return [item.source for item in library.find(query, 5, only).evidence]


def test_a_file_named_for_a_topic_does_not_hide_the_answer_in_another(tmp_path):
    files = {"churn.md": "Churn is defined here.", "memo.md": "Outages in March drove churn up.", "x.md": "Lunch"}
    assert search(tmp_path, files, "Churn after the March outages") == ["memo.md", "churn.md"]


def test_rows_of_one_sheet_do_not_crowd_out_other_documents_unless_it_is_asked_for(tmp_path):
    rows = "".join(f"{n},Outage at the exchange after the storm\n" for n in range(600))
    files = {"tickets.csv": f"id,subject\n{rows}", "memo.md": "An outage.", "brief.md": "A storm."}
    assert set(search(tmp_path, files, "exchange outage after storm")[:3]) == set(files)
    assert search(tmp_path, files, "exchange outage after storm", Filter(kind="sheet")) == ["tickets.csv"] * 5


@pytest.mark.parametrize(
    ("query", "source"),
    [
        ("Wie hoch war der Umsatz?", "de.txt"),
        ("Kündigung", "de.txt"),
        ("売上高はいくらですか", "ja.txt"),
        ("猫", "neko.txt"),
    ],
)
def test_german_and_japanese_are_searchable(tmp_path, query, source):
    files = {
        "de.txt": "Die Jahresumsätze sanken nach Kündigungen.",
        "ja.txt": "当社の売上高は増加した。",
        "neko.txt": "黒猫が好き",
    }
    assert search(tmp_path, files, query) == [source]


@pytest.mark.parametrize("query", ['fees AND (("', "text:fees^9 OR [a TO", "fees \x00 *"])
def test_a_query_is_only_ever_words(tmp_path, query):
    assert search(tmp_path, {"a.txt": "Fees rose.", "b.txt": "Rent fell."}, query) == ["a.txt"]


@pytest.mark.parametrize(
    ("only", "sources"),
    [
        (Filter(source="MEMO"), {"memo_2024-03-05.md"}),
        (Filter(kind="json"), {"plan_2023.json"}),
        (Filter(since="2024"), {"memo_2024-03-05.md"}),
        (Filter(until="2024-02"), {"plan_2023.json"}),
        (Filter(since="2023-06-01", until="2024-03"), {"plan_2023.json", "memo_2024-03-05.md"}),
    ],
)
def test_filters_by_document_type_and_date(tmp_path, only, sources):
    files = {"memo_2024-03-05.md": "Fees", "plan_2023.json": '["Fees"]', "undated.txt": "Fees"}
    assert set(search(tmp_path, files, "fees", only)) == sources


def test_without_its_model_search_goes_on_by_keyword_and_says_so(docs, tmp_path):
    settings = Settings(docs=[docs], search="hybrid", embedding_model=str(tmp_path))
    assert Library(settings).find("150").warnings == [], "a small corpus needs no model"
    folder_of(docs, {"long.md": "".join(f"# Part {n}x\nText\n" for n in range(200))})
    found = Library(settings).find("150")
    assert [item.source for item in found.evidence] == ["region_1.txt"]
    assert "by keyword only" in found.warnings[0]


@pytest.mark.slow
def test_semantic_search_finds_a_passage_that_shares_no_word_with_the_query(tmp_path):
    files = {"a.txt": "Physicians treated ill children.", "b.txt": "Bond yields climbed.", "c.txt": "Rain is due."}
    assert search(tmp_path, files, "doctor helps sick kids", search="keyword") == []
    assert search(tmp_path, files, "doctor helps sick kids", search="semantic")[0] == "a.txt"
