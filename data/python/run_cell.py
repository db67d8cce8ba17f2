"""Starts a Jupyter kernel, runs one cell that computes with TensorFlow, and fails unless the answer is right.

usage: python run_cell.py KERNEL
"""

import os
import sys

CELL = """
import tensorflow as tf
total = tf.add(10, 32)
print("answer=%d" % (total.numpy() if hasattr(total, "numpy") else tf.Session().run(total)))
"""


def main():
    # type: () -> None
    # Jupyter, IPython and Keras all write into the home folder, and a kernel of this name there would be taken first.
    for name in ("HOME", "USERPROFILE", "KERAS_HOME", "IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
        os.environ[name] = os.getcwd()
    os.environ["JUPYTER_PATH"] = os.path.join(sys.prefix, "share", "jupyter")

    from jupyter_client.manager import start_new_kernel  # type: ignore[import-not-found,unused-ignore]

    manager, client = start_new_kernel(kernel_name=sys.argv[1])
    printed = []  # type: list[str]
    try:
        reply = client.execute_interactive(CELL, output_hook=lambda out: printed.append(out["content"].get("text", "")))
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    if reply["content"]["status"] != "ok":
        sys.exit(reply["content"].get("ename", "error") + ": " + reply["content"].get("evalue", ""))
    if "answer=42" not in "".join(printed):
        sys.exit("the cell printed " + repr("".join(printed)[-200:]))


if __name__ == "__main__":
    main()
