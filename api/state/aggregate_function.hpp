#pragma once

#include <concepts>

namespace freshet {

/// Folds values into an accumulator, which is what is kept in state. Derive from it with public
/// overrides. It is copied, and should hold nothing but its parameters.
///
/// A function may also have `void merge(Acc& into, const Acc& other)`, which adds to `into` all
/// that was added to `other`. Session windows need it, and sliding windows are faster with it.
template <class In, class Acc, class Out = Acc>
class AggregateFunction {
 public:
  using Input = In;
  using Accumulator = Acc;
  using Output = Out;

  virtual ~AggregateFunction() = default;

  virtual Acc create_accumulator() = 0;
  virtual void add(const In& value, Acc& accumulator) = 0;
  virtual Out get_result(const Acc& accumulator) = 0;
};

namespace detail {

template <class F>
concept Aggregate = std::derived_from<
    F, AggregateFunction<typename F::Input, typename F::Accumulator, typename F::Output>>;

template <class F>
concept MergingAggregate =
    Aggregate<F> && requires(F function, F::Accumulator& into, const F::Accumulator& other) {
      function.merge(into, other);
    };

}  // namespace detail
}  // namespace freshet
