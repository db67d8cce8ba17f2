#pragma once

#include "catalog/messages.h"
#include "report/page.h"

namespace tensorup {

/// One file that loads nothing and runs nothing.
std::string page_html(const Page& page, const Messages& messages, std::string_view version);

}  // namespace tensorup
