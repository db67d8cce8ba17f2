#include "project/code.h"

#include "project/hints.h"
#include "support/property.h"
#include "support/support.h"

namespace tensorup {
namespace {

/// With ~ before what is needed sometimes, and ? before what is optional.
Strings names_in(const Code& code) {
    NameSet names;
    for (const auto& use : code.uses) {
        names.insert(std::array{"", "~", "?"}.at(static_cast<size_t>(use.need)) + use.name);
    }
    return {names.begin(), names.end()};
}

bool uses_name(std::string_view source, const std::string& name) {
    return has(names_in(read_python(source)), name);
}

TEST(PythonCode, FollowsAliases) {
    EXPECT_TRUE(
        uses_name("import tensorflow as tf\nslim = tf.contrib.slim\nslim.conv2d(x)", "tensorflow.contrib.slim.conv2d"));
    EXPECT_TRUE(uses_name("from keras import (layers as L,\n  models)\nL.Dense(1)", "keras.layers.Dense"));
    EXPECT_TRUE(uses_name("import os, tensorflow.compat.v1 as v; v.Session()", "tensorflow.compat.v1.Session"));
    EXPECT_TRUE(uses_name("from keras.optimizers import Adam\nAdam(f(a=1), lr=2)", "keras.optimizers.Adam.lr="));
    EXPECT_TRUE(uses_name("from keras.layers import *\nmerge([a])", "keras.layers.merge"));
}

TEST(PythonCode, TakesNoNameFromTextOrFromALocalVariable) {
    const auto code = read_python(
        "import tensorflow as tf\n# tf.a\n\"\"\"\nimport b\ntf.c\"\"\"\nx = 'tf.d \\' tf.e'\n"
        "def f(tf):\n    tf.g()\nself.tf.h()\n");
    EXPECT_EQ(names_in(code), Strings{"tensorflow"});
}

TEST(PythonCode, TellsWhatIsOptional) {
    const auto code = read_python(
        "import a\ntry:\n    import b\nexcept ImportError:\n    b = None\ndef f():\n    import c\n"
        "if sys.platform == 'win32': import d\n"
        "try: import e\nexcept ImportError: raise SystemExit\n"
        "def g():\n  try: import f\n  except ImportError: raise SystemExit\n");
    EXPECT_EQ(names_in(code), (Strings{"?b", "?d", "?f", "a", "e", "~c"}));
}

TEST(PythonCode, SeesThePythonThatItIsWrittenFor) {
    const std::map<std::string, std::string> bounds = {{"print 'a'", "<3"},
                                                       {"for i in xrange(3): pass", "<3"},
                                                       {"x = f'{a}'", ">=3"},
                                                       {"if (n := 1): pass", ">=3.8"},
                                                       {"def f(a: int | None): pass", ">=3.10"},
                                                       {"print('a')\ncase = 1", ""},
                                                       {"from six.moves import xrange\nxrange(3)", ""}};
    for (const auto& [source, bound] : bounds) {
        const auto found = read_python(source).pythons;
        EXPECT_EQ(found.empty() ? "" : found[0].text, bound) << source;
    }
}

TEST(PythonCode, GoesOnAfterABrokenLine) {
    EXPECT_TRUE(uses_name("x = 'open\nf((1,\nimport cv2\n", "cv2"));
}

TEST(Notebook, CellsShareTheirNames) {
    const auto code =
        read_notebook(R"json({"metadata": {"language_info": {"name": "python", "version": "3.6.6"}}, "cells": [
        {"cell_type": "markdown", "source": ["import prose"]},
        {"cell_type": "code", "source": ["!pip install tqdm==4.0\n", "import tensorflow as tf"]},
        {"cell_type": "code", "source": "tf.Session()"}]})json")
            .value();
    EXPECT_EQ(names_in(code), (Strings{"tensorflow", "tensorflow.Session"}));
    EXPECT_EQ(code.uses.back().line, 3);
    EXPECT_EQ(code.versions.at(0).text, "python 3.6.6");
    EXPECT_EQ(pip_installs_in(code.shell_lines.at(0).text, {}).at(0).text(), "tqdm==4.0");
    EXPECT_FALSE(read_notebook("<html>"));
}

TEST(Hints, ALowerBoundInAReadmeSaysNothing) {
    const auto hints = hints_in_readme("Python 3.4+\n- **TensorFlow** v1.3.0 and Keras 2.0.8 or later", "README.md");
    ASSERT_EQ(hints.size(), 1);
    EXPECT_EQ(hints[0].package, "tensorflow");
    EXPECT_EQ(hints[0].origin.line, 2);
    EXPECT_TRUE(hints[0].versions.contains(Version("1.3.0")));
}

TEST(Hints, ADockerfileGivesItsImageAndItsPackages) {
    const auto image = read_dockerfile(
        "ARG TF=1.12.0\nFROM tensorflow/tensorflow:${TF}-py3\nRUN apt-get install curl && \\\n pip3 install -r r.txt "
        "fire\n"
        "RUN pip install -i https://example.org/simple private\n",
        "Dockerfile");
    EXPECT_TRUE(image.hints.at(0).versions.contains(Version("1.12.0")));
    ASSERT_EQ(image.requirements.size(), 1);
    EXPECT_EQ(image.requirements[0].name, "fire");
}

std::string random_python() {
    const Strings pieces = {"import ", "from ", " as ",   "tensorflow", "tf", ".",  "a",    "(",    ")",      "[",
                            "]",       ",",     "=",      ":",          "*",  "\n", "\n  ", "try",  "except", "def ",
                            "if ",     "'",     "\"\"\"", "#",          "\\", "!",  ";",    "\xff", "f'"};
    return join(*rc::gen::container<Strings>(rc::gen::elementOf(pieces)), "");
}

RC_GTEST_PROP(PythonCode, LineEndingsAndCommentsChangeNothing, ()) {
    const auto source = random_python();
    const auto names = names_in(read_python(source));
    RC_ASSERT(names_in(read_python(replace_all(source, "\n", "\r\n"))) == names);
    RC_ASSERT(names_in(read_python("# import b\n\n" + source)) == names);
}

RC_GTEST_PROP(PythonCode, NothingLaterTakesAnImportAway, ()) {
    RC_ASSERT(uses_name("import first\npass\n" + random_python(), "first"));
}

}  // namespace
}  // namespace tensorup
