#pragma once

#include <cmath>
#include <concepts>
#include <cstddef>
#include <functional>
#include <tuple>
#include <type_traits>
#include <utility>

#include "freshet/api/streams/data_stream.hpp"
#include "freshet/api/types/kind.hpp"

namespace freshet::detail {

[[noreturn]] void throw_sum_overflow();

/// Floats have a total order, as in Java: -0 is below 0, and NaN above all.
template <class V>
bool is_below(const V& a, const V& b) {
  if constexpr (std::floating_point<V>) {
    if (std::isnan(a) || std::isnan(b)) return !std::isnan(a);
    if (a == b) return std::signbit(a) && !std::signbit(b);
  }
  return a < b;
}

/// Whether `a` is the better of the two for a minimum or a maximum.
template <bool Greatest, class V>
bool beats(const V& a, const V& b) {
  return Greatest ? is_below(b, a) : is_below(a, b);
}

// A rule combines two records in place, and returns whether the later took the earlier's place.

template <class Field>
struct SumRule {
  template <class T>
  bool absorb(T& earlier, const T& later) const {
    auto& total = std::invoke(field, earlier);
    if constexpr (std::integral<std::remove_reference_t<decltype(total)>>) {
      if (__builtin_add_overflow(total, std::invoke(field, later), &total)) throw_sum_overflow();
    } else {
      total = total + std::invoke(field, later);
    }
    return false;
  }

  Field field;
};

template <class Field, bool Greatest>
struct ExtremeFieldRule {
  template <class T>
  bool absorb(T& earlier, const T& later) const {
    auto& best = std::invoke(field, earlier);
    if (beats<Greatest>(std::invoke(field, later), best)) best = std::invoke(field, later);
    return false;
  }

  Field field;
};

template <class Field, bool Greatest>
struct ExtremeRecordRule {
  template <class T>
  bool absorb(T& earlier, const T& later) const {
    const auto& best = std::invoke(field, std::as_const(earlier));
    const auto& next = std::invoke(field, later);
    const bool replaced = first ? beats<Greatest>(next, best) : !beats<Greatest>(best, next);
    if (replaced) earlier = later;
    return replaced;
  }

  Field field;
  bool first;
};

/// A rule as a reduce function.
template <class Rule>
struct RuleReduce {
  template <class T>
  T operator()(T so_far, const T& value) const {
    rule.absorb(so_far, value);
    return so_far;
  }

  Rule rule;
};

template <class Field, class T>
using FieldOf = std::remove_cvref_t<std::invoke_result_t<const Field&, const T&>>;

template <class Field, class T>
concept OrderedField = requires(const FieldOf<Field, T>& value) {
  requires std::same_as<decltype(value < value), bool>;
};

template <class Field, class T>
concept WritableField = std::same_as<std::invoke_result_t<const Field&, T&>, FieldOf<Field, T>&>;

template <class Field, class T>
concept NumericField =
    WritableField<Field, T> && !std::is_enum_v<FieldOf<Field, T>> &&
    ((kind_of<FieldOf<Field, T>> >= Kind::int8 && kind_of<FieldOf<Field, T>> <= Kind::float64) ||
     OfKind<FieldOf<Field, T>, Kind::decimal, Kind::duration>);

template <std::size_t Index>
struct ElementAt {
  auto& operator()(auto& tuple) const { return std::get<Index>(tuple); }
};

/// Gives a stream that has reduce() the stock reductions. `field` is a member pointer, or is left
/// out to mean the whole record. sum(), min() and max() keep the first record's other fields.
template <class T>
class Aggregations {
 public:
  /// A sum of integers that overflows is an Error.
  template <class Field = std::identity>
  OperatorStream<T> sum(this const auto& stream, Field field = {}) {
    if constexpr (NumericField<Field, T>) {
      return stream.reduce(RuleReduce{SumRule<Field>{std::move(field)}});
    } else {
      static_assert(false,
                    "sum() takes a pointer to a member that is a number, a tuple's position as in "
                    "sum<1>(), or nothing for a stream of numbers.");
    }
  }

  template <class Field = std::identity>
  OperatorStream<T> min(this const auto& stream, Field field = {}) {
    return extreme_field<false>(stream, std::move(field));
  }
  template <class Field = std::identity>
  OperatorStream<T> max(this const auto& stream, Field field = {}) {
    return extreme_field<true>(stream, std::move(field));
  }

  /// The whole record whose field is least or greatest; of equals, the first or last to arrive.
  /// Here `field` may be any function of the record.
  template <class Field = std::identity>
  OperatorStream<T> min_by(this const auto& stream, Field field = {}, bool first = true) {
    return extreme_record<false>(stream, std::move(field), first);
  }
  template <class Field = std::identity>
  OperatorStream<T> max_by(this const auto& stream, Field field = {}, bool first = true) {
    return extreme_record<true>(stream, std::move(field), first);
  }

  /// The same, for a position in a pair or tuple.
  template <std::size_t Index>
  OperatorStream<T> sum(this const auto& stream) {
    return stream.sum(ElementAt<Index>());
  }
  template <std::size_t Index>
  OperatorStream<T> min(this const auto& stream) {
    return stream.min(ElementAt<Index>());
  }
  template <std::size_t Index>
  OperatorStream<T> max(this const auto& stream) {
    return stream.max(ElementAt<Index>());
  }
  template <std::size_t Index>
  OperatorStream<T> min_by(this const auto& stream, bool first = true) {
    return stream.min_by(ElementAt<Index>(), first);
  }
  template <std::size_t Index>
  OperatorStream<T> max_by(this const auto& stream, bool first = true) {
    return stream.max_by(ElementAt<Index>(), first);
  }

 private:
  template <bool Greatest, class Field>
  static OperatorStream<T> extreme_field(const auto& stream, Field field) {
    if constexpr (WritableField<Field, T> && OrderedField<Field, T>) {
      return stream.reduce(RuleReduce{ExtremeFieldRule<Field, Greatest>{std::move(field)}});
    } else {
      static_assert(false,
                    "min() and max() take a pointer to a member that has <, a tuple's position as "
                    "in max<1>(), or nothing for a stream of numbers.");
    }
  }

  template <bool Greatest, class Field>
  static OperatorStream<T> extreme_record(const auto& stream, Field field, bool first) {
    if constexpr (OrderedField<Field, T>) {
      return stream.reduce(RuleReduce{ExtremeRecordRule<Field, Greatest>{std::move(field), first}});
    } else {
      static_assert(false,
                    "min_by() and max_by() take a member pointer or a function of (const T&) whose "
                    "result has <, or a tuple's position as in max_by<1>().");
    }
  }
};

}  // namespace freshet::detail
