import base64
import socket

import pytest
from tabular import SALES, Analyst

from vmao.schema.errors import ToolError
from vmao.tools.tool import GroupOff


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("tables")


@pytest.fixture
def python(root):
    def start(**settings):
        analyst = Analyst({"sales.csv": SALES}, ["python"], root, **settings)
        return lambda code: analyst.call("run_python", code=code)

    return start


def test_what_pandas_prints_is_evidence_with_its_code(python):
    code = "early = sales[sales.date.dt.month < 4]\nprint('units', early.units.sum())\nearly.revenue.sum()"

    (found,) = python()(code).evidence

    assert (found.kind, found.text, found.expression) == ("python", "units 1295\n16179.0", code)
    assert (found.source, len(found.hash)) == ("sales.csv", 64)


def test_a_drawing_comes_back_as_an_image(python):
    result = python()("sales.plot.bar(x='region', y='units')")

    assert base64.b64decode(result.image).startswith(b"\x89PNG")
    assert result.evidence == ()


def test_a_script_cannot_reach_files_credentials_or_the_network(python, root, tmp_path, monkeypatch):
    (secret := tmp_path / "secret.txt").write_text("hunter2")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "hunter2")
    source = root / "data" / "sales.csv"
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = f"""
import os, socket
for attempt in (
    lambda: open({str(secret)!r}).read(),
    lambda: open({str(source)!r}, "w").write("gone"),
    lambda: open(pd.__file__, "a").close(),
    lambda: socket.create_connection({server.getsockname()!r}, 2),
    lambda: os.environ["AWS_SECRET_ACCESS_KEY"],
):
    try:
        print("got", attempt())
    except (OSError, KeyError):
        print("refused")
"""
        (found,) = python()(code).evidence

    assert found.text.split() == ["refused"] * 5
    assert source.read_text(encoding="utf-8") == SALES


@pytest.mark.parametrize(
    ("code", "settings", "message"),
    [
        ("while True: pass", {"compute_timeout": 1}, "stopped after 1 s"),
        ("while True: print('x' * 1000)", {}, "printed more than"),
        ("bytearray(3 << 30)", {}, "limit is 2048 MB"),
        ("x = 1\nsales['cost']", {}, "Line 2: KeyError: 'cost'"),
    ],
)
def test_a_script_that_fails_or_passes_a_limit_is_stopped_with_the_cause(python, code, settings, message):
    with pytest.raises(ToolError, match=message):
        python(**settings)(code)


def test_a_script_has_64_mb_of_scratch_space_and_16_processes(python):
    code = "import os, resource\ndisk = os.statvfs('.')\n"
    code += "print(round(disk.f_blocks * disk.f_frsize / 1e6), *resource.getrlimit(resource.RLIMIT_NPROC))"

    assert python()(code).note.splitlines()[-1] == "64 16 16"


def test_without_a_sandbox_it_is_off_unless_the_operator_opts_out(python, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))

    with pytest.raises(GroupOff, match=r"bubblewrap isn't installed.*python_sandbox = false"):
        python()
    result = python(python_sandbox=False)("print(6 * 7)")
    assert (result.evidence, result.note.splitlines()[-1]) == ((), "42")


def test_a_sandbox_that_the_host_forbids_is_named(python, monkeypatch, tmp_path):
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'No permissions to create a namespace' >&2; exit 1\n")
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))

    with pytest.raises(GroupOff, match="No permissions to create a namespace"):
        python()
