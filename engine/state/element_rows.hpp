#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace freshet::engine {

class BackingStore;

/// The rows that hold the parts of one key's list or map. Reads see all that was written before
/// the key was last loaded, and may or may not see what was written since.
class ElementRows {
 public:
  ElementRows(BackingStore& store, std::string prefix)
      : store_(store), prefix_(std::move(prefix)) {}

  [[nodiscard]] std::optional<std::string> get(std::string_view element) const;
  /// Visits the elements from `first` on with their values, in the order of their bytes, for as
  /// long as `visit` returns true. Returns whether it always did.
  bool scan(std::string_view first,
            const std::function<bool(std::string_view, std::string_view)>& visit) const;

  // For StateColumn::save() alone, which writes an element at most once, and after erase_all().
  void put(std::string_view element, std::string_view value) const;
  void erase(std::string_view element) const;
  void erase_all() const;

 private:
  [[nodiscard]] std::string row(std::string_view element) const;

  BackingStore& store_;
  std::string prefix_;
};

}  // namespace freshet::engine
