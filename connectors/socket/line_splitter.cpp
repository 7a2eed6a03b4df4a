#include "freshet/socket/line_splitter.hpp"

#include <algorithm>
#include <format>
#include <utility>

#include "freshet/api/services.hpp"

namespace freshet::detail {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

}  // namespace

LineSplitter::LineSplitter(std::string delimiter, std::size_t max_line_bytes, std::string origin)
    : delimiter_(std::move(delimiter)),
      max_line_bytes_(max_line_bytes),
      origin_(std::move(origin)) {}

void LineSplitter::append(std::string_view bytes) {
  buffer_.erase(0, start_);
  searched_ -= std::exchange(start_, 0);
  buffer_ += bytes;
}

std::optional<std::string_view> LineSplitter::next() {
  if (const std::size_t end = buffer_.find(delimiter_, searched_); end != std::string::npos) {
    return take(end, end + delimiter_.size());
  }
  if (ended_ && pending_bytes() > 0) return take(buffer_.size(), buffer_.size());

  searched_ = buffer_.size() - std::min(pending_bytes(), delimiter_.size() - 1);
  constexpr std::size_t may_be_dropped = byte_order_mark.size() + 1;
  if (const std::size_t size = searched_ - start_;
      size > may_be_dropped && size - may_be_dropped > max_line_bytes_) {
    throw_too_long();
  }
  return std::nullopt;
}

std::string_view LineSplitter::take(std::size_t end, std::size_t next_start) {
  std::string_view line = std::string_view(buffer_).substr(start_, end - start_);
  if (lines_ == 0 && line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
  if (line.ends_with('\r') && delimiter_ == "\n") line.remove_suffix(1);
  if (line.size() > max_line_bytes_) throw_too_long();
  start_ = searched_ = next_start;
  ++lines_;
  return line;
}

void LineSplitter::throw_too_long() const {
  throw Error(std::format(
      "line {} from {} is longer than {} bytes; check the delimiter, or raise max_line_bytes",
      lines_ + 1, origin_, max_line_bytes_));
}

}  // namespace freshet::detail
