#pragma once

// Windows: their streams, assigners, functions, triggers and evictors.

#include "freshet/api/windows/assigners/assigners.hpp"         // IWYU pragma: export
#include "freshet/api/windows/functions/window_functions.hpp"  // IWYU pragma: export
#include "freshet/api/windows/triggers/evictors.hpp"           // IWYU pragma: export
#include "freshet/api/windows/triggers/triggers.hpp"           // IWYU pragma: export
#include "freshet/api/windows/windowed_stream.hpp"             // IWYU pragma: export
