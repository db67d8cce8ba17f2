#include "bazel/find.h"

#include "bazel/evaluation.h"
#include "messages/unresolved.h"

namespace tensorup {

std::string workspace_file(const fs::path& checkout, bool with_modules) {
    for (const char* name : {with_modules ? "WORKSPACE.bzlmod" : "WORKSPACE.bazel", "WORKSPACE.bazel", "WORKSPACE"}) {
        if (is_file(checkout / name)) {
            return name;
        }
    }
    return "";
}

Declarations find_declarations(const WorkspaceInputs& inputs, Contents& contents) {
    Declarations found;
    const auto file = workspace_file(inputs.checkout, inputs.use_modules);
    if (inputs.use_workspace && !file.empty()) {
        bazel::Evaluation evaluation(inputs, contents);
        evaluation.run_workspace(file);
        found = evaluation.finish();
    }
    if (!inputs.use_modules) {
        return found;
    }
    bazel::Evaluation evaluation(inputs, contents);
    evaluation.run_module();
    found.add(evaluation.finish());

    constexpr const char* lock_name = "MODULE.bazel.lock";
    if (const auto lock = read_text(inputs.checkout / lock_name, 64U << 20U)) {
        found.add(read_lock_file(*lock, contents));
    } else {
        const bool there = path_exists(inputs.checkout / lock_name);
        found.add(Unresolved{Unresolved::Kind::failed, lock_name, "",
                             there ? lock.error().summary : msg::unresolved::no_lock()});
    }
    return found;
}

}  // namespace tensorup
