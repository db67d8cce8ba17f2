"""The data files against the code and the docs that name their entries."""

import re
import tomllib

from support import ROOT

CODE = "\n".join(path.read_text() for path in (ROOT / "src").rglob("*") if path.suffix in (".cpp", ".h"))


def load(name):
    return tomllib.loads((ROOT / "data" / name).read_text())


def messages():
    files = [load(path) for path in (ROOT / "data/messages/en").iterdir()]
    return {f"{group}.{key}": text for file in files for group, table in file.items() for key, text in table.items()}


def calls():
    """Each say("id", {{"name", ...}, ...}) as its id and the set of its names."""
    for call in re.finditer(r'\bsay\(\s*"([\w.-]+)"', CODE):
        depth, names = 0, set()
        for token in re.finditer(r'\{\s*"(\w+)",|"(?:\\.|[^"\\])*"|\'.\'|[(){}]', CODE[call.end() :]):
            depth += (token[0][0] in "({") - (token[0] in ")}")
            if depth < 0:
                break
            if token[1] and depth == 2:
                names.add(token[1])
        yield call[1], names


def test_every_message_is_used_with_exactly_its_parameters():
    signs = [(sign["message"] + end, set()) for sign in load("signs.toml")["sign"] for end in ("", "-fix")]
    used = {(key, frozenset(names)) for key, names in [*calls(), *signs]}
    assert used == {(key, frozenset(re.findall(r"\{(\w+)\}", text))) for key, text in messages().items()}


def test_every_entry_says_where_it_is_from():
    tables = {
        "releases.toml": "release",
        "cuda.toml": "toolkit",
        "gpus.toml": "generation",
        "conda_forge.toml": "build",
        "gpu_runtimes.toml": "runtime",
        "pins.toml": "rule",
        "installers.toml": "installer",
    }
    assert [(name, entry) for name, key in tables.items() for entry in load(name)[key] if not entry.get("source")] == []
    assert load("wheels.toml")["source"]


def test_every_cause_is_documented():
    causes = set(re.findall(r'= "([\w-]+)";', (ROOT / "src/base/cause.h").read_text()))
    causes |= {sign["cause"] for sign in load("signs.toml")["sign"]}
    documented = (ROOT / "docs/json.md").read_text()
    assert [cause for cause in causes if f"`{cause}`" not in documented] == []
