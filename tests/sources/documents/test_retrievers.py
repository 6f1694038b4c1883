import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from langchain_core.documents import Document
from langchain_core.runnables import RunnableLambda

from vmao.config.settings import Settings
from vmao.sources.documents.library import Library

TAKES = {"MANAGED001": "managedSearchConfiguration", "VECTOR0001": "vectorSearchConfiguration"}
PLACE = {
    "location": {"type": "S3", "s3Location": {"uri": "s3://room/fees.pdf"}},
    "metadata": {"x-amz-bedrock-kb-document-page-number": 7.0},
}


@pytest.fixture
def asked(bedrock, monkeypatch):
    """The searches that reach a stand-in, whose Knowledge Bases each take one kind, and repeat the query."""
    searches = []

    class KnowledgeBases(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            (search,) = request["retrievalConfiguration"]
            searches.append(search)
            taken = TAKES.get(self.path.split("/")[2]) == search
            found = {
                "retrievalResults": [PLACE | {"content": {"type": "TEXT", "text": request["retrievalQuery"]["text"]}}]
            }
            self.send_response(200 if taken else 400)
            self.send_header("x-amzn-ErrorType", "ValidationException")
            self.end_headers()
            self.wfile.write(json.dumps(found if taken else {"message": f"No {search} for dummy-secret-key"}).encode())

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), KnowledgeBases) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}")
        yield searches
        server.shutdown()


@pytest.mark.parametrize(("base", "calls"), [("MANAGED001", 3), ("VECTOR0001", 2)])
def test_each_kind_of_knowledge_base_is_searched_its_own_way_which_is_found_once(asked, base, calls):
    library = Library(Settings(knowledge_bases=[base]))

    found = [library.find(query) for query in ("fees", "charges")]

    assert [(result.evidence[0].text, result.warnings) for result in found] == [("fees", []), ("charges", [])]
    assert (found[0].evidence[0].source, found[0].evidence[0].page) == ("s3://room/fees.pdf", 7)
    assert (len(asked), asked[-1]) == (calls, TAKES[base])


def test_a_refusal_is_told_in_the_services_words_without_secrets(asked):
    (warning,) = Library(Settings(knowledge_bases=["NEITHER001"])).find("fees").warnings

    assert "ValidationException: No vectorSearchConfiguration for [secret]" in warning
    assert "No managedSearchConfiguration" in warning


def test_retrievers_are_searched_beside_files_and_a_failed_one_is_named_without_its_secrets(docs):
    def broken(query):
        raise ConnectionError("postgres://user:hunter2@db")

    wiki = RunnableLambda(lambda query: [Document(f"On {query}", metadata={"source": "wiki"})])
    found = Library(Settings(docs=[docs], retrievers=[wiki, RunnableLambda(broken)])).find("150")
    assert [item.source for item in found.evidence] == ["region_1.txt", "wiki"]
    [warning] = found.warnings
    assert ("retriever 2" in warning, "ConnectionError" in warning, "hunter2" in warning) == (True, True, False)
