#include "cli/undo_dialogue.h"

#include "jobs/transaction/undo.h"

namespace tensorup {

std::string leftover_text(const Installation& proposed, const TextReport& text) {
    if (!proposed.leftover) {
        return "";
    }
    const auto& plan = proposed.leftover->plan;
    return text.line(
               say("undo.leftover",
                   {{"env", proposed.layout.root}, {"remove", plan.remove.size()}, {"restore", plan.restore.size()}})) +
           text.findings(notes_on_kept(plan));
}

Result<> ask_to_undo(const Installation& proposed, const Arguments& arguments, const Console& console) {
    console.show(leftover_text(proposed, console.text));
    return arguments.yes ? Result<>() : console.confirm(say("undo.question"));
}

}  // namespace tensorup
