import gc
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from bedrock import Bedrock
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

QUIET = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "LANGSMITH_TRACING": "false",
    "LANGCHAIN_TRACING_V2": "false",
    "LANGGRAPH_CLI_NO_ANALYTICS": "1",
    "LANGGRAPH_NO_VERSION_CHECK": "true",
    "FASTMCP_CHECK_FOR_UPDATES": "off",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    # A closed port, so that no test reaches a real service by accident.
    "VMAO_SERVICE_URLS": json.dumps(
        dict.fromkeys(["search", "tavily", "sec", "sec_data", "prices"], "http://127.0.0.1:9")
    ),
    "VMAO_SEARCH": "keyword",
    "VMAO_RETRY_DELAY": "0.01",
}


def pytest_collection_finish():
    """Spare the collector from walking every imported library again and again."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    """Keep the developer's own credentials, settings and runs out of every test."""
    for name in [name for name in os.environ if name.startswith(("AWS_", "VMAO_", "OPENAI_", "TAVILY_"))]:
        monkeypatch.delenv(name)
    for name, value in (QUIET | {"VMAO_HOME": str(tmp_path / "home")}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def repository():
    return Path(__file__).parent.parent


@pytest.fixture
def bedrock(monkeypatch):
    with Bedrock() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def docs(tmp_path):
    """One-line documents: region N sold N hundred and 50 crates."""
    folder = tmp_path / "docs"
    folder.mkdir()
    for n in range(1, 13):
        (folder / f"region_{n}.txt").write_text(f"The sales of region {n} were {n}50 crates.\n")
    return folder


@pytest.fixture
def cli():
    """Run the installed command as a user would."""

    def run(*arguments, **options):
        command = [Path(sys.executable).with_name("vmao"), *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, **{"timeout": 180, "input": ""} | options)

    return run
