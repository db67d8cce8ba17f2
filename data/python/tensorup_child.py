"""What the scripts share. Their second argument is the file EVENTS.

Each event is one line of JSON in that file, written before the next thing is tried. After a crash or a hang the last
line therefore says where it happened.
"""

import json
import os
import sys

MYPY = False
if MYPY:
    from typing import Any  # noqa: F401


def emit(**event):
    # type: (Any) -> None
    with open(sys.argv[2], "a") as events:
        events.write(json.dumps(event) + "\n")


def leave_home_alone():
    # type: () -> None
    """Keras writes its settings into the home folder on import. The driver's cache stays where other runs find it."""
    if os.name == "posix":
        os.environ.setdefault("CUDA_CACHE_PATH", os.path.expanduser("~/.nv/ComputeCache"))
    elif "APPDATA" in os.environ:
        os.environ.setdefault("CUDA_CACHE_PATH", os.path.join(os.environ["APPDATA"], "NVIDIA", "ComputeCache"))
    scratch = os.path.dirname(os.path.abspath(sys.argv[2]))
    os.environ["HOME"] = os.environ["USERPROFILE"] = os.environ["KERAS_HOME"] = scratch
