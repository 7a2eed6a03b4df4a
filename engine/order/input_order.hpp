#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace freshet {

class ByteReader;
class ByteWriter;

namespace engine {

/// What it takes to keep rows in a checkpoint without knowing their type.
struct RowType {
  /// Rewrites the next of several encoded rows.
  using Convert = std::function<void(ByteReader&, ByteWriter&)>;

  std::string descriptor;
  /// Converts from the type that has another descriptor, or throws Error.
  Convert (*convert_from)(std::string_view descriptor) = nullptr;
};

/// When the rows of one input reach their operator.
struct InputOrder {
  enum class Kind : std::uint8_t {
    /// Merged with the other inputs, as the watermark reaches them.
    event_time,
    /// As they arrive.
    loads_first,
    /// Once the other input has loaded.
    waits,
  };

  Kind kind = Kind::event_time;
  /// Unset for an input that loads first.
  RowType row_type;
  /// The side output that takes late rows.
  std::optional<std::string> late_output;
};

}  // namespace engine
}  // namespace freshet
