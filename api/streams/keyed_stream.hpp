#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <utility>

#include "freshet/api/streams/data_stream.hpp"
#include "freshet/api/windows/functions/aggregations.hpp"
#include "freshet/api/windows/functions/folds.hpp"

namespace freshet {

namespace detail {

/// Runs a reduce function, as a lambda or a class, over each key's value so far.
template <class T, class F>
class Reducer final : public RichFunction {
 public:
  Reducer(F function, std::optional<StateTtlConfig> ttl) : fold_(std::move(function)), ttl_(ttl) {}

  void open(RuntimeContext& context) override {
    so_far_ = ttl_ ? context.value_state<T>("reduced", *ttl_) : context.value_state<T>("reduced");
    fold_.open(context);
  }
  void snapshot_state(CheckpointId id) override { fold_.snapshot_state(id); }
  void notify_checkpoint_complete(CheckpointId id) override {
    fold_.notify_checkpoint_complete(id);
  }
  void close() override { fold_.close(); }

  void add(T&& value, Collector<T>& out) {
    so_far_.upsert([&](T& so_far, bool fresh) {
      if (fresh) {
        so_far = std::move(value);
      } else {
        fold_.add(so_far, std::move(value));
      }
      out.collect(std::as_const(so_far));
    });
  }

 private:
  ReduceFold<T, F> fold_;
  std::optional<StateTtlConfig> ttl_;
  ValueState<T> so_far_;
};

template <class OnTimer, class Key, class Out>
consteval void check_on_timer() {
  static_assert(std::same_as<OnTimer, NoTimers> ||
                    std::invocable<OnTimer&, Timestamp, KeyedContext<Key>&, Collector<Out>&>,
                "A timer function takes (Timestamp, KeyedContext<Key>&, Collector<Out>&).");
}

}  // namespace detail

template <class Left, class Right, class Key>
class IntervalJoin;
template <class T, class Key, class Assigner>
class WindowedStream;

/// A stream whose records are divided by key. Its functions have state and timers for each key.
template <class T, class Key>
class KeyedStream : public DataStream<T>, public detail::Aggregations<T> {
 public:
  using DataStream<T>::DataStream;
  using DataStream<T>::connect;

  /// A KeyedProcessFunction, or `void(T, KeyedContext<Key>&, Collector<Out>&)` and, if that sets
  /// timers, `void(Timestamp, KeyedContext<Key>&, Collector<Out>&)`.
  template <class Given = void, class F, class OnTimer = detail::NoTimers>
  auto process(F function, OnTimer on_timer = {}) const {
    using Out = detail::Collected<Given, F>;
    if constexpr (std::derived_from<F, KeyedProcessFunction<Key, T, Out>>) {
      static_assert(std::same_as<OnTimer, detail::NoTimers>,
                    "A KeyedProcessFunction takes its timers in its own on_timer().");
      return add<Out>(std::move(function), [](auto& f, T&& value, auto& context, auto& out) {
        f.process_element(std::move(value), context, out);
      });
    } else {
      static_assert(std::invocable<F&, T, KeyedContext<Key>&, Collector<Out>&>,
                    "process() on a keyed stream takes a function (T, KeyedContext<Key>&, "
                    "Collector<Out>&) or a KeyedProcessFunction<Key, T, Out>.");
      detail::check_on_timer<OnTimer, Key, Out>();
      return add<Out>(detail::Lambdas{std::move(function), Nothing(), std::move(on_timer)},
                      [](auto& f, T&& value, auto& context, auto& out) {
                        f.first(std::move(value), context, out);
                      });
    }
  }

  /// `T(T so_far, T value)`, or a ReduceFunction. Emits the key's new value for every record.
  /// With a time to live, a key that has been quiet for so long starts again.
  template <class F>
  OperatorStream<T> reduce(F function, std::optional<StateTtlConfig> ttl = {}) const {
    auto reduced = detail::add_function<T>(
        "Reduce", {&this->node()}, detail::Reducer<T, F>(std::move(function), ttl),
        detail::step<T>(
            [](auto& f, T&& value, auto&, auto& out) { f.add(std::move(value), out); }));
    this->node().graph->operators.back().state_is_bounded =
        ttl && ttl->update_type() != StateTtlConfig::UpdateType::disabled;
    return reduced;
  }

  /// Groups each key's records into the windows that `assigner` gives them.
  template <class Assigner>
  [[nodiscard]] auto window(Assigner assigner) const {
    return WindowedStream<T, Key, Assigner>(*this, std::move(assigner));
  }

  /// A window for every `size` records of a key.
  [[nodiscard]] auto count_window(std::int64_t size) const {
    return WindowedStream<T, Key, GlobalWindows>::of_count(*this, size);
  }

  /// After every `slide` records of a key, a window of its last `size`.
  [[nodiscard]] auto count_window(std::int64_t size, std::int64_t slide) const {
    return WindowedStream<T, Key, GlobalWindows>::of_count(*this, size, slide);
  }

  /// Pairs two keyed streams, so that one function sees both with shared state for each key.
  template <class Other, class OtherKey>
  [[nodiscard]] ConnectedStreams<T, Other, Key> connect(
      const KeyedStream<Other, OtherKey>& other) const {
    static_assert(std::same_as<Key, OtherKey>, "Connected streams need keys of the same type.");
    return {*this, other};
  }

  template <class Rule>
  [[nodiscard]] auto connect(const BroadcastStream<Rule>& rules) const {
    return BroadcastConnectedStream<T, Rule, Key>(*this, rules);
  }

  /// Pairs the records of one key whose timestamps lie within bounds of each other.
  template <class Other, class OtherKey>
  [[nodiscard]] auto interval_join(const KeyedStream<Other, OtherKey>& other) const {
    static_assert(std::same_as<Key, OtherKey>, "Joined streams need keys of the same type.");
    return IntervalJoin<T, Other, Key>(*this, other);
  }

  template <class Other>
  void interval_join(const DataStream<Other>& /*other*/) const {
    static_assert(false, "interval_join() takes a keyed stream: call key_by() on both.");
  }

  /// As DataStream::in_event_time_order().
  [[nodiscard]] KeyedStream in_event_time_order() const {
    return KeyedStream(this->node().ordered(detail::row_type<T>()));
  }

  /// As DataStream::side_output_late_data().
  [[nodiscard]] KeyedStream side_output_late_data(const OutputTag<T>& tag) const {
    return KeyedStream(this->node().with_late_output(tag.name()));
  }

 private:
  template <class Out, class F, class Call>
  OperatorStream<Out> add(F function, Call call) const {
    return detail::add_function<Out, KeyedContext<Key>>("KeyedProcess", {&this->node()},
                                                        std::move(function), detail::step<T>(call));
  }
};

}  // namespace freshet
