#pragma once

#include "base/strings.h"

namespace tensorup {

/// A module or name from elsewhere that a file uses, with its aliases written out.
struct Use {
    enum class Kind {
        /// After `import` or `from`. A relative one starts with its dots.
        module,
        /// After `from MODULE import`, with that module before it.
        imported,
        /// As far as the dots go, so its end may be an attribute of a value.
        attribute,
        /// A keyword ("a.b.lr="), or what a * may have imported. It counts only if the index of names knows all of it.
        guess,
        /// A guess at what a Keras model is asked, such as "models.Sequential.fit.workers=", without its package.
        of_keras,
    };
    enum class Need {
        always,
        /// In a function, or under a condition.
        sometimes,
        /// The code goes on without it, or looks at a version first.
        optional,
    };

    std::string name;
    Kind kind = Kind::module;
    Need need = Need::always;
    /// In a notebook, the number of the cell.
    int line = 0;
    /// Other modules from which a * may have imported it.
    Strings or_else;

    std::string_view top_module() const { return std::string_view(name).substr(0, name.find('.')); }
};

struct NumberedText {
    std::string text;
    int line = 0;
};

/// What one file's code shows of the packages and the Python that it was written for.
struct Code {
    /// Each once, with its greatest need.
    std::vector<Use> uses;
    /// Bounds on Python that follow from its syntax, such as "<3".
    std::vector<NumberedText> pythons;
    /// A notebook's lines that start with ! or %.
    std::vector<NumberedText> shell_lines;
    /// What a notebook says that it ran on, such as "python 3.6.6".
    std::vector<NumberedText> versions;
    /// Where it names TF_USE_LEGACY_KERAS.
    int legacy_keras_line = 0;
};

/// Reads Python 2 or 3, and runs nothing. What it cannot read, it passes over.
Code read_python(std::string_view source);

/// The same for cells that share their names. Each one's `line` stands for all its lines.
Code read_cells(const std::vector<NumberedText>& cells);

/// Nothing if it is not a notebook's JSON. One for another language has no uses.
std::optional<Code> read_notebook(std::string_view json);

}  // namespace tensorup
