#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <utility>
#include <variant>

#include "freshet/api/joins/window_join.hpp"

// The steps from join() and co_group() to their windows: where(), equal_to() and window().
namespace freshet {

namespace detail {

/// Two streams that are to become `Windows`, which is WindowedJoin or WindowedCoGroup.
template <template <class...> class Windows, class Left, class Right>
class TwoStreams {
  using Tagged = TaggedUnion<Left, Right>;

 public:
  template <class LeftSelector, class RightSelector>
  class EqualTo;
  template <class LeftSelector>
  class Where;

  TwoStreams(DataStream<Left> left, DataStream<Right> right)
      : left_(std::move(left)), right_(std::move(right)) {}

  /// Takes the first stream's key, as key_by() does.
  template <class Selector>
  [[nodiscard]] Where<Selector> where(Selector selector) const {
    return {*this, std::move(selector)};
  }

 private:
  /// Records are wrapped in the subtasks that made them, which keeps their order.
  template <std::size_t Side, class T>
  static DataStream<Tagged> tagged(const DataStream<T>& stream) {
    const auto wrap = [](T record) { return Tagged(std::in_place_index<Side>, std::move(record)); };
    DataStream<Tagged> wrapped = stream.map(wrap).name(Side == 0 ? "TagLeft" : "TagRight");
    stream.node().graph->operators.back().parallelism_like = stream.node().edges.front().from;
    return wrapped;
  }

  DataStream<Left> left_;
  DataStream<Right> right_;
};

template <template <class...> class Windows, class Left, class Right>
template <class LeftSelector>
class TwoStreams<Windows, Left, Right>::Where {
 public:
  Where(TwoStreams streams, LeftSelector left_key)
      : streams_(std::move(streams)), left_key_(std::move(left_key)) {}

  /// Takes the second stream's key.
  template <class Selector>
  [[nodiscard]] EqualTo<LeftSelector, Selector> equal_to(Selector selector) const {
    static_assert(std::same_as<KeyOf<LeftSelector, Left>, KeyOf<Selector, Right>>,
                  "where() and equal_to() must give keys of the same type.");
    return {streams_, left_key_, std::move(selector)};
  }

 private:
  TwoStreams streams_;
  LeftSelector left_key_;
};

template <template <class...> class Windows, class Left, class Right>
template <class LeftSelector, class RightSelector>
class TwoStreams<Windows, Left, Right>::EqualTo {
  using Key = KeyOf<LeftSelector, Left>;

 public:
  EqualTo(TwoStreams streams, LeftSelector left_key, RightSelector right_key)
      : streams_(std::move(streams)),
        left_key_(std::move(left_key)),
        right_key_(std::move(right_key)) {}

  /// Takes an assigner, as KeyedStream::window() does.
  template <class Assigner>
  [[nodiscard]] auto window(Assigner assigner) const {
    const auto key_of = [left_key = left_key_, right_key = right_key_](const Tagged& record) {
      return record.index() == 0 ? Key(std::invoke(left_key, std::get<0>(record)))
                                 : Key(std::invoke(right_key, std::get<1>(record)));
    };
    const DataStream<Tagged> left = tagged<0>(streams_.left_);
    const DataStream<Tagged> both = left.union_with(tagged<1>(streams_.right_));
    return Windows<Left, Right, Key, Assigner>(both.key_by(key_of).window(std::move(assigner)));
  }

 private:
  TwoStreams streams_;
  LeftSelector left_key_;
  RightSelector right_key_;
};

}  // namespace detail

/// What DataStream::join() returns.
template <class Left, class Right>
class JoinedStreams : public detail::TwoStreams<WindowedJoin, Left, Right> {
 public:
  using JoinedStreams::TwoStreams::TwoStreams;
};

/// What DataStream::co_group() returns.
template <class Left, class Right>
class CoGroupedStreams : public detail::TwoStreams<WindowedCoGroup, Left, Right> {
 public:
  using CoGroupedStreams::TwoStreams::TwoStreams;
};

}  // namespace freshet
