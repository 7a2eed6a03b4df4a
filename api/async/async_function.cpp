#include "freshet/api/async/async_function.hpp"

namespace freshet::detail {

std::exception_ptr non_null(std::exception_ptr error) {
  if (error) return error;
  return std::make_exception_ptr(
      Error("complete_exceptionally() was given no exception", ErrorKind::user_code));
}

std::exception_ptr timeout_error() {
  return std::make_exception_ptr(TransientError(
      "a request timed out; allow it more time, or override timeout() to give a fallback"));
}

}  // namespace freshet::detail
