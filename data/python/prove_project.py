"""Imports modules and looks up names, none of them the project's own.

usage: python prove_project.py LIST EVENTS FIRST

LIST is a JSON file of [kind, dotted name] pairs, which are tried from position FIRST on. The kinds are those of Use in
src/project/code.h.
"""

import importlib
import json
import os
import sys
import traceback
import types

from tensorup_child import emit, leave_home_alone


def look_up(name):
    # type: (str) -> None
    """As far as the modules go. What follows them is up to a value."""
    parts = name.split(".")
    value = importlib.import_module(parts[0])
    for count, part in enumerate(parts[1:], 2):
        if not isinstance(value, types.ModuleType):
            return
        if hasattr(value, part):
            value = getattr(value, part)
            continue
        try:
            value = importlib.import_module(".".join(parts[:count]))
        except ImportError:
            value = getattr(value, part)


def try_one(kind, name):
    # type: (str, str) -> None
    if kind == "module":
        importlib.import_module(name)
    elif kind == "imported":
        module, _, member = name.rpartition(".")
        getattr(__import__(module, fromlist=[member]), member)
    else:
        look_up(name)


def main():
    # type: () -> None
    leave_home_alone()
    with open(sys.argv[1]) as file:
        uses = json.load(file)
    first = int(sys.argv[3])
    del sys.path[0]
    arguments = sys.argv
    for position, (kind, name) in enumerate(uses[first:], first):
        emit(trying=position)
        # Some modules read the command line when they are imported.
        sys.argv = arguments[:1]
        try:
            try_one(str(kind), str(name))
            failure = None
        except (Exception, SystemExit):
            failure = traceback.format_exc()[-6000:]
        sys.argv = arguments
        if failure:
            emit(failed=position, output=failure)
    emit(trying=len(uses))
    # Threads that a module has started must not keep this alive.
    os._exit(0)


if __name__ == "__main__":
    main()
