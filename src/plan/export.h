#pragma once

#include "plan/plan.h"

namespace tensorup {

enum class ExportFormat { requirements, environment, sh, powershell };

/// By the name's ending: .txt, .yml or .yaml, .sh, .ps1.
std::optional<ExportFormat> export_format(std::string_view file_name);

/// pylock.toml or pylock.NAME.toml, in any folder.
bool is_pylock_name(std::string_view file_name);

struct Exported {
    std::string content;
    /// What of the plan this format cannot hold.
    Findings findings;
};

/// The plan as a file that works without tensorup. Fails when the format cannot hold the heart of it.
Result<Exported> export_plan(const Plan& plan, const IndexSettings& index, ExportFormat format, const Catalog& catalog);

}  // namespace tensorup
