import sys
from pathlib import Path

import pytest
import uv
from support import Index, User, stand_in_wheel, wheel


@pytest.fixture
def index():
    server = Index()
    for name, version in [("tensorflow-cpu", "2.21.0"), ("tensorflow-cpu", "2.20.0"), ("tensorflow", "2.21.0")]:
        server.add(*stand_in_wheel(name, version))
    server.add(*wheel("pip", "99", {"pip/__init__.py": ""}))
    server.add(*wheel("setuptools", "80", {}))
    yield server
    server.flowing.set()
    server.shutdown()
    server.server_close()


@pytest.fixture
def user(tmp_path, index):
    """Has uv and one Python on PATH and nothing else, and pip set to the loopback index."""
    programs = tmp_path / "bin"
    programs.mkdir()
    (programs / "python3").symlink_to(Path(sys.executable).resolve())
    (programs / "uv").symlink_to(uv.find_uv_bin())
    someone = User(tmp_path, {"PATH": str(programs), "PIP_INDEX_URL": index.url, "UV_HTTP_RETRIES": "0"})
    someone.programs = programs
    return someone
