#include "runner/shell.h"
#include "support/property.h"
#include "support/support.h"

namespace tensorup {
namespace {

RC_GTEST_PROP(Shell, ARealShGivesBackAnyWord, ()) {
    const auto word =
        *rc::gen::container<std::string>(rc::gen::elementOf(std::string("a '\"\\$`;&|<>*?~#=!(){}[]\n\t%-")));
    const auto script = script_lines({.command = {{MISBEHAVE, "echo", word}}}, Shell::sh) +
                        script_lines({.command = {{MISBEHAVE, "variable", "A"}, {{"A", word}}}}, Shell::sh);
    RC_ASSERT(run_process({{"sh", "-c", script}}).out == "[" + word + "]" + word);
}

}  // namespace
}  // namespace tensorup
