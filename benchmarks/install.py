"""Times `tensorup install` beside bare uv and bare pip, each followed by the same verification; and `tensorup probe`.

Every install starts from an empty download cache and makes a new environment for the same Python and package. They
take turns, so that a change in the network or the machine falls on all alike.
"""

import argparse
import json
import os
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from timing import PROGRAM, ROOT, Command, Times, report, seconds, take_turns, usual_variables

Commands = list[Command]


def in_folder(commands: Commands, folder: Path) -> float:
    caches = dict.fromkeys(("TENSORUP_CACHE", "UV_CACHE_DIR", "PIP_CACHE_DIR"), str(folder / "cache"))
    os.sync()
    return sum(seconds(command, folder, usual_variables() | caches) for command in commands)


def contenders() -> dict[str, Commands]:
    plan = json.loads(subprocess.run([PROGRAM, "plan", "--cpu", "--json"], check=True, capture_output=True).stdout)
    python, package = plan["python_path"], f"{plan['package']}=={plan['tensorflow']}"
    print(f"{package} on Python {plan['python']}")
    # Without the bounds that tensorup knows, the others would install something that does not import.
    packages = [package, *plan["pins"], "tensorboard"]
    verify = ["env/bin/python", str(ROOT / "data/python/verify.py"), "cpu", "events"]
    return {
        "tensorup": [[PROGRAM, "install", "--cpu", "--env", "env", "--yes"]],
        "uv": [
            ["uv", "venv", "--python", python, "env"],
            ["uv", "pip", "install", "--python", "env", *packages],
            verify,
        ],
        "uv, copying": [
            ["uv", "venv", "--python", python, "env"],
            ["uv", "pip", "install", "--link-mode=copy", "--python", "env", *packages],
            verify,
        ],
        "pip": [[python, "-m", "venv", "env"], ["env/bin/pip", "install", *packages], verify],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=10)
    rounds = parser.parse_args().rounds
    others: Times = {"second run": [], "second run, --no-verify": []}

    def from_nothing(commands: Commands) -> float:
        with tempfile.TemporaryDirectory() as scratch:
            first = in_folder(commands, Path(scratch))
            if commands[0][0] == PROGRAM:
                others["second run"].append(in_folder(commands, Path(scratch)))
                others["second run, --no-verify"].append(in_folder([[*commands[0], "--no-verify"]], Path(scratch)))
        return first

    ways = {name: partial(from_nothing, commands) for name, commands in contenders().items()}
    medians = report(take_turns(ways, rounds, warm=False))
    report(others | take_turns({"probe": lambda: seconds([PROGRAM, "probe"])}, 20))
    for peer in ("uv", "uv, copying", "pip"):
        print(f"tensorup / {peer}: {medians['tensorup'] / medians[peer]:.2f}")


if __name__ == "__main__":
    main()
