"""On TensorFlow's real source: times `fetch --list` and `build --check`, and has bench compare two `--lite` builds.

One build is for this CPU, and the other for one with SSE4.2 and no AVX. They take about 15 minutes, unless --keep names
a folder that holds them from an earlier run.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import PROGRAM, Command, report, seconds, take_turns, usual_variables

BASELINE_FEATURES = ["sse2", "pni", "ssse3", "sse4_1", "sse4_2"]
TARGETS = {"fetch --list": 0.2, "build --check": 2}
PYTHON = "/usr/bin/python3"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bed", type=Path, help="the folder that `make source-bed` makes")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the builds")
    arguments = parser.parse_args()
    bed = arguments.bed.resolve()
    checkout: Command = ["--checkout", bed / "tensorflow"]
    build: Command = [PROGRAM, "build", "--lite", "--yes", *checkout, "--bazel", bed / "bin/bazel"]
    build = [*build, "--bazelrc", bed / "offline.bazelrc"]
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)).resolve()
        folder.mkdir(exist_ok=True)
        variables = usual_variables() | {"PYTHON_BIN_PATH": PYTHON, "TENSORUP_CACHE": str(folder / "cache")}

        def run(*command: str | Path) -> float:
            return seconds(command, folder, variables)

        machine = json.loads(subprocess.check_output([PROGRAM, "probe", "--json"]))
        machine["cpu"] = {"features": BASELINE_FEATURES}
        (folder / "baseline.json").write_text(json.dumps(machine))
        for name, options in {"baseline": ["--machine", "baseline.json"], "native": []}.items():
            if not (folder / name).exists():
                print(f"the {name} build took {run(*build, *options, '--out', f'{name}-wheel'):.0f} s", flush=True)
                run("uv", "venv", "--python", PYTHON, name)
                run("uv", "pip", "install", "--python", name, "numpy<2", *folder.glob(f"{name}-wheel/*.whl"))

        ways = {
            "fetch --list": lambda: run(PROGRAM, "fetch", "--list", *checkout),
            "build --check": lambda: run(*build, "--check"),
            "build --dry-run": lambda: run(*build, "--dry-run"),
        }
        medians = report(take_turns(ways, arguments.rounds))
        print("the targets, in seconds:", TARGETS, flush=True)

        def bench(first: str, second: str) -> str:
            command: Command = [PROGRAM, "bench", "--lang", "en", "--env", first, "--env", second]
            said = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout
            print(said, flush=True)
            return said

        bench("baseline", "native")
        is_level = bench("native", "native").count("no measurable difference") == 3
    return 0 if is_level and all(medians[name] < target for name, target in TARGETS.items()) else 1


if __name__ == "__main__":
    sys.exit(main())
