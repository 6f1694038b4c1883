import pytest
from paged_report import paged_report, write_sources


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return write_sources(tmp_path_factory.mktemp("sender") / "data room")


@pytest.fixture(scope="session")
def report(folder):
    """A question's report on the real files in `folder`. No test may change either."""
    return paged_report(folder, folder.parent / "home")
