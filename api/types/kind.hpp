#pragma once

// Sorts C++ types into the few kinds that the rest of the engine knows how to handle.

#include <array>
#include <bit>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include <boost/container/container_fwd.hpp>

namespace freshet {

/// A day in the calendar, with no time zone.
using Date = std::chrono::sys_days;

template <int Precision, int Scale>
class Decimal;

/// Specialise this to cover a type that is no plain struct, by converting it to one that is
/// covered:
///
///     template <>
///     struct freshet::Representation<Url> {
///       static std::string store(const Url& url) { return url.text(); }
///       static Url load(std::string text) { return Url(text); }
///     };
///
/// To serve as a key, equal values must be stored as equal values.
template <class T>
struct Representation {};

template <class T>
concept Represented = requires(const T& value) { Representation<T>::store(value); };

/// The type that a Represented one is stored as.
template <Represented T>
using StoredAs = std::remove_cvref_t<decltype(Representation<T>::store(std::declval<const T&>()))>;

/// The numbers are stored in checkpoints: add new kinds at the end.
enum class Kind : std::uint8_t {
  boolean,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float32,
  float64,
  string,
  decimal,
  date,           ///< Date
  calendar_date,  ///< std::chrono::year_month_day
  timestamp,      ///< Any other std::chrono::sys_time
  duration,
  optional,
  list,   ///< std::vector, or Boost's small_vector
  array,  ///< std::array
  set,
  map,
  tuple,  ///< Also std::pair, and std::monostate, which has no elements
  variant,
  structure,
  message,  ///< Protobuf
};

namespace detail {

template <class T, template <class...> class Template>
inline constexpr bool is_instance = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_instance<Template<Arguments...>, Template> = true;

template <class T>
inline constexpr bool is_std_array = false;
template <class T, std::size_t Size>
inline constexpr bool is_std_array<std::array<T, Size>> = true;

template <class T>
inline constexpr bool is_vector = is_instance<T, std::vector>;
template <class T, std::size_t Inline, class Options>
inline constexpr bool is_vector<boost::container::small_vector<T, Inline, void, Options>> = true;

template <class T>
inline constexpr bool is_decimal = false;
template <int Precision, int Scale>
inline constexpr bool is_decimal<Decimal<Precision, Scale>> = true;

template <class T>
concept SysTime = std::is_same_v<T, std::chrono::sys_time<typename T::duration>>;

template <class T>
concept Tuple =
    is_instance<T, std::tuple> || is_instance<T, std::pair> || std::is_same_v<T, std::monostate>;

template <class T>
concept Associative = requires(T container, T::value_type element) {
  typename T::key_type;
  container.insert(container.end(), std::move(element));
};

template <class T>
concept Unordered = requires { typename T::hasher; };

template <class T>
concept ProtobufMessage = requires(T message, std::uint8_t* bytes) {
  message.ByteSizeLong();
  message.SerializeWithCachedSizesToArray(bytes);
  message.ParsePartialFromArray(bytes, 0);
  message.GetTypeName();
};

template <class T>
consteval Kind number_kind() {
  static_assert(sizeof(T) <= 8, "Freshet stores numbers of at most 64 bits; try freshet::Decimal.");
  if constexpr (std::is_enum_v<T>) {
    return number_kind<std::underlying_type_t<T>>();
  } else if constexpr (std::is_same_v<T, bool>) {
    return Kind::boolean;
  } else if constexpr (std::is_floating_point_v<T>) {
    static_assert(sizeof(T) >= 4, "Freshet stores floating-point numbers as float or double.");
    return sizeof(T) == 4 ? Kind::float32 : Kind::float64;
  } else {
    // Whether char has a sign depends on the processor, and stored types must not.
    const Kind narrowest =
        std::is_signed_v<T> || std::is_same_v<T, char> ? Kind::int8 : Kind::uint8;
    return static_cast<Kind>(std::to_underlying(narrowest) + std::countr_zero(sizeof(T)));
  }
}

template <class T>
consteval Kind classify() {
  // clang-format off
  if constexpr (Represented<T>) return classify<StoredAs<T>>();
  else if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) return number_kind<T>();
  else if constexpr (std::is_same_v<T, std::string>) return Kind::string;
  else if constexpr (is_decimal<T>) return Kind::decimal;
  else if constexpr (std::is_same_v<T, Date>) return Kind::date;
  else if constexpr (std::is_same_v<T, std::chrono::year_month_day>) return Kind::calendar_date;
  else if constexpr (SysTime<T>) return Kind::timestamp;
  else if constexpr (is_instance<T, std::chrono::duration>) return Kind::duration;
  else if constexpr (is_instance<T, std::optional>) return Kind::optional;
  else if constexpr (is_vector<T>) return Kind::list;
  else if constexpr (is_std_array<T>) return Kind::array;
  else if constexpr (Associative<T> && requires { typename T::mapped_type; }) return Kind::map;
  else if constexpr (Associative<T>) return Kind::set;
  else if constexpr (Tuple<T>) return Kind::tuple;
  else if constexpr (is_instance<T, std::variant>) return Kind::variant;
  else if constexpr (ProtobufMessage<T>) return Kind::message;
  else return Kind::structure;
  // clang-format on
}

}  // namespace detail

/// An enum has the kind of its underlying type, and a Represented type that of its stored form.
/// Whatever is nothing else counts as a structure, and is checked when its fields are visited.
template <class T>
inline constexpr Kind kind_of = detail::classify<std::remove_cvref_t<T>>();

/// Whether `T` has one of the given kinds.
template <class T, Kind... Kinds>
concept OfKind = ((kind_of<T> == Kinds) || ...);

}  // namespace freshet
