"""Times `tensorup doctor --no-import` beside `import tensorflow` and beside env-doctor's check, all warm.

Without --env it installs the newest TensorFlow with its CUDA, 3 GB, under the stand-in driver that `make test` builds.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from timing import PROGRAM, ROOT, report, seconds, take_turns, usual_variables

TARGETS = {"import tensorflow": 8, "env-doctor check": 20}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--env", type=Path, help="an environment to keep; env-doctor is installed into it")
    arguments = parser.parse_args()
    variables = usual_variables() | {"LD_LIBRARY_PATH": str(ROOT / "build/tests/driver")}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        env = (arguments.env or folder / "env").resolve()
        seconds([PROGRAM, "install", "--gpu", "--yes", "--no-verify", "--env", env], folder, variables)
        seconds(["uv", "pip", "install", "--python", env, "env-doctor"], folder, variables)
        # env-doctor would update its tables from the web. A closed port makes it use its own, with no wait.
        variables |= {"HOME": scratch, "https_proxy": "http://127.0.0.1:9", "no_proxy": ""}
        ways = {
            "tensorup doctor": lambda: seconds([PROGRAM, "doctor", "--no-import", "--env", env], folder, variables),
            "import tensorflow": lambda: seconds([env / "bin/python", "-c", "import tensorflow"], folder, variables),
            # Its status tells of what it found.
            "env-doctor check": lambda: seconds([env / "bin/env-doctor", "check"], folder, variables, (0, 1, 2)),
        }
        medians = report(take_turns(ways, arguments.rounds))
    ratios = {name: medians[name] / medians["tensorup doctor"] for name in TARGETS}
    for name, ratio in ratios.items():
        print(f"{ratio:.1f} times as fast as {name}; the target is {TARGETS[name]}")
    return 0 if all(ratios[name] >= target for name, target in TARGETS.items()) else 1


if __name__ == "__main__":
    sys.exit(main())
