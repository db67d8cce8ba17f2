#pragma once

// RC_ASSERT evaluates both sides of a || or &&, unless the whole has brackets of its own.

// RapidCheck's adapter needs GoogleTest before it.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
