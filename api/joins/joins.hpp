#pragma once

// Joins of two streams by key and time.

#include "freshet/api/joins/interval_join.hpp"   // IWYU pragma: export
#include "freshet/api/joins/joined_streams.hpp"  // IWYU pragma: export
