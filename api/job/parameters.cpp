#include "freshet/api/job/parameters.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <format>
#include <map>
#include <mutex>
#include <ranges>

#include "freshet/api/job/properties.hpp"
#include "freshet/engine/config/values.hpp"

namespace freshet {
namespace {

struct Given {
  /// Empty for a flag.
  std::optional<std::string> value;
  /// "file:line", or empty for the command line.
  std::string place;
  /// For a "-name" that follows a flag, and may be meant as its value: that flag.
  std::string after_flag;
};

/// What one command line or file gives, by name.
using Layer = std::map<std::string, std::vector<Given>, std::less<>>;

struct Declared {
  std::string name;
  /// What stands for its value in the help.
  std::string_view placeholder;
  std::string help;
};

/// True of "--name" and "-name", and not of "-", "-1" or "-.5".
bool is_name(std::string_view word) {
  return word.starts_with("--") || (word.size() > 1 && word[0] == '-' &&
                                    std::isalpha(static_cast<unsigned char>(word[1])) != 0);
}

std::string label(std::string_view name, const Given& given) {
  return given.place.empty() ? std::format("parameter --{}", name)
                             : std::format("{}: parameter '{}'", given.place, name);
}

const std::string& value_of(std::string_view name, const Given& given) {
  if (given.value) return *given.value;
  throw ParameterError(std::format(
      "parameter --{0} needs a value; if that begins with a dash, write --{0}=VALUE", name));
}

template <class T>
constexpr std::string_view placeholder = std::same_as<T, bool>          ? ""
                                         : std::same_as<T, std::string> ? "TEXT"
                                         : std::same_as<T, Duration>    ? "DURATION"
                                         : std::same_as<T, ByteSize>    ? "SIZE"
                                                                        : "NUMBER";

/// Help is no place for a default that may be a secret.
template <class T>
std::string describe_default(std::string_view name, const T& value) {
  constexpr std::array sensitive{"pass", "pwd", "secret", "token", "key", "credential", "auth"};
  if constexpr (std::same_as<T, std::string>) {
    const std::string lower = engine::lower_case(name);
    const bool hidden =
        value.contains('@') ||
        std::ranges::any_of(sensitive, [&](const char* word) { return lower.contains(word); });
    return hidden || value.empty() ? "" : std::format("(default {})", value);
  } else if constexpr (std::same_as<T, ByteSize>) {
    return std::format("(default {}b)", value.bytes);
  } else if constexpr (std::same_as<T, Duration>) {
    return std::format("(default {}ms)", value.count());
  } else {
    return std::format("(default {})", value);
  }
}

/// Stands for a required value while the job is built for its help. It is safe to divide by.
template <class T>
T stand_in() {
  return std::same_as<T, std::string> ? T{} : engine::parse_value<T>("1").value_or(T{});
}

}  // namespace

struct Parameters::State {
  /// Declares a name or, for a function, checks that it was. Returns what is given, or null.
  const std::vector<Given>* look_up(bool declares, std::string_view name,
                                    std::string_view placeholder, std::string_view help,
                                    std::string_view note = "") {
    if (!is_declared(name)) {
      if (declares) {
        const char* gap = help.empty() || note.empty() ? "" : " ";
        declared.emplace_back(std::string(name), placeholder,
                              std::format("{}{}{}", help, gap, note));
      } else if (!allows_unknown) {
        throw Error(
            std::format("a function reads the parameter '{}', which was not asked for while the "
                        "job was built{}",
                        name, suggest(name, declared_names())));
      }
    }
    if (for_help) return nullptr;
    for (const Layer& layer : layers) {
      if (const auto found = layer.find(name); found != layer.end()) return &found->second;
    }
    return nullptr;
  }

  [[nodiscard]] bool is_declared(std::string_view name) const {
    return std::ranges::contains(declared, name, &Declared::name);
  }

  [[nodiscard]] std::vector<std::string_view> declared_names() const {
    return {std::from_range, declared | std::views::transform(&Declared::name)};
  }

  [[noreturn]] void throw_missing(std::string_view name) const {
    const std::array wanted{name};
    for (const auto& [other, given] : layers | std::views::join) {
      if (is_declared(other) || suggest(other, wanted).empty()) continue;
      throw ParameterError(std::format("the parameter --{} is required; is the {} a misspelling?",
                                       name, mention(other, given.back())));
    }
    throw ParameterError(std::format("the parameter --{} is required", name));
  }

  /// What stands in the place of an unknown name may be a secret, so only a sure name is shown.
  static std::string mention(std::string_view name, const Given& given) {
    if (!given.place.empty()) return std::format("parameter at {}", given.place);
    if (!given.after_flag.empty()) return std::format("parameter after --{}", given.after_flag);
    const std::size_t end = name.find_first_of(" \t:");
    return label(name.substr(0, end), given) + (end == std::string_view::npos ? "" : "...");
  }

  std::mutex mutex;
  /// The strongest first, which is the command line.
  std::vector<Layer> layers{1};
  /// For the first word that is neither a name nor a value, where it stands.
  std::optional<std::string> stray;
  std::vector<Declared> declared;
  bool for_help = false;
  bool allows_unknown = false;
};

Parameters::Parameters(std::span<const std::string> arguments, bool for_help)
    : state_(std::make_shared<State>()) {
  state_->for_help = for_help;
  std::string_view name;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    std::string_view word = arguments[i];
    if (!is_name(word)) {
      if (state_->stray) continue;
      state_->stray =
          i == 0 ? "the job's first argument" : std::format("an argument after --{}", name);
      continue;
    }
    const bool one_dash = !word.starts_with("--");
    const bool follows_flag = i > 0 && is_name(arguments[i - 1]) && !arguments[i - 1].contains('=');
    std::string after_flag(one_dash && follows_flag ? name : "");
    word.remove_prefix(one_dash ? 1 : 2);
    name = word.substr(0, word.find('='));
    Given& given = state_->layers.front()[std::string(name)].emplace_back();
    given.after_flag = std::move(after_flag);
    if (name.size() < word.size()) {
      given.value = word.substr(name.size() + 1);
    } else if (i + 1 < arguments.size() && !is_name(arguments[i + 1])) {
      given.value = arguments[++i];
    }
  }
}

template <class Wide>
std::optional<Wide> Parameters::read_wide(const Use& use, std::optional<Wide> fallback) const {
  const std::scoped_lock lock(state_->mutex);
  std::string note = use.required ? "(required)" : "";
  if (state_->for_help && fallback) note = describe_default(use.name, *fallback);
  const auto* all = state_->look_up(declares_, use.name, placeholder<Wide>, use.help, note);
  if (all == nullptr) {
    if (!use.required) return fallback;
    if (state_->for_help) return stand_in<Wide>();
    state_->throw_missing(use.name);
  }

  const Given& given = all->back();
  if constexpr (std::same_as<Wide, bool>) {
    if (!given.value) return true;
  }
  auto value = engine::parse_value<Wide>(value_of(use.name, given));
  if (!value) {
    throw ParameterError(std::format("{} must be {}", label(use.name, given), value.error()));
  }
  if constexpr (std::same_as<Wide, std::int64_t>) {
    if (*value < use.least || *value > use.most) {
      throw ParameterError(
          std::format("{} must be from {} to {}", label(use.name, given), use.least, use.most));
    }
  }
  return *std::move(value);
}

template std::optional<bool> Parameters::read_wide(const Use&, std::optional<bool>) const;
template std::optional<std::int64_t> Parameters::read_wide(const Use&,
                                                           std::optional<std::int64_t>) const;
template std::optional<double> Parameters::read_wide(const Use&, std::optional<double>) const;
template std::optional<std::string> Parameters::read_wide(const Use&,
                                                          std::optional<std::string>) const;
template std::optional<Duration> Parameters::read_wide(const Use&, std::optional<Duration>) const;
template std::optional<ByteSize> Parameters::read_wide(const Use&, std::optional<ByteSize>) const;

int Parameters::get_int(std::string_view name, std::optional<int> fallback) const {
  return fallback ? get(name, *fallback) : get_required<int>(name);
}

std::int64_t Parameters::get_long(std::string_view name,
                                  std::optional<std::int64_t> fallback) const {
  return fallback ? get(name, *fallback) : get_required<std::int64_t>(name);
}

double Parameters::get_double(std::string_view name, std::optional<double> fallback) const {
  return fallback ? get(name, *fallback) : get_required<double>(name);
}

bool Parameters::get_boolean(std::string_view name, std::optional<bool> fallback) const {
  return fallback ? get(name, *fallback) : get_required<bool>(name);
}

std::vector<std::string> Parameters::get_all(std::string_view name, std::string_view help) const {
  const std::scoped_lock lock(state_->mutex);
  std::vector<std::string> values;
  if (const auto* all = state_->look_up(declares_, name, "TEXT", help, "(may be repeated)")) {
    for (const Given& given : *all) values.push_back(value_of(name, given));
  }
  return values;
}

bool Parameters::has(std::string_view name, std::string_view help) const {
  const std::scoped_lock lock(state_->mutex);
  return state_->look_up(declares_, name, "", help) != nullptr;
}

void Parameters::allow_unknown() const {
  const std::scoped_lock lock(state_->mutex);
  state_->allows_unknown = true;
}

void Parameters::add_properties(std::string_view text, const std::string& path) const {
  Layer layer;
  for (detail::Property& property : detail::parse_properties(text, path)) {
    layer[property.key].emplace_back(std::move(property.value),
                                     std::format("{}:{}", path, property.line));
  }
  const std::scoped_lock lock(state_->mutex);
  state_->layers.insert(state_->layers.begin() + 1, std::move(layer));
}

Parameters Parameters::for_functions() const {
  Parameters reader = *this;
  reader.declares_ = false;
  return reader;
}

void Parameters::reject_unknown() const {
  const std::scoped_lock lock(state_->mutex);
  if (state_->allows_unknown) return;
  for (const auto& [name, given] : state_->layers | std::views::join) {
    if (state_->is_declared(name)) continue;
    const std::string suggestion = suggest(name, state_->declared_names());
    throw ParameterError(std::format("unknown {}{}", State::mention(name, given.back()),
                                     suggestion.empty() ? "; --help lists them" : suggestion));
  }
  if (state_->stray) {
    throw ParameterError(
        std::format("{} belongs to no parameter; write --name value, and quote a value with spaces",
                    *state_->stray));
  }
}

std::vector<std::string> Parameters::from_files() const {
  const std::scoped_lock lock(state_->mutex);
  std::vector<std::string> arguments;
  for (const auto& [name, all] :
       state_->layers | std::views::drop(1) | std::views::reverse | std::views::join) {
    for (const Given& given : all) arguments.push_back(std::format("--{}={}", name, *given.value));
  }
  return arguments;
}

std::string Parameters::describe() const {
  const std::scoped_lock lock(state_->mutex);
  const auto usage = [](const Declared& one) {
    return std::format("--{} {}", one.name, one.placeholder);
  };
  std::size_t width = 0;
  for (const Declared& one : state_->declared) width = std::max(width, usage(one).size());
  std::string lines;
  for (const Declared& one : state_->declared) {
    lines += std::format("  {:{}}  {}", usage(one), width, one.help);
    lines.erase(lines.find_last_not_of(' ') + 1) += '\n';
  }
  return lines;
}

}  // namespace freshet
