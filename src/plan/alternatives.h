#pragma once

#include "plan/search.h"

namespace tensorup {

/// For a request that nothing meets, or only a source build: each single change to it that gives something better.
/// Every one has been planned, so none leads to another refusal.
std::vector<Text> smallest_changes(const Request& request, const PlanContext& context, const Search& result);

/// What the user could have instead, by changing the machine or the route.
std::vector<Text> other_ways(const Request& request, const PlanContext& context, const Search& result);

}  // namespace tensorup
