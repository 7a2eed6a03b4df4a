#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include "freshet/api/broadcast/broadcast_states.hpp"
#include "freshet/api/functions/functions.hpp"

// The functions of a stream that is connected with a broadcast one, and their contexts. Key is the
// first stream's key, or void.
namespace freshet {

namespace detail {

[[noreturn]] void throw_nested_key_visit();

/// A context that lends broadcast states as `Handle`.
template <class Base, template <class, class> class Handle>
class WithBroadcastStates : public Base {
 public:
  WithBroadcastStates() = default;
  WithBroadcastStates(const ProcessContext& context, const BroadcastStates& states)
      : Base(context), states_(&states) {}

  /// Throws Error unless broadcast() was given a descriptor of that name and those types.
  template <class K, class V>
  [[nodiscard]] Handle<K, V> get_broadcast_state(const MapStateDescriptor<K, V>& descriptor) const {
    return Handle<K, V>(states_->find(descriptor));
  }

  [[nodiscard]] Timestamp current_processing_time() const { return this->platform().wall_time(); }

 private:
  const BroadcastStates* states_ = nullptr;
};

template <class Key>
using ReadOnlyBase =
    WithBroadcastStates<std::conditional_t<std::is_void_v<Key>, ProcessContext, KeyedContext<Key>>,
                        ReadOnlyBroadcastState>;

}  // namespace detail

/// The context of a record or timer of the first stream, which can only read broadcast state.
template <class Key = void>
class ReadOnlyBroadcastContext : public detail::ReadOnlyBase<Key> {
 public:
  using detail::ReadOnlyBase<Key>::ReadOnlyBase;
};

/// The context of a broadcast record, which can change broadcast state. It has no key, so keyed
/// state and timers throw Error, except inside the two methods below.
template <class Key = void>
class BroadcastContext : public detail::WithBroadcastStates<ProcessContext, BroadcastState> {
 public:
  using WithBroadcastStates::WithBroadcastStates;

  /// Calls `function(const Key&)` for each key of this subtask that has any state or timer, in no
  /// particular order, with that key in hand. It reads all of them, those on disk too.
  template <class Function>
  void for_each_key(Function function) {
    static_assert(!std::is_void_v<Key>, "Keyed state needs a keyed stream: call key_by() first.");
    static_assert(std::invocable<Function&, const Key&>,
                  "for_each_key() takes a function (const Key&).");
    if (std::exchange(visiting_, true)) detail::throw_nested_key_visit();
    const detail::Finally done([&] { visiting_ = false; });
    engine::KeyedBackend& backend = keyed_state();
    backend.for_each_key([&] {
      const Key key = detail::decode_key<Key>(backend.current_key());
      function(key);
    });
  }

  /// As for_each_key(), but calls `function(const Key&, State&)`, and only for the keys that have
  /// something in that state.
  template <class State, class Function>
  void apply_to_keyed_state(State state, Function function) {
    for_each_key([&](const auto& key) {
      static_assert(std::invocable<Function&, decltype(key), State&>,
                    "apply_to_keyed_state() takes a state handle and a function (const Key&, "
                    "State&).");
      if constexpr (requires { state.has_value(); }) {
        if (state.has_value()) function(key, state);
      } else {
        if (!state.is_empty()) function(key, state);
      }
    });
  }

 private:
  bool visiting_ = false;
};

template <class In, class Broadcast, class Out>
class BroadcastProcessFunction : public RichFunction {
 public:
  using Output = Out;
  using ReadOnlyContext = ReadOnlyBroadcastContext<>;
  using Context = BroadcastContext<>;

  virtual void process_element(In value, ReadOnlyContext& context, Collector<Out>& out) = 0;
  /// Comes in every subtask, for every broadcast record.
  virtual void process_broadcast_element(Broadcast value, Context& context,
                                         Collector<Out>& out) = 0;
};

template <class Key, class In, class Broadcast, class Out>
class KeyedBroadcastProcessFunction : public RichFunction {
 public:
  using Output = Out;
  using ReadOnlyContext = ReadOnlyBroadcastContext<Key>;
  using OnTimerContext = ReadOnlyContext;
  using Context = BroadcastContext<Key>;

  virtual void process_element(In value, ReadOnlyContext& context, Collector<Out>& out) = 0;
  /// Comes in every subtask, for every broadcast record.
  virtual void process_broadcast_element(Broadcast value, Context& context,
                                         Collector<Out>& out) = 0;
  /// Comes in order of time, with the timer's key in hand.
  virtual void on_timer(Timestamp /*time*/, OnTimerContext& /*context*/, Collector<Out>& /*out*/) {}
};

}  // namespace freshet
