"""Lists the names that an installed package has. survey_names.py runs this with that package's Python, 3.6 or later.

    list_names.py PACKAGE OUTPUT.json

The output has these keys:
    names     each dotted name, with true if it is offered there and false if a module only happens to import it
    modules   those that `import` takes
    calls     for each class and function, the keywords that it is known to take and to refuse, and whether it has **
"""

import importlib
import inspect
import json
import os
import re
import sys
import types
import warnings
from typing import Any, Iterator  # noqa: F401

# Either copies of other names, or names that no project uses.
NOT_ENTERED = re.compile(
    r"compat\.v\d\.(compat|raw_ops)$|compat\.v2\.\w+$|\.raw_ops$|\.gen_\w+$|_pb2(_grpc)?$|\.experimental\.numpy$"
    r"|^keras\.(api|src\.\w+\.\w+)$|^tensorflow\.(core|compiler|dtensor|security|tsl|include|tools\.\w+|lite\.(python|tools))$|\._pywrap"
)
LEFT_OUT = re.compile(r"(^|_)(tests?|benchmarks?|testdata)(_|$)|^__|^_api$|^_tf_keras$")
INSIDE = re.compile(r"^tensorflow\.(python|contrib|examples|models)(\.|$)")
DEFINITION = re.compile(r"^(?:def |class )(\w+)|^(\w+) =", re.M)
IMPORTED = re.compile(r"^\s*(?:from \S+ )?import (?:[\w.]+ as )?(\w+)", re.M)
DEEPEST = 7
# Keras has taken these through **kwargs at some time, so only a call tells.
HIDDEN_KEYWORDS = {
    **dict.fromkeys(["lr", "learning_rate", "decay", "alpha", "p", "dropout_U", "dropout_W"], 0.25),
    **dict.fromkeys(["output_dim", "nb_filter", "input_dim", "input_length", "batch_size", "pool_length"], 2),
    **dict.fromkeys(["W_regularizer", "b_regularizer", "W_constraint", "weights"], None),
    **dict.fromkeys(["subsample", "input_shape", "batch_input_shape"], (2, 2)),
    **{"init": "uniform", "border_mode": "same", "dim_ordering": "tf", "bias": True, "time_major": False},
}


class Survey:
    def __init__(self):
        # type: () -> None
        self.names = {}  # type: dict[str, bool]
        self.modules = set()  # type: set[str]
        self.calls = {}  # type: dict[str, dict[str, Any]]
        self.described = {}  # type: dict[Any, dict[str, Any]]

    def walk(self, path, module, above):
        # type: (str, Any, list[Any]) -> None
        """The names of a loaded module, and of those below it."""
        is_inside = bool(INSIDE.match(path)) or path.startswith("keras.")
        for name, value in members(module):
            child = path + "." + name
            is_module = isinstance(value, types.ModuleType)
            home = str(getattr(value, "__name__" if is_module else "__module__", None))
            is_own = home.rpartition(".")[0] == module.__name__ if is_module else home == module.__name__
            is_ours = home.startswith(("tensorflow", "keras", "tensorboard"))
            is_package = hasattr(module, "__path__")
            offered = not is_inside or is_own or (is_package and not is_module)
            offered = offered or (path.startswith("keras.") and (is_ours or name == "tf"))
            if name.startswith("_"):
                offered = is_own and path.startswith("keras.") and ".src." not in path
            self.names[child] = offered or self.names.get(child, False)
            if not is_module:
                self.describe(child, value)
            elif is_ours and not name.startswith("_") and all(value is not m for m in above):
                if path.startswith("keras."):
                    is_api = home.endswith(child[len("keras") :])
                else:
                    is_api = not is_inside or (is_package and child.count(".") < 4 and ".python" not in path)
                if (is_own or is_api) and may_enter(child) and not home.endswith("tensorflow"):
                    self.try_import(child)
                    self.walk(child, value, above + [value])

    def try_import(self, path):
        # type: (str) -> None
        try:
            importlib.import_module(path)
            self.modules.add(path)
        except Exception:
            pass

    def read_files(self, path, folder):
        # type: (str, str) -> None
        """The modules that are there but not loaded. Importing them all would take minutes."""
        for entry in sorted(os.listdir(folder)):
            name, place = entry.partition(".")[0], os.path.join(folder, entry)
            child = path + "." + name
            is_folder = os.path.isdir(place)
            if LEFT_OUT.search(name) or not name.isidentifier() or not (is_folder or entry.endswith((".py", ".so"))):
                continue
            self.names[child] = True
            self.modules.add(child)
            if not may_enter(child):
                continue
            source = os.path.join(place, "__init__.py") if is_folder else place
            if child in sys.modules or (child.startswith("keras.") and child.count(".") < 3):
                self.try_import(child)
            if child in sys.modules:
                self.walk(child, sys.modules[child], [sys.modules[child]])
            elif source.endswith(".py") and os.path.isfile(source):
                self.read_source(child, source)
            if is_folder:
                self.read_files(child, place)

    def read_source(self, path, source):
        # type: (str, str) -> None
        with open(source, errors="replace") as file:
            text = file.read()
        if "import *" in text:
            self.try_import(path)
            if path in sys.modules:
                self.walk(path, sys.modules[path], [sys.modules[path]])
                return
        for name in IMPORTED.findall(text):
            self.names.setdefault(path + "." + name, False)
        for function, variable in DEFINITION.findall(text):
            name = function or variable
            self.names[path + "." + name] = not name.startswith("_")

    def describe(self, path, value):
        # type: (str, Any) -> None
        if path.startswith("tensorflow.python.") or not (inspect.isclass(value) or inspect.isfunction(value)):
            return
        if value not in self.described:
            self.described[value] = keywords_of(value)
        if self.described[value]:
            self.calls[path] = self.described[value]
        if re.fullmatch(r"(tensorflow\.)?keras\.(models\.)?Sequential", path):
            for name, method in members(value):
                if inspect.isfunction(method) and not name.startswith("_"):
                    self.names[path + "." + name] = True
                    self.calls[path + "." + name] = keywords_of(method)


def may_enter(path):
    # type: (str) -> bool
    return path.count(".") < DEEPEST and not NOT_ENTERED.search(path)


def members(holder):
    # type: (Any) -> Iterator[tuple[str, Any]]
    lazy = getattr(holder, "_tfmw_public_apis", None) or ()
    try:
        names = set(dir(holder)) | set(lazy)
    except Exception:
        return
    for name in sorted(names):
        try:
            if name.isidentifier() and (not LEFT_OUT.search(name) or name == "test"):
                value = getattr(holder, name)
                if isinstance(value, types.ModuleType) and "Lazy" in type(value).__name__:
                    dir(value)
                yield name, value
        except Exception:
            pass


def keywords_of(value):
    # type: (Any) -> dict[str, Any]
    try:
        parameters = list(inspect.signature(value.__init__ if inspect.isclass(value) else value).parameters.values())
    except (TypeError, ValueError):
        return {}
    named = [p for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY) and p.name != "self"]
    takes = [p.name for p in named]
    refuses = []  # type: list[str]
    # A decorator renames old keywords, and hides that behind the new signature.
    is_open = any(p.kind == p.VAR_KEYWORD for p in parameters) or renames_keywords(value)
    bases = [base.__name__ for base in getattr(value, "__mro__", ())]
    is_simple = re.search(r"keras.*\.(layers|optimizers?\w*)\b", str(getattr(value, "__module__", "")))
    if is_open and is_simple and {"Layer", "Optimizer", "OptimizerV2", "BaseOptimizer", "_BaseOptimizer"} & set(bases):
        needed = [2] * sum(p.default is p.empty for p in named)
        if constructs(value, needed, {}):
            for keyword, example in HIDDEN_KEYWORDS.items():
                if keyword not in takes:
                    works = any(constructs(value, given, {keyword: example}) for given in (needed, []))
                    (takes if works else refuses).append(keyword)
    return {"takes": takes, "refuses": refuses, "open": is_open}


def renames_keywords(value):
    # type: (Any) -> bool
    function = value.__init__ if inspect.isclass(value) else value
    while function is not None:
        code = getattr(function, "__code__", None)
        if code is not None and (code.co_filename.endswith("interfaces.py") or "legacy" in code.co_name):
            return True
        function = getattr(function, "__wrapped__", None)
    return False


def constructs(kind, arguments, keywords):
    # type: (Any, list[int], dict[str, Any]) -> bool
    try:
        made = kind(*arguments, **keywords)
        # Keras 2.11 to 2.15 take lr=, and train with another rate.
        return "lr" not in keywords or "lr" in vars(made) or made.get_config().get("learning_rate", 0.25) == 0.25
    except Exception:
        return False


def history_has_acc(keras):
    # type: (Any) -> bool
    """Whether the metric that is asked for as 'accuracy' is reported as 'acc'."""
    numpy = importlib.import_module("numpy")
    model = keras.models.Sequential([keras.layers.Dense(1, input_shape=(1,))])
    model.compile(optimizer="sgd", loss="binary_crossentropy", metrics=["accuracy"])
    return "acc" in model.fit(numpy.ones((2, 1)), numpy.ones((2, 1)), verbose=0).history


def main():
    # type: () -> None
    warnings.simplefilter("ignore")
    name, output = sys.argv[1:]
    package = importlib.import_module(name)
    survey = Survey()
    survey.names[name] = True
    survey.modules.add(name)
    keras = package if name == "keras" else getattr(package, "keras", None)
    if keras is not None:
        path = "keras" if name == "keras" else "tensorflow.keras"
        survey.names[path + ".history_with_" + ("acc" if history_has_acc(keras) else "accuracy")] = True
    survey.walk(name, package, [package])
    # In 1.15 to 2.1 the files are in tensorflow_core.
    folder = os.path.dirname(str(package.__file__))
    survey.read_files(name, folder + "_core" if os.path.isdir(folder + "_core") else folder)
    with open(output, "w") as file:
        json.dump({"names": survey.names, "modules": sorted(survey.modules), "calls": survey.calls}, file)


if __name__ == "__main__":
    main()
