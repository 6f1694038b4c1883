import pytest
from sample_memos import write_filings


@pytest.fixture(scope="session")
def shared_filings(tmp_path_factory):
    return write_filings(tmp_path_factory.mktemp("audits") / "filings")


@pytest.fixture
def filings(isolated, shared_filings, monkeypatch):
    """The sample filings, indexed once for all tests. A test that changes the folder must write its own."""
    monkeypatch.setenv("VMAO_HOME", str(shared_filings.parent / "home"))
    return shared_filings
