#pragma once

// Handles to keyed state that folds what is added into one value. Both are stored as value state.

#include <concepts>
#include <functional>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include "freshet/api/state/aggregate_function.hpp"  // IWYU pragma: export
#include "freshet/api/state/handles.hpp"

namespace freshet {

class RichFunction;
class RuntimeContext;
template <class T>
class ReduceFunction;

/// For each key, all the values that were added, reduced to one.
template <class T>
class ReducingState {
 public:
  ReducingState() = default;

  template <class F>
  ReducingState(ValueState<T> so_far, F function) : so_far_(so_far) {
    if constexpr (std::derived_from<F, ReduceFunction<T>>) {
      static_assert(
          std::same_as<decltype(&F::open), void (RichFunction::*)(RuntimeContext&)> &&
              std::same_as<decltype(&F::close), void (RichFunction::*)()>,
          "The ReduceFunction of a state cannot have open() or close(): nothing calls them.");
      reduce_ = std::bind_front(&F::reduce, std::move(function));
    } else if constexpr (std::is_invocable_r_v<T, F&, T, T>) {
      reduce_ = std::move(function);
    } else {
      static_assert(false, "reducing_state() takes a function T(T, T) or a ReduceFunction<T>.");
    }
  }

  /// Nothing if nothing was added.
  [[nodiscard]] std::optional<T> get() const { return so_far_.value(); }

  void add(T value) const {
    so_far_.upsert([&](T& so_far, bool fresh) {
      so_far = fresh ? std::move(value) : reduce_(std::move(so_far), std::move(value));
    });
  }

  void clear() const { so_far_.clear(); }

 private:
  ValueState<T> so_far_;
  std::function<T(T, T)> reduce_;
};

/// For each key, an accumulator of the values that were added.
template <class In, class Out>
class AggregatingState {
 public:
  AggregatingState() = default;

  template <class F>
  AggregatingState(ValueState<typename F::Accumulator> accumulator, F function)
      : state_(std::make_shared<Typed<F>>(accumulator, std::move(function))) {}

  /// The function's result, or nothing if nothing was added.
  [[nodiscard]] std::optional<Out> get() const { return state().get(); }
  void add(const In& value) const { state().add(value); }
  void clear() const { state().clear(); }

 private:
  struct Untyped {
    virtual ~Untyped() = default;
    virtual std::optional<Out> get() = 0;
    virtual void add(const In& value) = 0;
    virtual void clear() = 0;
  };

  template <class F>
  struct Typed final : Untyped {
    using Acc = F::Accumulator;

    Typed(ValueState<Acc> accumulator, F function)
        : accumulator(accumulator), function(std::move(function)) {}

    std::optional<Out> get() override {
      const Acc* held = accumulator.find();
      if (held == nullptr) return std::nullopt;
      return std::optional<Out>(std::in_place, function.get_result(*held));
    }

    void add(const In& value) override {
      accumulator.upsert([&](Acc& held, bool fresh) {
        if (fresh) held = function.create_accumulator();
        function.add(value, held);
      });
    }

    void clear() override { accumulator.clear(); }

    ValueState<Acc> accumulator;
    F function;
  };

  [[nodiscard]] Untyped& state() const {
    if (!state_) detail::throw_unbound_handle();
    return *state_;
  }

  std::shared_ptr<Untyped> state_;
};

}  // namespace freshet
