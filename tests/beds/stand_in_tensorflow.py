"""Just enough of TensorFlow's eager API for verify.py, with faults that the real one cannot be made to show at will.

The variable STAND_IN_FAULT picks one: wrong, illegal, hang, import-error or cpu-build; or one in a workflow: keras,
data, function, summary, xla or no-ptxas.
"""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

__version__ = "VERSION"
FAULT = os.environ.get("STAND_IN_FAULT", "")
_device = ["/device:CPU:0"]
_last_product = []

if FAULT == "illegal":
    os.kill(os.getpid(), signal.SIGILL)
if FAULT == "import-error":
    raise TypeError("Descriptors cannot be created directly.")


def _map(function, *values):
    if isinstance(values[0], list):
        return [_map(function, *row) for row in zip(*values, strict=True)]
    return function(*values)


def _total(values):
    return sum(map(_total, values)) if isinstance(values, list) else values


class Tensor:
    def __init__(self, values):
        self.values, self.device = values, _device[-1]

    def numpy(self):
        return SimpleNamespace(tolist=lambda: self.values)

    def __rmul__(self, factor):
        return Tensor(_map(lambda v: factor * v, self.values))

    def __gt__(self, number):
        return self.values > number

    def assign_sub(self, change):
        return Tensor(_map(lambda v, c: v - c, self.values, change.values))


constant = Variable = Tensor


def make_tensor_proto(values):
    return values


def make_ndarray(values):
    return SimpleNamespace(values=values, tolist=lambda: values)


def identity(tensor):
    return tensor


def square(tensor):
    return Tensor(_map(lambda v: v * v, tensor.values))


def reduce_sum(tensor):
    return Tensor(_total(tensor.values))


def matmul(a, b):
    _last_product[:] = a, b
    columns = list(zip(*b.values, strict=True))
    return Tensor([[sum(x * y for x, y in zip(row, column, strict=True)) for column in columns] for row in a.values])


def _conv2d(images, kernel, strides, padding):
    if FAULT == "hang":
        child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
        with open(os.environ["STAND_IN_PID_FILE"], "w") as file:
            file.write(str(child.pid))
        time.sleep(600)
    image, weights = images.values[0], kernel.values
    places = range(len(image) - len(weights) + 1)
    taps = [(i, j, c) for i in range(len(weights)) for j in range(len(weights)) for c in range(len(image[0][0]))]
    filters = range(len(weights[0][0][0]))
    error = 1 if FAULT == "wrong" else 0
    return Tensor(
        [
            [sum(image[y + i][x + j][c] * weights[i][j][c][f] for i, j, c in taps) + error for f in filters]
            for y in places
            for x in places
        ]
    )


class GradientTape(contextlib.nullcontext):
    def __enter__(self):
        return self

    def gradient(self, loss, weights):
        x, w = _last_product
        return 2 * matmul(Tensor([list(column) for column in zip(*x.values, strict=True)]), matmul(x, w))


@contextlib.contextmanager
def device(name):
    if "gpu" in name.lower():  # The driver keeps what it compiles.
        cache = Path(os.environ.get("CUDA_CACHE_PATH", Path.home() / ".nv/ComputeCache"))
        cache.mkdir(parents=True, exist_ok=True)
        (cache / "kernels").touch()
    _device.append("/device:" + name[1:])
    yield
    _device.pop()


def _spoiled(fault, values):
    return _map(lambda v: v + 1, values) if fault == FAULT else values


class _Model:
    """One dense layer."""

    def __init__(self, inputs=None, outputs=None, weights=None):
        self.weights, self.rate = weights, None

    def set_weights(self, arrays):
        self.weights = arrays[0].values

    def get_weights(self):
        return [make_ndarray(self.weights)]

    def compile(self, optimizer, loss):
        self.rate = optimizer

    def fit(self, x, y, batch_size, **options):
        errors = _map(lambda a, b: a - b, matmul(x, Tensor(self.weights)).values, y.values)
        slope = matmul(Tensor([list(column) for column in zip(*x.values, strict=True)]), Tensor(errors)).values
        self.weights = _map(lambda w, g: w - self.rate * g / batch_size, self.weights, slope)

    def save(self, name):
        Path(name).write_text(json.dumps(_spoiled("keras", self.weights)))


class _Dataset(list):
    def map(self, function):
        return _Dataset(map(function, self))

    def batch(self, size):
        return [Tensor(_spoiled("data", [tensor.values for tensor in self[:size]]))]


def function(python_function, jit_compile=False, experimental_compile=False):
    compiled = jit_compile or experimental_compile
    if compiled and FAULT == "no-ptxas":
        raise RuntimeError("libdevice not found at ./libdevice.10.bc")
    return lambda *inputs: Tensor(_spoiled("xla" if compiled else "function", python_function(*inputs).values))


class _Writer(contextlib.nullcontext):
    def __init__(self, folder):
        super().__init__()
        os.makedirs(folder, exist_ok=True)

    def as_default(self):
        return self

    def close(self):
        pass


def _write_scalar(name, value, step):
    if __version__ >= "2.21":  # Before that it came with TensorFlow.
        import tensorboard  # noqa: F401
    Path("logs/events").write_text(str(value))


def _read_events(file):
    value = SimpleNamespace(simple_value=_spoiled("summary", float(Path(file).read_text())))
    return [SimpleNamespace(summary=SimpleNamespace(value=[value]))]


keras = SimpleNamespace(
    layers=SimpleNamespace(Input=lambda shape: None, Dense=lambda units, use_bias: identity),
    optimizers=SimpleNamespace(SGD=float),
    models=SimpleNamespace(
        Model=_Model, load_model=lambda name, compile: _Model(weights=json.loads(Path(name).read_text()))
    ),
)
data = SimpleNamespace(Dataset=SimpleNamespace(from_tensor_slices=lambda rows: _Dataset(map(Tensor, rows.values))))
summary = SimpleNamespace(create_file_writer=_Writer, scalar=_write_scalar)
compat = SimpleNamespace(v1=SimpleNamespace(train=SimpleNamespace(summary_iterator=_read_events)))
nn = SimpleNamespace(conv2d=_conv2d)
test = SimpleNamespace(is_built_with_cuda=lambda: FAULT != "cpu-build")
config = SimpleNamespace(
    set_soft_device_placement=lambda allowed: None,
    experimental=SimpleNamespace(
        set_visible_devices=lambda devices, kind: None,
        list_physical_devices=lambda kind: [0] * int(os.environ.get("STAND_IN_LISTS", "0")),
    ),
)
