"""The server's rules that need no server. tests/deploy/test_keys.py tries the rest over the wire."""

import asyncio
import importlib
import json
import sys

import pytest
from langgraph_sdk import Auth

import vmao

KEY = "a-key-of-twenty-chars"


@pytest.fixture
def identify(monkeypatch):
    def identify(headers, client="127.0.0.1", keys=None):
        monkeypatch.setenv("VMAO_API_KEYS", json.dumps(keys or {}))
        monkeypatch.delitem(sys.modules, "vmao.graph.auth", raising=False)
        try:
            return asyncio.run(importlib.import_module("vmao.graph.auth").identify(headers, {"client": (client, 1)}))
        except Auth.exceptions.HTTPException as refusal:
            return refusal.status_code

    return identify


@pytest.mark.parametrize(
    ("headers", "client", "outcome"),
    [
        ({"host": "localhost:2024"}, "127.0.0.1", {"identity": "local"}),
        ({b"host": b"[::1]:2024", b"origin": b"http://localhost:3000"}, "::1", {"identity": "local"}),
        ({"host": "127.0.0.1", "origin": "https://eu.smith.langchain.com"}, "127.0.0.1", {"identity": "local"}),
        ({"host": "localhost"}, "192.0.2.7", 401),
        ({"host": "localhost.example"}, "127.0.0.1", 401),
        ({"host": "localhost", "origin": "https://smith.langchain.com.example"}, "127.0.0.1", 401),
        ({"host": "localhost", "origin": "null"}, "127.0.0.1", 401),
        ({}, "127.0.0.1", 401),
    ],
)
def test_with_no_keys_only_this_machine_and_studio_are_served(identify, headers, client, outcome):
    assert identify(headers, client) == outcome


def test_with_keys_the_key_alone_decides(identify):
    keys = {"ana": KEY}

    assert identify({"authorization": f"bearer {KEY}"}, "192.0.2.7", keys)["identity"] == "key:ana"
    assert identify({b"x-api-key": KEY.encode()}, "192.0.2.7", keys)["identity"] == "key:ana"
    for wrong in (b"", KEY[:-1].encode(), b"\xff" * 21):
        assert identify({b"host": b"localhost", b"x-api-key": wrong}, keys=keys) == 401


@pytest.mark.parametrize(
    ("keys", "problem"),
    [({"ana": "hunter2"}, "16 or more"), ({"ana": f"{KEY} "}, "no spaces"), ({"ana": KEY, "ben": KEY}, "same key")],
)
def test_an_unsound_key_is_refused_without_being_shown(keys, problem):
    with pytest.raises(vmao.VmaoError, match=problem) as refusal:
        vmao.Settings(api_keys=keys)

    assert keys["ana"] not in str(refusal.value)


def test_keys_that_are_not_json_are_refused_without_being_shown(monkeypatch):
    monkeypatch.setenv("VMAO_API_KEYS", f"ana:{KEY}")

    with pytest.raises(vmao.VmaoError, match="must be JSON") as refusal:
        vmao.Settings()

    assert KEY not in str(refusal.value)
