"""Computes with TensorFlow on the CPU or on each GPU, and holds the results against plain Python's.

usage: python verify.py cpu|gpu EVENTS

Runs on Python 2.7 and 3, with TensorFlow 0.12 and later.
"""

import os
import sys

from tensorup_child import emit, leave_home_alone
from verify_numbers import filled, flat, product
from verify_workflows import lacking_package, workflows

MYPY = False
if MYPY:
    from collections.abc import Callable  # noqa: F401
    from typing import Any  # noqa: F401

# The inputs are small whole numbers, which TF32 and every other format of a GPU hold exactly. What is left for this
# tolerance is the rounding of convolution algorithms that go through a transform.
TOLERANCE = 1e-3
SIDE = 32
IMAGE, CHANNELS, WINDOW, FILTERS = 8, 2, 3, 4
RATE = 1.0 / 1024


def check_sum(tf, evaluate):
    # type: (Any, Callable[[Any], Any]) -> tuple[Any, Any]
    numbers = [float(i) for i in range(1000)]
    return evaluate(tf.reduce_sum(tf.constant(numbers))), sum(numbers)


def check_matmul(tf, evaluate):
    # type: (Any, Callable[[Any], Any]) -> tuple[Any, Any]
    a, b = filled([SIDE, SIDE], 1), filled([SIDE, SIDE], 2)
    return evaluate(tf.matmul(tf.constant(a), tf.constant(b))), product(a, b)


def check_convolution(tf, evaluate):
    # type: (Any, Callable[[Any], Any]) -> tuple[Any, Any]
    image, kernel = filled([IMAGE, IMAGE, CHANNELS], 3), filled([WINDOW, WINDOW, CHANNELS, FILTERS], 4)
    taps = [(i, j, c) for i in range(WINDOW) for j in range(WINDOW) for c in range(CHANNELS)]
    places = range(IMAGE - WINDOW + 1)
    expected = [
        sum(image[y + i][x + j][c] * kernel[i][j][c][f] for i, j, c in taps)
        for y in places
        for x in places
        for f in range(FILTERS)
    ]
    return evaluate(tf.nn.conv2d(tf.constant([image]), tf.constant(kernel), [1, 1, 1, 1], "VALID")), expected


def check_gradient(tf, evaluate):
    # type: (Any, Callable[[Any], Any]) -> tuple[Any, Any]
    """One step of gradient descent on the squared length of x w, whose gradient is 2 x' x w."""
    x, start = filled([SIDE, 4], 5), filled([4, 2], 6)
    weights = tf.Variable(start)
    if is_eager(tf):
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum(tf.square(tf.matmul(tf.constant(x), weights)))
        gradient = tape.gradient(loss, weights)
    else:
        gradient = tf.gradients(tf.reduce_sum(tf.square(tf.matmul(tf.constant(x), weights))), [weights])[0]
    slope = flat(product(list(zip(*x)), product(x, start)))
    expected = [w - RATE * 2 * g for w, g in zip(flat(start), slope)]
    return evaluate(tf.identity(weights.assign_sub(RATE * gradient))), expected


CHECKS = [
    ("sum", check_sum),
    ("matmul", check_matmul),
    ("convolution", check_convolution),
    ("gradient", check_gradient),
]


def is_eager(tf):
    # type: (Any) -> bool
    return not tf.__version__.startswith(("0.", "1."))


def run_eagerly(tf, device, check):
    # type: (Any, str, Any) -> Any
    def evaluate(tensor):
        # type: (Any) -> Any
        if not tensor.device.upper().endswith(device):
            raise RuntimeError("the result is on " + tensor.device)
        return tensor.numpy().tolist()

    with tf.device("/" + device):
        return check(tf, evaluate)


def run_in_session(tf, device, check):
    # type: (Any, str, Any) -> Any
    config = tf.ConfigProto(allow_soft_placement=False, device_count={"GPU": 0} if device == "CPU:0" else {})
    config.gpu_options.allow_growth = True
    # Otherwise these constant inputs would be folded on the CPU, and the device would compute nothing.
    config.graph_options.optimizer_options.opt_level = tf.OptimizerOptions.L0
    rewrites = getattr(config.graph_options, "rewrite_options", None)
    if hasattr(rewrites, "OFF"):
        config.graph_options.rewrite_options.constant_folding = config.graph_options.rewrite_options.OFF

    def evaluate(tensor):
        # type: (Any) -> Any
        with tf.Session(config=config) as session:
            session.run(tf.global_variables_initializer())
            return session.run(tensor).tolist()

    with tf.Graph().as_default(), tf.device("/" + device.lower()):
        return check(tf, evaluate)


def count_gpus(tf):
    # type: (Any) -> int
    if hasattr(tf, "config") and hasattr(tf.config, "experimental"):
        return len(tf.config.experimental.list_physical_devices("GPU"))
    from tensorflow.python.client import device_lib  # type: ignore[import-untyped,import-not-found,unused-ignore]

    return len([device for device in device_lib.list_local_devices() if device.device_type == "GPU"])


if sys.platform == "win32":

    def loaded_modules():
        # type: () -> list[str]
        import ctypes

        kernel32 = ctypes.WinDLL("kernel32")
        this_process, modules, size = ctypes.c_void_p(-1), (ctypes.c_void_p * 8192)(), ctypes.c_uint32()
        kernel32.K32EnumProcessModules(this_process, modules, ctypes.sizeof(modules), ctypes.byref(size))
        path = ctypes.create_unicode_buffer(32768)
        return [
            path.value
            for module in modules
            if module and kernel32.GetModuleFileNameW(ctypes.c_void_p(module), path, len(path))
        ]


def cuda_libraries():
    # type: () -> list[str]
    """The CUDA libraries that this process has loaded, where the system tells."""
    if sys.platform == "win32":
        names = dict((path, os.path.basename(path).lower()) for path in loaded_modules())
        dlls = [path for path, name in names.items() if name.endswith(".dll") and not name.startswith("curl")]
        return sorted(path for path in dlls if names[path].startswith(("cu", "nv")))
    if not os.path.exists("/proc/self/maps"):
        return []
    with open("/proc/self/maps", "rb") as maps:
        lines = maps.read().decode("utf-8", "replace").splitlines()
    paths = set(line[line.index("/") :] for line in lines if "/" in line)
    return sorted(path for path in paths if os.path.basename(path).startswith(("libcu", "libnv", "libnccl")))


def report(name, device, got, expected):
    # type: (str, str, Any, Any) -> None
    got, expected = flat(got), flat(expected)
    allowed = TOLERANCE * max(abs(number) for number in expected)
    wrong = [(g, e) for g, e in zip(got, expected) if not abs(g - e) <= allowed]
    if len(got) != len(expected):
        wrong = [(len(got), len(expected))]
    emit(check=name, device=device, wrong=[repr(number) for number in wrong[0]] if wrong else None)


def compute(tf, device):
    # type: (Any, str) -> None
    for name, check in CHECKS:
        emit(stage=name, device=device)
        report(name, device, *(run_eagerly if is_eager(tf) else run_in_session)(tf, device, check))


def run_workflows(tf, device):
    # type: (Any, str) -> None
    for name, workflow in workflows(tf, device):
        emit(stage=name, device=device)
        try:
            numbers = workflow(tf, device)
            if numbers:
                report(name, device, *numbers)
        except Exception:
            if not lacking_package(name):
                raise
            emit(skipped=name, device=device, lacks=lacking_package(name))


def main():
    # type: () -> None
    leave_home_alone()
    emit(stage="import")
    import tensorflow as tf  # type: ignore[import-untyped,import-not-found,unused-ignore]

    emit(
        tensorflow=tf.__version__,
        python=sys.version.split()[0],
        location=os.path.dirname(os.path.realpath(tf.__file__)),
        cuda_build=bool(tf.test.is_built_with_cuda()),
    )
    if is_eager(tf):
        tf.config.set_soft_device_placement(False)
    devices = ["CPU:0"]
    if sys.argv[1] == "gpu":
        emit(stage="devices")
        devices = ["GPU:" + str(index) for index in range(count_gpus(tf))]
        emit(gpus=len(devices), libraries=[path for path in cuda_libraries() if "libcurl" not in path])
    elif is_eager(tf):
        tf.config.experimental.set_visible_devices([], "GPU")
    for device in devices:
        compute(tf, device)
    if is_eager(tf):
        # As in any program: Keras keeps its counters and its input on the CPU.
        tf.config.set_soft_device_placement(True)
    for device in devices:
        run_workflows(tf, device)
    emit(stage="done")


if __name__ == "__main__":
    main()
