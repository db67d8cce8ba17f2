"""One release of every series, installed from the table of proven versions: `make test-series`."""

import shutil
import tomllib
from pathlib import Path

import pytest
from support import ROOT, checks_of, versions

pytestmark = [pytest.mark.series, pytest.mark.long]
SERIES = [release["series"] for release in tomllib.loads((ROOT / "data/releases.toml").read_text())["release"]]


@pytest.mark.parametrize("series", SERIES)
def test_it_verifies_at_or_below_its_proven_versions(person, series):
    # Pythons that are at hand spare a download for each series.
    if (Path.home() / ".pyenv").is_dir():
        person.variables["PYENV_ROOT"] = str(Path.home() / ".pyenv")
    cache = person.work / "cache"
    report = person.json("install", "--yes", "--cpu", "--tf", series, UV_CACHE_DIR=cache)
    shutil.rmtree(cache)
    assert [check["name"] for check in report["verification"]["checks"] if check["passed"]] == checks_of(series)
    assert [finding for finding in report["findings"] if finding["severity"] != "note"] == []
    installed = versions(person.work / ".venv").keys() - {report["package"]}
    assert installed <= report["ceilings"].keys()
