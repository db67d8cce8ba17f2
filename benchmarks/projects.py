"""Times `tensorup plan .` on made projects of 5,000 and 20,000 Python files, each beside a folder of 50,000 images.

The files are copies of those in this Python's standard library, with a few lines of TensorFlow put before each.
"""

import itertools
import subprocess
import sys
import sysconfig
import tempfile
from functools import partial
from pathlib import Path

from timing import PROGRAM, Command, report, seconds, take_turns

MOST_SECONDS, MOST_MEGABYTES = 2, 200
HEAD = b"import tensorflow as tf\nfrom tensorflow.keras import layers\nlayers.Dense(4, activation=tf.nn.relu)\n"


def make_project(folder: Path, count: int) -> int:
    """Gives the bytes of code."""
    library = sorted(Path(sysconfig.get_path("stdlib")).rglob("*.py"))
    sources = itertools.cycle([HEAD + file.read_bytes() for file in library])
    size = 0
    for number in range(count):
        file = folder / f"part{number // 50}/module{number}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        size += file.write_bytes(next(sources))
    (folder / "images").mkdir()
    for number in range(50_000):
        (folder / f"images/{number}.jpg").touch()
    return size


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        plans: dict[str, Command] = {}
        for count in (5_000, 20_000):
            folder = Path(scratch) / str(count)
            print(f"{count} files, {make_project(folder, count) / 1e6:.0f} MB")
            plans[f"{count} files"] = [PROGRAM, "plan", folder, "--cpu"]
        medians = report(take_turns({name: partial(seconds, plan) for name, plan in plans.items()}, 3))
        peak_file = Path(scratch) / "peak"
        watched: Command = ["/usr/bin/time", "-f", "%M", "-o", peak_file, *plans["5000 files"]]
        subprocess.run(watched, capture_output=True, check=True)
        peak = int(peak_file.read_text()) * 1024 / 1e6
    print(f"5000 files: under {MOST_SECONDS} s wanted; {peak:.0f} MB (under {MOST_MEGABYTES})")
    return 0 if medians["5000 files"] < MOST_SECONDS and peak < MOST_MEGABYTES else 1


if __name__ == "__main__":
    sys.exit(main())
