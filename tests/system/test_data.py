"""The data files against the code and the docs that name their entries."""

import re
import tomllib

from support import ROOT

CODE = "\n".join(path.read_text() for path in (ROOT / "src").rglob("*") if path.suffix in (".cpp", ".h"))


def load(name):
    return tomllib.loads((ROOT / "data" / name).read_text())


def messages(language="en"):
    files = [load(path) for path in (ROOT / "data/messages" / language).iterdir()]
    return {f"{group}.{key}": text for file in files for group, table in file.items() for key, text in table.items()}


def advices():
    """Each rule, each candidate of one, and each shared cure."""
    for file in map(load, (ROOT / "data/rules").iterdir()):
        yield from file.get("cure", [])
        for rule in file.get("rule", []):
            yield from [rule, *rule.get("candidate", [])]


def rule_messages():
    """A rule's words are their own key."""
    texts = [text for a in advices() for text in [a.get("message", "@"), *a.get("details", []), *a.get("fix", [])]]
    words = [re.sub(r"^\[.*?\] ", "", text) for text in texts if not text.startswith("@")]
    words += [entry["why"] for entry in load("pins.toml")["rule"] + load("doctor.toml")["conflict"]]
    for recipe in map(load, (ROOT / "data/build").iterdir()):
        words += [step["title"] for step in recipe.get("step", [])]
        words += [limit[key] for limit in recipe.get("limit", []) for key in ("message", "fix")]
    return {f"rule.{text}": text for text in words}


def parameters(texts):
    return {(key, frozenset(re.findall(r"\{(\w+)\}", text))) for key, text in texts.items()}


def test_every_message_is_used():
    used = {f"{group.strip('_')}.{key.strip('_')}" for group, key in re.findall(r"msg::(\w+)::(\w+)\(", CODE)}
    assert [key for key in messages() if key.replace("-", "_") not in used] == []


def test_backticks_come_in_pairs():
    assert [
        text for text in [*(messages() | rule_messages()).values(), *messages("zh").values()] if text.count("`") % 2
    ] == []


def test_every_message_has_chinese_with_the_same_parameters_and_options():
    english, chinese = messages() | rule_messages(), messages("zh")
    assert parameters(chinese) == parameters(english)
    options = re.compile(r"(?<![A-Za-z-])--[a-z][a-z_-]*[a-z]")
    assert [key for key in english if set(options.findall(english[key])) != set(options.findall(chinese[key]))] == []


def test_every_shared_cure_and_phrase_is_used():
    rules = "".join(path.read_text() for path in (ROOT / "data/rules").iterdir())
    common = load("rules/common.toml")
    names = [f'"@{cure["name"]}"' for cure in common["cure"]] + [f"<<{phrase['name']}>>" for phrase in common["phrase"]]
    assert [name for name in names if name not in rules] == []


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
    causes = (ROOT / "src/base/cause.h").read_text().split("#define TENSORUP_CAUSES")[1].split("namespace")[0]
    causes = re.findall(r"[a-z-]+", causes.replace("_", "-"))
    documented = (ROOT / "docs/json.md").read_text()
    assert [cause for cause in causes if f"`{cause}`" not in documented] == []


def test_every_test_that_stands_for_a_pitfall_is_there():
    tests = "".join(path.read_text() for path in (ROOT / "tests").rglob("*") if path.suffix in (".cpp", ".py"))
    rows = [line.rsplit("|", 2)[1] for line in (ROOT / "docs/pitfalls.md").read_text().splitlines() if "` |" in line]
    names = re.findall(r"`(\w+)`", "".join(rows))
    assert names and [name for name in names if not re.search(rf"def {name}\(|, {name}\)", tests)] == []
