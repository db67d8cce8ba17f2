"""What meets someone who has not read the manual: the overview, suggestions, completions and colour."""

import os
import pty
import re
import shutil
import subprocess

import pytest
from support import PROGRAM, ROOT, contents, finish, script


def test_alone_it_says_what_it_sees_and_what_to_type(user):
    first = user.run()
    assert first.returncode == 0 and not contents(user.work)
    assert all(words in first.stdout for words in ("glibc", "no active environment", "tensorup install  ", "2.22.1"))
    user.json("install", "--yes")
    then = user.run().stdout
    assert "has tensorflow-cpu 2.22.1" in then and "tensorup doctor" in then and "tensorup install" not in then


@pytest.mark.parametrize(
    ("name", "text", "is_project"),
    [
        ("requirements.txt", "TensorFlow==2.8.0", True),
        ("environment.yml", "dependencies:\n  - tensorflow=2.8.0", True),
        ("train.py", "import keras", True),
        ("pyproject.toml", '[project]\ndependencies = ["torch"]', False),
        ("notes.md", "tensorflow", False),
    ],
)
def test_alone_in_a_project_it_suggests_installing_that(user, name, text, is_project):
    (user.work / name).write_text(text)
    assert ("tensorup install . " in user.run().stdout) == is_project
    assert ("tensorup plan ." in user.run("plan").stdout) == is_project
    assert "tensorup plan ." not in user.run("plan", "--tf", "2.10").stdout


def test_an_environment_of_another_name_in_this_folder_is_offered(user):
    user.json("install", "--yes", "--env", "my env")
    assert "tensorup doctor --env 'my env'" in user.run().stdout
    for command in ("doctor", "verify", "bench"):
        done = user.run(command)
        assert done.returncode == 2 and "did you mean `--env 'my env'`?" in done.stdout + done.stderr


def test_a_tensorflow_in_a_python_that_is_not_on_path_is_offered(user):
    elsewhere = user.home / ".pyenv/versions/mine"
    user.json("install", "--yes", "--env", elsewhere)
    script(user.home / ".pyenv/versions/bare/bin/python3", "true")
    assert f"such as in {elsewhere}\n" in user.run().stdout
    guesses = [line for line in user.run("doctor").stderr.splitlines() if "did you mean" in line]
    assert guesses == [f"  fix: did you mean `--env {elsewhere}`?"]


def test_the_help_gives_each_option_its_value_and_no_more(user):
    lines = [line.split("  ")[1] for line in user.run("install", "--help").stdout.splitlines() if line[:4] == "  --"]
    assert {"--gpu", "--cuda VERSION", "--patch FILE ...", "--route wheel|conda|source"} <= set(lines)


def test_alone_it_runs_nothing_of_the_current_folder(user):
    script(user.work / ".venv/bin/python", f": >{user.home}/ran")
    (user.work / ".venv/pyvenv.cfg").touch()
    assert "has no TensorFlow" in user.run().stdout and not (user.home / "ran").exists()


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("isntall", "did you mean `tensorup install`?"),
        ("diagnose", "did you mean `tensorup doctor`?"),
        ("version", "did you mean `tensorup --version`?"),
        ("plan --pyhton 3.9", "did you mean `--python`?"),
        ("doctor --fx", "did you mean `--fix`?"),
        ("plan --py 3.9", "did you mean `--python`?"),
        ("plan -gpu", "did you mean `--gpu`?"),
        ("plan gpu", "did you mean `--gpu`?"),
        ("install --venv=x", "did you mean `--env`?"),
        ("doctor .", "did you mean `--env .`?"),
        ("plan --route=codna", "did you mean `conda`?"),
        ("completions pwsh", "did you mean `powershell`?"),
        ("verify --fix", "is an option of: doctor"),
        ("--gpu install", "belongs after the command"),
    ],
)
def test_a_typo_gets_a_suggestion_and_nothing_is_done(user, typed, words):
    done = user.run(*typed.split())
    assert (done.returncode, done.stdout, contents(user.work)) == (2, "", {})
    assert words in done.stderr


@pytest.mark.parametrize("typed", ["frobnicate", "plan --zzz", "install --zy", "plan --route docker"])
def test_what_is_like_nothing_gets_no_guess(user, typed):
    said = user.run(*typed.split()).stderr
    assert "did you mean" not in said and "--help" in said


def on_a_terminal(user, *arguments, **variables):
    ours, theirs = pty.openpty()
    variables = {**user.variables, "TERM": "xterm", **variables}
    subprocess.run([PROGRAM, *arguments], cwd=user.work, env=variables, stdout=theirs, stderr=theirs, check=False)
    said = os.read(ours, 1 << 16)
    os.close(ours)
    os.close(theirs)
    return said


@pytest.mark.parametrize(
    ("variables", "is_coloured"),
    [({}, True), ({"NO_COLOR": "1"}, False), ({"NO_COLOR": ""}, True), ({"TERM": "dumb"}, False)],
)
def test_colour_is_for_terminals_that_want_it(user, variables, is_coloured):
    assert (b"\x1b[" in on_a_terminal(user, "verify", **variables)) == is_coloured


def test_a_pipe_gets_no_colour_and_may_close_early(user):
    assert "\x1b" not in user.run("verify", TERM="xterm").stderr
    process = user.start("probe")
    process.stdout.close()
    process.stdout = None
    done = finish(process)
    assert done.returncode != 0 and "terminate" not in done.stderr


def offers_of_bash(user, line):
    words = line.replace("=", " = ").replace("  ", " ").split(" ")
    complete = 'COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _tensorup; echo "${COMPREPLY[@]}"'
    command = f"{user.run('completions', 'bash').stdout}\n{complete}"
    return subprocess.check_output(["bash", "-c", command, "bash", *words], text=True).split()


def offers_of_zsh(user, line):
    """A second zsh on a terminal of its own presses Tab, and writes down each match that is added."""
    (user.home / "_tensorup").write_text(user.run("completions", "zsh").stdout)
    (user.home / ".zshrc").write_text(
        """fpath=(~ $fpath); autoload compinit; compinit -u -D
        compadd() { [[ " $* " == *" -"[ODA]" "* ]] || { local -a found; builtin compadd -O found "$@"
            print -l -- $found >>~/offers }; builtin compadd "$@" }
        comppostfuncs=(exit)"""
    )
    press = "zmodload zsh/zpty; zpty z zsh -i; zpty -wn z \"$1\"$'\\t'; while zpty -r z; do; done"
    subprocess.run(["zsh", "-c", press, "zsh", line], env={"HOME": user.home, "PATH": os.defpath}, timeout=60)
    return (user.home / "offers").read_text().split()


@pytest.fixture(scope="session")
def pwsh(tmp_path_factory):
    folder = tmp_path_factory.mktemp("powershell") / "prefix"
    create = "micromamba create --yes --quiet --override-channels --channel conda-forge powershell --prefix"
    subprocess.run([*create.split(), folder], check=True)
    variables = {"PATH": os.defpath, "HOME": str(folder), "DOTNET_ROOT": f"{folder}/lib/dotnet"}
    variables |= {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    yield lambda file, *more: subprocess.check_output(
        [folder / "bin/pwsh", "-File", file, *more], env=variables, text=True
    )
    shutil.rmtree(folder)


OFFERS = {
    "tensorup in": {"install", "inspect"},
    "tensorup doctor --ma": {"--machine", "--markdown"},
    "tensorup install --yes --route ": {"wheel", "conda", "source"},
    "tensorup completions z": {"zsh"},
    "tensorup help ben": {"bench"},
}


@pytest.mark.parametrize("line", OFFERS)
@pytest.mark.parametrize("offers", [offers_of_bash, offers_of_zsh])
def test_the_shell_completes(user, offers, line):
    assert set(offers(user, line)) == OFFERS[line]


def test_bash_completes_after_an_equals_sign(user):
    assert offers_of_bash(user, "tensorup plan --route=c") == ["conda"]


@pytest.mark.real
def test_powershell_completes(user, pwsh):
    press = 'foreach ($line in $args) { "$((TabExpansion2 $line $line.Length).CompletionMatches.CompletionText)" }'
    (user.work / "press.ps1").write_text(user.run("completions", "powershell").stdout + press)
    assert [set(line.split()) for line in pwsh(user.work / "press.ps1", *OFFERS).splitlines()] == list(OFFERS.values())


def test_cmake_installs_the_program_and_a_man_page_with_every_command(user):
    subprocess.run(["cmake", "--install", ROOT / "build", "--prefix", user.home / "usr"], check=True)
    commands = re.findall(
        r"(?m)^  ([a-z]+)  ", subprocess.check_output([user.home / "usr/bin/tensorup", "--help"], text=True)
    )
    page = (user.home / "usr/share/man/man1/tensorup.1").read_text()
    assert commands and sorted(re.findall(r"(?m)^\.TP\n\.B ([a-z]+)$", page)) == sorted(commands)
