"""A project's word on where a package comes from is followed or refused, and never dropped."""

import pytest
from flaky_server import write_tree
from support import Index, errors, versions, wheel

UV = '[project]\nname = "a"\ndependencies = ["tensorflow-cpu", "mine"]\n'
POETRY = '[tool.poetry.dependencies]\ntensorflow-cpu = "*"\n'


@pytest.fixture
def company(index):
    """Has `mine` 1.0. The default index has a stranger's, with a higher number."""
    index.add(*wheel("mine", "99", {}))
    server = Index()
    server.wheel = server.add(*wheel("mine", "1.0", {}))
    yield server
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize(
    "project",
    [
        UV + '[tool.uv.sources]\nmine = { url = "WHEEL" }',
        UV + '[tool.uv.sources]\nMine = { path = "libs/mine-1.0-py3-none-any.whl" }',
        UV + '[[tool.uv.index]]\nurl = "INDEX"',
        UV + '[tool.uv.sources]\nmine = { index = "c" }\n[[tool.uv.index]]\nname = "c"\nurl = "INDEX"',
        UV + '[tool.poetry.dependencies]\nmine = { url = "WHEEL" }',
        POETRY
        + 'mine = { version = "*", source = "c" }\n'
        + '[[tool.poetry.source]]\nname = "c"\nurl = "INDEX"\n[[tool.poetry.source]]\nname = "PyPI"',
    ],
)
def test_the_projects_own_package_is_installed(user, company, project):
    text = project.replace("WHEEL", company.wheel).replace("INDEX", company.url)
    write_tree(user.work, {"pyproject.toml": text, **{f"libs/{name}": data for name, data in company.files.items()}})
    user.json("install", "--yes", "-r", "pyproject.toml")
    assert versions(user.work / ".venv")["mine"] == "1.0"


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("pyproject.toml", UV + "[tool.uv.sources]\nmine = { workspace = true }", "sources.mine.workspace"),
        ("pyproject.toml", UV + '[tool.uv.sources]\nmine = { index = "c" }', "sources.mine.index"),
        ("pyproject.toml", UV + '[tool.uv]\noverride-dependencies = ["six"]', "override-dependencies"),
        ("pyproject.toml", UV + "[tool.uv]\nsetting-of-the-future = 1", "setting-of-the-future"),
        ("pyproject.toml", UV + '[[tool.pdm.source]]\nname = "c"\nurl = "http://127.0.0.1:1"', "pdm.source"),
        ("pyproject.toml", POETRY + 'mine = { version = "1", source = "c" }', "mine.source"),
        ("pyproject.toml", '[project]\ndynamic = ["dependencies"]\n[project.optional-dependencies]', "neither"),
        ("environment.yml", "dependencies: [tensorflow, company::mine]", "company::mine"),
        ("environment.yml", "channels: [company]\ndependencies: [tensorflow, mine]", "channels: company"),
        ("requirements.txt", "mine --config-settings a=b", "--config-settings"),
        ("requirements.txt", "--require-hashes\nmine==1.0", "has no hash"),
        ("requirements.txt", "".join(f"tensorflow!=2.{n}.7\n" for n in range(4999)), "more than 100 version bounds"),
        ("environment.yml", f"a: &a mine{' ' * 200000}>1\ndependencies: [pip: [{'*a, ' * 4000}]]", "8 MB"),
    ],
    ids=range(13),
)
def test_what_cannot_be_followed_is_refused_by_name(user, name, text, words):
    write_tree(user.work, {name: text})
    assert words in user.json("plan", "-r", name, status=2)["findings"][0]["summary"]


@pytest.mark.parametrize("line", ["tf-nightly", "tensorflow-rocm==2.20.0", "tensorflow @ git+https://example.org/fork"])
def test_another_tensorflow_is_replaced_only_on_request(user, line):
    write_tree(user.work, {"r.txt": line})
    assert errors(user.json("plan", "-r", "r.txt", status=1)) == ["unsupported-option"]
    plan = user.json("plan", "-r", "r.txt", "--tf", "2.20")
    assert plan["tensorflow"] == "2.20.0" and line.split("=")[0] not in str(plan["steps"])


def test_a_machine_with_thousands_of_gpus_is_refused(user):
    machine = user.machine(gpus=[{"compute_capability": "8.6"}] * 3000)
    assert "at most 256" in user.json("plan", "--machine", machine, status=2)["findings"][0]["summary"]
