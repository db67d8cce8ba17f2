"""Imports one module. A failure ends it as it would end any program.

usage: python try_import.py MODULE EVENTS ignored|hides|searched

The last word says how the current folder counts: src/env/verify/try_import.h.
"""

import os
import sys

from tensorup_child import emit, leave_home_alone


def is_users_module(path):
    # type: (str) -> bool
    """A copy of a library, which gives its version, would do as well as the installed one."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with open(path, "rb") as source:
        return b"__version__" not in source.read(1 << 20)


def write_empty_modules(folder):
    # type: (str) -> None
    """One for each module and package of the current folder."""
    os.mkdir(folder)
    for name in os.listdir("."):
        is_file = name.endswith(".py")
        if is_users_module(name if is_file else os.path.join(name, "__init__.py")):
            open(os.path.join(folder, name if is_file else name + ".py"), "w").close()


def main():
    # type: () -> None
    empty = os.path.join(os.path.dirname(sys.argv[2]), "empty")
    leave_home_alone()
    del sys.path[0]
    if sys.argv[3] == "hides":
        write_empty_modules(empty)
        sys.path.insert(0, empty)
    elif sys.argv[3] == "searched":
        sys.path.insert(0, "")
    try:
        __import__(sys.argv[1])
    finally:
        names = [name[:-3] for name in os.listdir(empty)] if os.path.isdir(empty) else []
        emit(hiding=[name for name in names if str(getattr(sys.modules.get(name), "__file__", "")).startswith(empty)])


if __name__ == "__main__":
    main()
