#pragma once

#include <concepts>
#include <utility>

#include "freshet/api/joins/interval_join_operator.hpp"
#include "freshet/api/streams/keyed_stream.hpp"

namespace freshet {

/// An interval join that has its bounds. Each setting returns a changed copy.
template <class Left, class Right>
class IntervalJoined {
 public:
  IntervalJoined(detail::StreamNode left, detail::StreamNode right, detail::Interval interval)
      : left_(std::move(left)), right_(std::move(right)), settings_{.interval = interval} {}

  [[nodiscard]] IntervalJoined lower_bound_exclusive(this IntervalJoined self) {
    self.lower_exclusive_ = true;
    return self;
  }

  [[nodiscard]] IntervalJoined upper_bound_exclusive(this IntervalJoined self) {
    self.upper_exclusive_ = true;
    return self;
  }

  /// Sends the left records that are behind the watermark there, instead of dropping them.
  [[nodiscard]] IntervalJoined side_output_left_late_data(this IntervalJoined self,
                                                          OutputTag<Left> tag) {
    self.settings_.left_late = std::move(tag);
    return self;
  }

  [[nodiscard]] IntervalJoined side_output_right_late_data(this IntervalJoined self,
                                                           OutputTag<Right> tag) {
    self.settings_.right_late = std::move(tag);
    return self;
  }

  /// `void(const Left&, const Right&, JoinContext&, Collector<Out>&)`, or a ProcessJoinFunction.
  template <class Given = void, class F>
  auto process(F function) const {
    using Out = detail::Collected<Given, F>;
    if constexpr (std::invocable<F&, const Left&, const Right&, JoinContext&, Collector<Out>&> ||
                  std::derived_from<F, ProcessJoinFunction<Left, Right, Out>>) {
      return add<Out>(std::move(function));
    } else {
      static_assert(false,
                    "process() on an interval join takes a function (const Left&, const Right&, "
                    "JoinContext&, Collector<Out>&) or a ProcessJoinFunction<Left, Right, Out>.");
    }
  }

 private:
  template <class Out, class F>
  OperatorStream<Out> add(F function) const {
    auto settings = settings_;
    if (lower_exclusive_) settings.interval = settings.interval.without_lower_bound();
    if (upper_exclusive_) settings.interval = settings.interval.without_upper_bound();
    auto joined = detail::add_custom<detail::IntervalJoinOperator<Left, Right, Out, F>>(
        "IntervalJoin", {&left_, &right_}, std::move(function), std::move(settings));
    left_.graph->operators.back().state_is_bounded = true;
    return joined;
  }

  detail::StreamNode left_;
  detail::StreamNode right_;
  detail::IntervalJoinSettings<Left, Right> settings_;
  bool lower_exclusive_ = false;
  bool upper_exclusive_ = false;
};

/// Two keyed streams whose records are to be paired by key and by closeness in event time.
template <class Left, class Right, class Key>
class IntervalJoin {
 public:
  IntervalJoin(KeyedStream<Left, Key> left, KeyedStream<Right, Key> right)
      : left_(std::move(left)), right_(std::move(right)) {}

  /// Changes nothing: as in Flink, an interval join is always in event time.
  [[nodiscard]] IntervalJoin in_event_time() const { return *this; }

  /// Pairs records for which `left + lower <= right <= left + upper`. Either bound may be
  /// negative. Throws Error if `lower` is above `upper`.
  [[nodiscard]] IntervalJoined<Left, Right> between(Duration lower, Duration upper) const {
    return {left_.node(), right_.node(), detail::Interval(lower, upper)};
  }

 private:
  KeyedStream<Left, Key> left_;
  KeyedStream<Right, Key> right_;
};

}  // namespace freshet
