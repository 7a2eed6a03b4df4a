#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "freshet/api/source/source.hpp"

namespace freshet {

struct SocketOptions {
  std::string host;
  std::int64_t port = 0;
  /// Any text that is not empty. With "\n", lines may also end in "\r\n".
  std::string delimiter = "\n";
  /// How often to connect again after a connection has ended or failed; -1 for always.
  std::int64_t max_retries = 0;
  Duration retry_delay = std::chrono::milliseconds(500);
  Duration connect_timeout = std::chrono::seconds(30);
  /// A longer line fails the job.
  std::size_t max_line_bytes = std::size_t{16} << 20;
};

/// A socket has no place to go back to, so its split only counts.
struct SocketSplit {
  std::uint64_t lines = 0;
};

/// Connects to a TCP server, from one subtask, and reads its text as lines. The stream ends when
/// the server closes the connection and no retry is left.
///
/// Delivery is at most once: a server does not send again, so the lines that arrived since the
/// last checkpoint are lost when the job restarts. It is for trying things out.
class SocketTextSource final : public Source<std::string, SocketSplit> {
 public:
  /// Throws Error for a wrong option.
  explicit SocketTextSource(SocketOptions options);

  std::vector<SocketSplit> enumerate_splits(RuntimeContext& context,
                                            std::size_t readers) const override;
  std::unique_ptr<SplitReader<std::string, SocketSplit>> create_reader(
      RuntimeContext& context, SocketSplit split) const override;

 private:
  SocketOptions options_;
};

}  // namespace freshet
