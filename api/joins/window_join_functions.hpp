#pragma once

#include <variant>

#include "freshet/api/functions/functions.hpp"
#include "freshet/api/windows/functions/iterable.hpp"

// The functions of a window join, as classes. What they give has the window's max_timestamp().
namespace freshet {

/// A record of either stream, as a window join's trigger, evictor and late side output see it.
template <class Left, class Right>
using TaggedUnion = std::variant<Left, Right>;

template <class Left, class Right, class Out>
class JoinFunction : public RichFunction {
 public:
  using Output = Out;
  virtual Out join(const Left& left, const Right& right) = 0;
};

template <class Left, class Right, class Out>
class FlatJoinFunction : public RichFunction {
 public:
  using Output = Out;
  virtual void join(const Left& left, const Right& right, Collector<Out>& out) = 0;
};

template <class Left, class Right, class Out>
class CoGroupFunction : public RichFunction {
 public:
  using Output = Out;
  /// Gets the records of one key and window. Either side may be empty.
  virtual void co_group(const Iterable<Left>& left, const Iterable<Right>& right,
                        Collector<Out>& out) = 0;
};

}  // namespace freshet
