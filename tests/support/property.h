#pragma once

// RapidCheck's adapter needs GoogleTest before it.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
