"""What people do after the import: Keras, tf.data, tf.function, XLA and tf.summary.

Each workflow gives the numbers that it got, and those that are right; or None where this build lacks the feature.
"""

import importlib
import os
import pkgutil
import re
import sys

from verify_numbers import filled, flat, product

MYPY = False
if MYPY:
    from typing import Any  # noqa: F401

ROWS, RATE = 32, 0.125


def is_installed(module):
    # type: (str) -> bool
    if sys.version_info >= (3,):
        from importlib.util import find_spec

        return find_spec(module) is not None
    else:
        return pkgutil.find_loader(module) is not None


def series(tf):
    # type: (Any) -> tuple[int, ...]
    return tuple(int(number) for number in re.findall(r"\d+", tf.__version__)[:2])


def evaluate(tf, device, build):
    # type: (Any, str, Any) -> Any
    """The numbers of the tensor that `build` makes."""
    if series(tf) < (2, 0):
        with tf.Graph().as_default(), tf.Session() as session:
            return session.run(build()).tolist()
    with tf.device("/" + device):
        return build().numpy().tolist()


def check_keras(tf, device):
    # type: (Any, str) -> tuple[Any, Any]
    """One step of gradient descent on the mean squared error. The weights are read back from each saved file."""
    x, y, start = filled([ROWS, 4], 7), filled([ROWS, 2], 8), filled([4, 2], 9)
    errors = [[a - b for a, b in zip(*rows)] for rows in zip(product(x, start), y)]
    expected = [w - RATE * g / ROWS for w, g in zip(flat(start), flat(product(list(zip(*x)), errors)))]

    def array(values):
        # type: (Any) -> Any
        return tf.make_ndarray(tf.make_tensor_proto(values))

    files = ["model.h5", "model.keras"] if series(tf) >= (2, 13) else ["model.h5"]
    got = []
    with tf.device("/" + device):
        inputs = tf.keras.layers.Input(shape=(4,))
        model = tf.keras.models.Model(inputs, tf.keras.layers.Dense(2, use_bias=False)(inputs))
        model.set_weights([array(start)])
        model.compile(tf.keras.optimizers.SGD(RATE), "mean_squared_error")
        model.fit(array(x), array(y), batch_size=ROWS, epochs=1, verbose=0)
        for name in files:
            model.save(name)
            got.append(tf.keras.models.load_model(name, compile=False).get_weights()[0].tolist())
    return got, [expected] * len(files)


def check_data(tf, device):
    # type: (Any, str) -> tuple[Any, Any]
    numbers = filled([ROWS], 10)

    def first_batch():
        # type: () -> Any
        dataset = tf.data.Dataset.from_tensor_slices(tf.constant(numbers)).map(tf.square).batch(ROWS)
        return next(iter(dataset)) if series(tf) >= (2, 0) else dataset.make_one_shot_iterator().get_next()

    return evaluate(tf, device, first_batch), [number * number for number in numbers]


def check_function(tf, device):
    # type: (Any, str) -> tuple[Any, Any]
    """The `if` on a tensor works only where AutoGraph has rewritten it."""
    numbers = filled([ROWS], 11)

    def square_unless_zero(x):
        # type: (Any) -> Any
        if tf.reduce_sum(tf.square(x)) > 0:
            x = tf.square(x)
        return x

    got = evaluate(tf, device, lambda: tf.function(square_unless_zero)(tf.constant(numbers)))
    return got, [number * number for number in numbers]


def check_xla(tf, device):
    # type: (Any, str) -> tuple[Any, Any] | None
    a, b = filled([4, 4], 12), filled([4, 4], 13)

    def squared_product(x, y):
        # type: (Any, Any) -> Any
        return tf.square(tf.matmul(x, y))

    def compiled():
        # type: () -> Any
        inputs = [tf.constant(a), tf.constant(b)]
        if series(tf) < (2, 1):
            return tf.xla.experimental.compile(squared_product, inputs)[0]
        option = "jit_compile" if series(tf) >= (2, 5) else "experimental_compile"
        return tf.function(squared_product, **{option: True})(*inputs)

    try:
        return evaluate(tf, device, compiled), [number * number for number in flat(product(a, b))]
    except Exception as error:
        # Some of conda-forge's builds have XLA's kernels, and leave out its compiler.
        if "could not find registered compiler for platform" not in str(error):
            raise
        return None


def has_xla(tf, device):
    # type: (Any, str) -> bool
    """A build may leave XLA out, as the early ones for Windows do. It then has no kernel that launches XLA's code."""
    try:
        kernels = importlib.import_module("tensorflow.python.framework.kernels")
    except ImportError:  # It is no public module, and a later release may move it.
        return True
    launchers = kernels.get_registered_kernels_for_op("XlaLaunch").kernel
    return any(device.startswith(launcher.device_type) for launcher in launchers)


def check_summary(tf, device):
    # type: (Any, str) -> tuple[Any, Any]
    if series(tf) >= (2, 0):
        writer = tf.summary.create_file_writer("logs")
        with writer.as_default():
            tf.summary.scalar("loss", 0.25, step=1)
        read = tf.compat.v1.train.summary_iterator
    else:
        writer = tf.summary.FileWriter("logs")
        with tf.Graph().as_default(), tf.Session() as session:
            writer.add_summary(session.run(tf.summary.scalar("loss", 0.25)), 1)
        read = tf.train.summary_iterator
    writer.close()
    events = [event for name in os.listdir("logs") for event in read(os.path.join("logs", name))]
    values = [value for event in events for value in event.summary.value]
    return [value.simple_value or tf.make_ndarray(value.tensor).tolist() for value in values], [0.25]


# Each with the first series that has it, and whether a GPU takes part in it.
WORKFLOWS = [
    ("keras", check_keras, (1, 4), True),
    ("data", check_data, (1, 4), False),
    ("function", check_function, (1, 14), True),
    ("summary", check_summary, (0, 12), False),
    ("xla", check_xla, (1, 14), True),
]


# What a workflow needs, and TensorFlow itself imports without.
NEEDS = {"keras": "h5py", "summary": "tensorboard"}


def lacking_package(workflow):
    # type: (str) -> str | None
    return NEEDS[workflow] if workflow in NEEDS and not is_installed(NEEDS[workflow]) else None


def workflows(tf, device):
    # type: (Any, str) -> list[tuple[str, Any]]
    """Those that this release has for this device. 1.x runs them on the CPU alone."""
    on_cpu = device.startswith("CPU")
    return [
        (name, workflow)
        for name, workflow, first, uses_gpu in WORKFLOWS
        if series(tf) >= first
        and (on_cpu or (uses_gpu and series(tf) >= (2, 0)))
        and (name != "xla" or has_xla(tf, device))
    ]
