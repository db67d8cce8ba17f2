"""Runs the command of --check, as the user's shell would with this environment activated.

usage: python run_check.py COMMAND
"""

import os
import subprocess
import sys

os.environ["PATH"] = os.path.dirname(sys.executable) + os.pathsep + os.environ.get("PATH", "")
os.environ["VIRTUAL_ENV"] = sys.prefix
sys.exit(subprocess.call(sys.argv[1], shell=True))
