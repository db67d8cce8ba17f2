"""The rules of docs/architecture.md that the build does not enforce."""

import graphlib
import re

from support import ROOT

SOURCES = {path.relative_to(ROOT / "src"): path.read_text() for path in (ROOT / "src").rglob("*.[ch]*")}


def includes(layer):
    """For each folder of a layer, the others that it includes."""
    graph = {}
    for path, text in SOURCES.items():
        if path.parts[0] == layer and len(path.parts) > 2:
            found = set(re.findall(rf'#include "{layer}/(\w+)/', text))
            graph.setdefault(path.parts[1], set()).update(found - {path.parts[1]})
    assert graph
    return graph


def test_no_command_includes_another():
    assert not any(includes("commands").values())


def test_the_source_builds_folders_form_no_cycle():
    assert list(graphlib.TopologicalSorter(includes("source")).static_order()) == ["checkout", "fetch", "build"]


def test_the_judges_read_no_file_and_no_variable():
    reads = re.compile(r"\b(is_file|is_folder|path_exists|list_folder|read_bytes|read_text|variable|run_process)\(")
    pure = ("compat", "plan", "diagnose")
    assert [path for path, text in SOURCES.items() if path.parts[0] in pure and reads.search(text)] == []
