#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "freshet/engine/base/error.hpp"
#include "freshet/engine/config/config.hpp"

namespace freshet {

/// A fault in what was given to a job. freshet::run() ends with the code of a wrong command line.
class ParameterError : public Error {
 public:
  using Error::Error;
};

namespace detail {

/// The type of an Option as which a parameter of type T is read.
template <class T>
consteval auto widened() {
  if constexpr (std::same_as<T, bool> || std::same_as<T, ByteSize>) {
    return T{};
  } else if constexpr (std::integral<T>) {
    return std::int64_t{};
  } else if constexpr (std::floating_point<T>) {
    return double{};
  } else if constexpr (std::convertible_to<T, Duration>) {
    return Duration{};
  } else {
    static_assert(std::convertible_to<T, std::string_view>,
                  "A parameter is a string, a number, a bool, a Duration or a ByteSize.");
    return std::string{};
  }
}

template <class T>
using Widened = decltype(widened<T>());

/// What a parameter is returned as: text as a string, and any unit of time as a Duration.
template <class T>
using ParameterValue = std::conditional_t<std::is_arithmetic_v<T>, T, Widened<T>>;

}  // namespace detail

/// A job's own settings: `--name value`, `--name=value` and `--flag` on its command line, over
/// those of properties files. If a name is given twice, the last counts. Copies share one set, and
/// may be read from any thread.
///
/// Asking for a parameter while the job is built declares it: `--help` lists it with its `help`,
/// and functions may read it too. A parameter that is given and never declared is an error. No
/// error quotes a value, as any may be a secret.
class Parameters {
 public:
  /// With `for_help`, no value is read and nothing is missing: reads only declare.
  explicit Parameters(std::span<const std::string> arguments = {}, bool for_help = false);

  /// T is std::string, a number, bool, Duration ("10s") or ByteSize ("2gb"). Each getter throws
  /// ParameterError if the text is no T. A flag without a value is a true bool.
  template <class T = std::string>
  [[nodiscard]] auto get_required(std::string_view name, std::string_view help = "") const {
    return *read<T>({.name = name, .help = help, .required = true});
  }

  template <class T>
  auto get(std::string_view name, T fallback, std::string_view help = "") const {
    return *read<T>({.name = name, .help = help}, detail::Widened<T>(std::move(fallback)));
  }

  template <class T = std::string>
  [[nodiscard]] auto get(std::string_view name) const {
    return find<T>(name);
  }

  /// An optional, which is empty if the parameter is not given.
  template <class T = std::string>
  auto find(std::string_view name, std::string_view help = "") const {
    return read<T>({.name = name, .help = help});
  }

  /// Flink's spellings. Without a fallback, the parameter is required.
  int get_int(std::string_view name, std::optional<int> fallback = {}) const;
  std::int64_t get_long(std::string_view name, std::optional<std::int64_t> fallback = {}) const;
  double get_double(std::string_view name, std::optional<double> fallback = {}) const;
  bool get_boolean(std::string_view name, std::optional<bool> fallback = {}) const;

  /// Every value of a parameter that may be repeated: the command line's, or else the last file's.
  std::vector<std::string> get_all(std::string_view name, std::string_view help = "") const;

  /// Whether it is given, with a value or without.
  bool has(std::string_view name, std::string_view help = "") const;

  /// Lets parameters be given, and be read by functions, without being declared.
  void allow_unknown() const;

  /// The rest serves Environment and freshet::run().

  /// Adds the text of a properties file, over earlier files and under the command line.
  void add_properties(std::string_view text, const std::string& path) const;
  /// The same parameters for functions, whose reads declare nothing.
  [[nodiscard]] Parameters for_functions() const;
  /// Throws ParameterError for the first thing that was given and not declared.
  void reject_unknown() const;
  /// What files give, as arguments that would give the same.
  [[nodiscard]] std::vector<std::string> from_files() const;
  /// Lines that describe what was declared.
  [[nodiscard]] std::string describe() const;

 private:
  struct State;

  struct Use {
    std::string_view name;
    std::string_view help;
    bool required = false;
    /// For a whole number.
    std::int64_t least = std::numeric_limits<std::int64_t>::min();
    std::int64_t most = std::numeric_limits<std::int64_t>::max();
  };

  template <class T>
  std::optional<detail::ParameterValue<T>> read(
      Use use, std::optional<detail::Widened<T>> fallback = std::nullopt) const {
    if constexpr (std::same_as<detail::Widened<T>, std::int64_t>) {
      use.least = std::numeric_limits<T>::min();
      if constexpr (sizeof(T) < sizeof(std::int64_t)) use.most = std::numeric_limits<T>::max();
    }
    return read_wide(use, std::move(fallback)).transform([](auto value) {
      return static_cast<detail::ParameterValue<T>>(std::move(value));
    });
  }

  template <class Wide>
  std::optional<Wide> read_wide(const Use& use, std::optional<Wide> fallback) const;

  std::shared_ptr<State> state_;
  bool declares_ = true;
};

/// Flink's name for it.
using ParameterTool = Parameters;

}  // namespace freshet
