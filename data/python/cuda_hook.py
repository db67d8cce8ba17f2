"""Lets TensorFlow find the CUDA libraries that tensorup put in this environment.

tensorup installs this module as `_tensorup_cuda`, and `_tensorup_cuda.pth` imports it whenever Python starts. It then
waits for the first import of `tensorflow`. Delete the `.pth` file to turn it off.

TensorFlow opens its libraries by name, and the loader answers such a request with an already loaded library of that
name before it searches anywhere. Loading ours first, by path, therefore wins over LD_LIBRARY_PATH and the system.
"""

import os
import sys

# A library comes after those it links to, or the loader would search for them and might find another copy.
_LIBRARIES = (
    "cudart",
    "nvJitLink",
    "nvrtc-builtins",
    "nvrtc",
    "cublasLt",
    "cublas",
    "cufft",
    "curand",
    "cusparse",
    "cusolver",
    "cudnn",
    "cudnn_ops_infer",
    "cudnn_ops_train",
    "cudnn_cnn_infer",
    "cudnn_cnn_train",
    "cudnn_adv_infer",
    "cudnn_adv_train",
    "cudnn_graph",
    "cudnn_ops",
    "cudnn_cnn",
    "cudnn_adv",
    "cudnn_heuristic",
    "cudnn_engines_precompiled",
    "cudnn_engines_runtime_compiled",
    "cupti",
    "nccl",
)


def _entries(folder):
    # type: (str) -> list[str]
    try:
        return [os.path.join(folder, name) for name in sorted(os.listdir(folder))]
    except OSError:
        return []


def _roots():
    # type: () -> list[str]
    """The folders that are laid out like a CUDA toolkit, or a part of one, in order of preference."""
    wheels = _entries(os.path.join(os.path.dirname(os.path.abspath(__file__)), "nvidia"))
    return [os.path.join(sys.prefix, "lib", "tensorup-cuda")] + wheels


def _load(library):
    # type: (str) -> bool
    import ctypes

    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _load_libraries(roots):
    # type: (list[str]) -> None
    paths = [path for root in roots for path in _entries(os.path.join(root, "lib"))]
    for library in _LIBRARIES:
        for path in paths:
            if os.path.basename(path).startswith("lib" + library + ".so."):
                _load(path)
                break


def _point_to_compiler(roots):
    # type: (list[str]) -> None
    for root in roots:
        if os.path.isfile(os.path.join(root, "bin", "ptxas")):
            os.environ["PATH"] = os.path.join(root, "bin") + os.pathsep + os.environ.get("PATH", os.defpath)
            flags = os.environ.get("XLA_FLAGS", "")
            if "--xla_gpu_cuda_data_dir" not in flags:
                os.environ["XLA_FLAGS"] = (flags + ' --xla_gpu_cuda_data_dir="' + root + '"').strip()
            return


def _prepare():
    # type: () -> None
    if sys.platform.startswith("linux") and _load("libcuda.so.1"):
        roots = _roots()
        _load_libraries(roots)
        _point_to_compiler(roots)


class _Trigger(object):
    """A finder that finds nothing, but sees the import of TensorFlow coming."""

    def find_spec(self, name, path=None, target=None):
        # type: (str, object, object) -> None
        if name == "tensorflow" and self in sys.meta_path:
            # The import in progress is walking the list, and would skip a finder if that list became shorter.
            sys.meta_path = [finder for finder in sys.meta_path if finder is not self]
            try:
                _prepare()
            except Exception:
                # TensorFlow may still work, and says for itself what it lacks.
                return

    find_module = find_spec  # Python 2


sys.meta_path.insert(0, _Trigger())
