"""Times `tensorup install` beside bare uv and bare pip, each followed by the same verification; and `tensorup probe`.

Every install starts from an empty download cache and makes a new environment for the same Python and package. The three
take turns, so that a change in the network or the machine falls on all alike.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = str(ROOT / "build/tensorup")
Commands = list[list[str]]


def seconds(commands: Commands, folder: Path) -> float:
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    variables["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{variables['PATH']}"
    for name in ("TENSORUP_CACHE", "UV_CACHE_DIR", "PIP_CACHE_DIR"):
        variables[name] = str(folder / "cache")
    os.sync()
    start = time.perf_counter()
    for command in commands:
        subprocess.run(command, cwd=folder, env=variables, check=True, capture_output=True)
    return time.perf_counter() - start


def contenders() -> dict[str, Commands]:
    plan = json.loads(subprocess.run([PROGRAM, "plan", "--cpu", "--json"], check=True, capture_output=True).stdout)
    python, package = plan["python_path"], f"{plan['package']}=={plan['tensorflow']}"
    print(f"{package} on Python {plan['python']}")
    verify = ["env/bin/python", str(ROOT / "data/python/verify.py"), "cpu", "events"]
    return {
        "tensorup": [[PROGRAM, "install", "--cpu", "--env", "env", "--yes"]],
        "uv": [["uv", "venv", "--python", python, "env"], ["uv", "pip", "install", "--python", "env", package], verify],
        "pip": [[python, "-m", "venv", "env"], ["env/bin/pip", "install", package], verify],
    }


def report(name: str, times: list[float]) -> None:
    print(f"{name:24} median {statistics.median(times):7.3f} s   range {min(times):.3f} to {max(times):.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds
    ways = contenders()
    times: dict[str, list[float]] = {name: [] for name in [*ways, "second run", "second run, --no-verify"]}
    for turn in range(rounds):
        names = list(ways)
        for name in names[turn % 3 :] + names[: turn % 3]:
            folder = Path(tempfile.mkdtemp())
            times[name].append(seconds(ways[name], folder))
            if name == "tensorup":
                times["second run"].append(seconds(ways[name], folder))
                times["second run, --no-verify"].append(seconds([[*ways[name][0], "--no-verify"]], folder))
            shutil.rmtree(folder)
    times["probe"] = [seconds([[PROGRAM, "probe"]], ROOT) for _ in range(20)]
    for name, measured in times.items():
        report(name, measured)
    for peer in ("uv", "pip"):
        print(f"tensorup / {peer}: {statistics.median(times['tensorup']) / statistics.median(times[peer]):.2f}")


if __name__ == "__main__":
    main()
