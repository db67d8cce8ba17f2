#include "cli/undo_dialogue.h"

#include "env/transaction/undo.h"
#include "messages/undo.h"

namespace tensorup {

std::string leftover_text(const Installation& proposed, const TextReport& text) {
    if (!proposed.leftover) {
        return "";
    }
    const auto& plan = proposed.leftover->plan;
    return text.line(msg::undo::leftover(
               {.env = proposed.layout.root, .remove = plan.remove.size(), .restore = plan.restore.size()})) +
           text.findings(notes_on_kept(plan));
}

Result<> ask_to_undo(const Installation& proposed, const Arguments& arguments, const Console& console) {
    console.show(leftover_text(proposed, console.text));
    if (arguments.yes) {
        return {};
    }
    return console.confirm(msg::undo::question());
}

}  // namespace tensorup
