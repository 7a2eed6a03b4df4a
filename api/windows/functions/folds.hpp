#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "freshet/api/operators/function_operator.hpp"
#include "freshet/api/state/aggregate_function.hpp"
#include "freshet/api/windows/functions/aggregations.hpp"

// A fold is how operators see a function that takes records one at a time. It has
//
//   Acc first(value)              void merge(Acc& into, const Acc& later), if it can
//   void add(Acc&, value)         Result result(Acc)
//
// and is `sliceable` if any way of dividing and ordering the records gives the same result.
namespace freshet {

namespace detail {

template <class F>
struct Commutative {
  F function;
};

}  // namespace detail

/// Declares that a reduce function is commutative and associative, so that sliding windows may
/// share partial results, and their cost does not grow with their overlap.
template <class F>
detail::Commutative<F> commutative(F function) {
  return {std::move(function)};
}

namespace detail {

/// Stands for the fold of a window whose function takes all its records.
struct NoFold : Hosted<Nothing> {
  using Acc = Nothing;

  NoFold() : Hosted({}) {}
};

template <class F, class T>
inline constexpr bool is_reduce_function =
    std::is_invocable_r_v<T, F&, T, T> || std::derived_from<F, ReduceFunction<T>>;
template <class F, class T>
inline constexpr bool is_reduce_function<Commutative<F>, T> = is_reduce_function<F, T>;

template <class T, class F>
class ReduceFold : public Hosted<F> {
  static_assert(is_reduce_function<F, T>,
                "reduce() takes a function T(T, T) or a ReduceFunction<T>.");

 public:
  using Acc = T;
  using Result = T;
  static constexpr bool sliceable = false;

  using Hosted<F>::Hosted;

  T first(T value) { return value; }

  template <class Value>
  void add(T& so_far, Value&& value) {
    if constexpr (is_instance<F, RuleReduce>) {
      this->function_.rule.absorb(so_far, value);
    } else if constexpr (Rich<F>) {
      so_far = this->function_.reduce(std::move(so_far), std::forward<Value>(value));
    } else if constexpr (std::invocable<F&, T, Value>) {
      so_far = T(this->function_(std::move(so_far), std::forward<Value>(value)));
    } else {
      so_far = T(this->function_(std::move(so_far), T(value)));
    }
  }

  void merge(T& into, const T& later) { add(into, later); }
  T result(T so_far) { return so_far; }

  /// A stock reduction can be sliced, in another form.
  [[nodiscard]] auto rule() const
    requires is_instance<F, RuleReduce>
  {
    return this->function_.rule;
  }
};

template <class T, class F>
class ReduceFold<T, Commutative<F>> : public ReduceFold<T, F> {
 public:
  static constexpr bool sliceable = true;

  explicit ReduceFold(Commutative<F> marked) : ReduceFold<T, F>(std::move(marked.function)) {}
};

template <class T>
struct Arrived {
  T record;
  std::uint64_t arrival = 0;
};

/// A stock reduction that remembers when its record arrived, which decides ties and whose other
/// fields are kept, however slices are merged.
template <class T, class Rule>
class ArrivalFold : public Hosted<Rule> {
 public:
  using Acc = Arrived<T>;
  using Result = T;
  static constexpr bool sliceable = true;

  using Hosted<Rule>::Hosted;

  /// Of the record that comes next.
  void set_arrival(std::uint64_t arrival) { arrival_ = arrival; }

  Acc first(T value) { return {std::move(value), arrival_}; }
  void add(Acc& acc, const T& value) { absorb(acc, value, arrival_); }

  void merge(Acc& into, const Acc& other) {
    if (into.arrival < other.arrival) {
      absorb(into, other.record, other.arrival);
    } else {
      const Acc later = std::exchange(into, other);
      absorb(into, later.record, later.arrival);
    }
  }

  T result(Acc acc) { return std::move(acc.record); }

 private:
  void absorb(Acc& acc, const T& later, std::uint64_t arrival) {
    if (this->function_.absorb(acc.record, later)) acc.arrival = arrival;
  }

  std::uint64_t arrival_ = 0;
};

/// The form of a fold that suits slices, if it has one.
template <class Fold>
auto for_slices(const Fold& fold) {
  if constexpr (requires { fold.rule(); }) {
    return ArrivalFold<typename Fold::Result, decltype(fold.rule())>(fold.rule());
  } else {
    return fold;
  }
}

template <class T, class F>
class AggregateFold : public Hosted<F> {
 public:
  using Acc = F::Accumulator;
  using Result = F::Output;
  static constexpr bool sliceable = MergingAggregate<F> && !requires { requires F::order_matters; };

  using Hosted<F>::Hosted;

  Acc empty() { return this->function_.F::create_accumulator(); }
  Acc first(const T& value) {
    Acc acc = empty();
    add(acc, value);
    return acc;
  }
  void add(Acc& acc, const T& value) { this->function_.F::add(value, acc); }
  void merge(Acc& into, const Acc& later) { this->function_.merge(into, later); }
  Result result(const Acc& acc) { return this->function_.F::get_result(acc); }
};

}  // namespace detail
}  // namespace freshet
