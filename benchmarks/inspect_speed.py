"""Times `tensorup inspect` beside `cuobjdump -lelf -lptx` on a 1.2 GB CUDA library, and beside `unzip -t` on a wheel.

The files are in the page cache, and the two programs take turns. Without --keep everything is downloaded, 1.2 GB, and
removed afterwards. Needs micromamba and unzip.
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
LIBRARY = "lib/python3.11/site-packages/tensorflow/libtensorflow_cc.so.2"
Command = list[str | Path]


def fetch(folder: Path) -> None:
    packages = {"tensorflow": "tensorflow-base=2.14.0=cuda118py311*", "cuobjdump": "cuda-cuobjdump=12.9"}
    for name, package in packages.items():
        if not (folder / name).exists():
            create: Command = ["micromamba", "create", "-qy", "--no-deps", "-c", "conda-forge", "-p", folder / name]
            subprocess.run([*create, package], check=True, env={**os.environ, "CONDA_OVERRIDE_CUDA": "11.8"})
    if not any(folder.glob("*.whl")):
        download: Command = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "--no-cache-dir", "-d", folder]
        subprocess.run([*download, "tensorflow==2.21.0"], check=True)


def seconds(command: Command, statuses: tuple[int, ...]) -> float:
    start = time.perf_counter()
    status = subprocess.run(command, stdout=subprocess.DEVNULL).returncode
    if status not in statuses:
        sys.exit(f"{command[0]} exited with {status}")
    return time.perf_counter() - start


def compare(program: Path, file: Path, peer: Command, target: float, rounds: int) -> bool:
    # The first round only warms the cache. Status 1 says that the file does not fit this machine.
    pairs = [(seconds([program, "inspect", file], (0, 1)), seconds([*peer, file], (0,))) for _ in range(rounds + 1)][1:]
    ours, theirs = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    print(f"{file.name}, {file.stat().st_size // 10**6} MB")
    for name, times in (("tensorup", ours), (Path(peer[0]).name, theirs)):
        print(f"  {name:10} median {statistics.median(times):7.3f} s   range {min(times):.3f} to {max(times):.3f}")
    ratio = statistics.median(theirs) / statistics.median(ours)
    print(f"  {ratio:.1f} times as fast; the target is {target}", flush=True)
    return ratio >= target


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--program", type=Path, default=ROOT / "build/tensorup")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the downloads")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)).resolve()
        fetch(folder)
        cuobjdump: Command = [folder / "cuobjdump/bin/cuobjdump", "-lelf", "-lptx"]
        met = [
            compare(arguments.program, folder / "tensorflow" / LIBRARY, cuobjdump, 15, arguments.rounds),
            compare(arguments.program, next(folder.glob("*.whl")), ["unzip", "-tq"], 1, arguments.rounds),
        ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
