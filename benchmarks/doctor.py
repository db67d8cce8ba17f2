"""Times `tensorup doctor` beside `import tensorflow` and beside env-doctor's check, in one environment, all warm.

Without --env it installs the newest TensorFlow with its CUDA, 3 GB, under the stand-in driver that `make test` builds.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TARGETS = {"import tensorflow": 8, "env-doctor check": 20}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--env", type=Path, help="an environment to keep; env-doctor is installed into it")
    arguments = parser.parse_args()
    program, tools = ROOT / "build/tensorup", Path(sys.executable).parent
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    variables |= {"LD_LIBRARY_PATH": str(ROOT / "build/tests/driver"), "PATH": f"{tools}:{variables['PATH']}"}
    with tempfile.TemporaryDirectory() as scratch:
        env = (arguments.env or Path(scratch) / "env").resolve()

        def seconds(*command: str | Path, check: bool = True) -> float:
            start = time.perf_counter()
            subprocess.run(command, cwd=scratch, env=variables, check=check, capture_output=True)
            return time.perf_counter() - start

        seconds(program, "install", "--gpu", "--yes", "--no-verify", "--env", env)
        seconds("uv", "pip", "install", "--python", env, "env-doctor")
        # env-doctor would update its tables from the web. A closed port makes it use its own, with no wait.
        variables |= {"HOME": scratch, "https_proxy": "http://127.0.0.1:9", "no_proxy": ""}
        # The first round only warms the caches. env-doctor's status tells of what it found.
        rounds = [
            {
                "tensorup doctor": seconds(program, "doctor", "--env", env),
                "import tensorflow": seconds(env / "bin/python", "-c", "import tensorflow"),
                "env-doctor check": seconds(env / "bin/env-doctor", "check", check=False),
            }
            for _ in range(arguments.rounds + 1)
        ][1:]
    medians = {name: statistics.median(one[name] for one in rounds) for name in rounds[0]}
    for name, median in medians.items():
        times = [one[name] for one in rounds]
        print(f"{name:18} median {median:7.3f} s   range {min(times):.3f} to {max(times):.3f}")
    ratios = {name: medians[name] / medians["tensorup doctor"] for name in TARGETS}
    for name, ratio in ratios.items():
        print(f"{ratio:.1f} times as fast as {name}; the target is {TARGETS[name]}")
    return 0 if all(ratios[name] >= target for name, target in TARGETS.items()) else 1


if __name__ == "__main__":
    sys.exit(main())
