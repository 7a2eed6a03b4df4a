#pragma once

// Broadcast streams and broadcast state.

#include "freshet/api/broadcast/broadcast_stream.hpp"  // IWYU pragma: export
