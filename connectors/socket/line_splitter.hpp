#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace freshet::detail {

/// Cuts bytes that arrive in pieces into lines. With the delimiter "\n", a line also loses a "\r"
/// at its end. The first loses a UTF-8 byte order mark.
class LineSplitter {
 public:
  /// `origin` names the input in errors.
  LineSplitter(std::string delimiter, std::size_t max_line_bytes, std::string origin);

  void append(std::string_view bytes);
  /// No more will come, so what follows the last delimiter is a line, unless it is empty.
  void end() { ended_ = true; }

  /// The next whole line, which lasts until append(). Throws Error for one that is too long.
  std::optional<std::string_view> next();

  /// The size of what has arrived and is in no line yet.
  [[nodiscard]] std::size_t pending_bytes() const { return buffer_.size() - start_; }

 private:
  std::string_view take(std::size_t end, std::size_t next_start);
  [[noreturn]] void throw_too_long() const;

  std::string delimiter_;
  std::size_t max_line_bytes_;
  std::string origin_;
  std::string buffer_;
  std::size_t start_ = 0;
  /// No delimiter begins between start_ and here.
  std::size_t searched_ = 0;
  std::uint64_t lines_ = 0;
  bool ended_ = false;
};

}  // namespace freshet::detail
