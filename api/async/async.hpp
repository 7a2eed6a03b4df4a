#pragma once

// Async I/O with callbacks. For Asio coroutines, also include "freshet/api/async/coroutine.hpp".

#include "freshet/api/async/async_data_stream.hpp"  // IWYU pragma: export
