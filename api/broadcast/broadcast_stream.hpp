#pragma once

#include <concepts>
#include <type_traits>
#include <utility>
#include <vector>

#include "freshet/api/broadcast/broadcast_operator.hpp"
#include "freshet/api/streams/keyed_stream.hpp"
#include "freshet/api/streams/row_type.hpp"

namespace freshet {

/// A stream whose records go to every subtask, and the states that they may change there. All that
/// can be done with it is to give it to another stream's connect().
template <class T>
class BroadcastStream {
 public:
  /// Throws Error if two states have the same name.
  template <class... Descriptors>
  explicit BroadcastStream(const DataStream<T>& stream, const Descriptors&... states)
      : node_(stream.node()) {
    static_assert((detail::is_instance<Descriptors, MapStateDescriptor> && ...),
                  "broadcast() takes a MapStateDescriptor<K, V> for each broadcast state.");
    node_.broadcasts_state = true;
    (declarations_.emplace_back(states), ...);
    detail::check_distinct(declarations_);
  }

  [[nodiscard]] const detail::StreamNode& node() const { return node_; }
  [[nodiscard]] const std::vector<detail::BroadcastDeclaration>& declarations() const {
    return declarations_;
  }

 private:
  detail::StreamNode node_;
  std::vector<detail::BroadcastDeclaration> declarations_;
};

/// A stream and a broadcast stream that feed one operator. Key is void unless the first is keyed.
/// The two interleave freely unless a setting says otherwise, and event time is that of the slower.
template <class In, class Rule, class Key>
class BroadcastConnectedStream {
  static constexpr bool keyed = !std::is_void_v<Key>;

 public:
  BroadcastConnectedStream(const DataStream<In>& stream, const BroadcastStream<Rule>& rules)
      : stream_(stream.node()), rules_(rules.node()), declarations_(rules.declarations()) {}

  /// The function gets the records of both streams in the order of their timestamps, as the
  /// watermark reaches them, however they arrive. On a tie the broadcast record comes first.
  [[nodiscard]] BroadcastConnectedStream in_event_time_order() const {
    return with(stream_.ordered(detail::row_type<In>()), rules_.ordered(detail::row_type<Rule>()));
  }

  /// After in_event_time_order(): sends late records to side outputs of the operator. Each subtask
  /// sends its own copy of a broadcast record.
  [[nodiscard]] BroadcastConnectedStream side_output_late_data(
      const OutputTag<In>& first, const OutputTag<Rule>& broadcast) const {
    return with(stream_.with_late_output(first.name()), rules_.with_late_output(broadcast.name()));
  }

  /// The first stream waits until the broadcast one has ended or has had nothing more to read.
  [[nodiscard]] BroadcastConnectedStream load_broadcast_first() const {
    return with(stream_.waiting(detail::row_type<In>()), rules_.loaded_first());
  }

  /// A KeyedBroadcastProcessFunction on a keyed stream, and else a BroadcastProcessFunction.
  template <class F>
  auto process(F function) const {
    if constexpr (requires {
                    requires std::derived_from<
                        F,
                        std::conditional_t<
                            keyed, KeyedBroadcastProcessFunction<Key, In, Rule, typename F::Output>,
                            BroadcastProcessFunction<In, Rule, typename F::Output>>>;
                  }) {
      return add<typename F::Output>(std::move(function));
    } else {
      static_assert(
          false,
          "process() with a broadcast stream takes two functions, or a class: a "
          "KeyedBroadcastProcessFunction<Key, In, Rule, Out> if the first stream is keyed, and a "
          "BroadcastProcessFunction<In, Rule, Out> if not.");
    }
  }

  /// `void(In, ReadOnlyBroadcastContext<Key>&, Collector<Out>&)`, then
  /// `void(Rule, BroadcastContext<Key>&, Collector<Out>&)` and, on a keyed stream that sets timers,
  /// the same as the first for a Timestamp.
  template <class Given = void, class F1, class F2, class OnTimer = detail::NoTimers>
  auto process(F1 on_element, F2 on_broadcast, OnTimer on_timer = {}) const {
    using Out = detail::Collected<Given, F1>;
    using Reading = ReadOnlyBroadcastContext<Key>;
    if constexpr (!std::invocable<F1&, In, Reading&, Collector<Out>&> ||
                  !std::invocable<F2&, Rule, BroadcastContext<Key>&, Collector<Out>&>) {
      static_assert(
          false,
          "process() with a broadcast stream takes the functions (In, "
          "ReadOnlyBroadcastContext<Key>&, Collector<Out>&) and (Rule, "
          "BroadcastContext<Key>&, Collector<Out>&), with no Key unless the first is keyed.");
    } else {
      constexpr bool has_timers = !std::same_as<OnTimer, detail::NoTimers>;
      static_assert(keyed || !has_timers, "Timers need a keyed stream: call key_by() first.");
      static_assert(
          !has_timers || std::invocable<OnTimer&, Timestamp, Reading&, Collector<Out>&>,
          "A timer function takes (Timestamp, ReadOnlyBroadcastContext<Key>&, Collector<Out>&).");
      return add<Out>(detail::BroadcastLambdas<F1, F2, OnTimer>{
          std::move(on_element), std::move(on_broadcast), std::move(on_timer)});
    }
  }

 private:
  [[nodiscard]] BroadcastConnectedStream with(detail::StreamNode stream,
                                              detail::StreamNode rules) const {
    BroadcastConnectedStream changed = *this;
    changed.stream_ = std::move(stream);
    changed.rules_ = std::move(rules);
    return changed;
  }

  template <class Out, class F>
  OperatorStream<Out> add(F function) const {
    return detail::add_custom<detail::BroadcastOperator<In, Rule, Key, Out, F>>(
        keyed ? "KeyedBroadcastProcess" : "BroadcastProcess", {&rules_, &stream_},
        std::move(function), declarations_);
  }

  detail::StreamNode stream_;
  detail::StreamNode rules_;
  std::vector<detail::BroadcastDeclaration> declarations_;
};

}  // namespace freshet
