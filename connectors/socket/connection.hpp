#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "freshet/api/services.hpp"

namespace freshet::detail {

/// A TCP client that only reads, and never makes its caller wait. It reads only when asked, so a
/// slow job holds the sender back through TCP.
class Connection {
 public:
  enum class State : std::uint8_t { connecting, open, closed, unreachable, broken };

  struct Read {
    State state = State::open;
    /// Lasts until the next read. If it is empty and the state is `connecting` or `open`, the
    /// signal is notified when there is more to tell.
    std::string_view bytes;
    /// For `unreachable` and `broken`.
    std::string cause;
  };

  /// Starts to connect.
  Connection(std::string host, std::uint16_t port, Duration connect_timeout, Signal wake);
  ~Connection();

  Read read();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace freshet::detail
