#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "freshet/api/state/stored_type.hpp"
#include "freshet/engine/state/operator_state.hpp"

namespace freshet {
namespace detail {

template <class T>
class TypedOperatorList final : public engine::OperatorList {
 public:
  explicit TypedOperatorList(std::string_view name) : name_(name) {}

  std::vector<T>& elements() { return elements_; }

  [[nodiscard]] engine::EncodedList encode() const override {
    engine::EncodedList list{.type = descriptor_of<T>()};
    list.elements.reserve(elements_.size());
    for (const T& element : elements_) list.elements.push_back(to_bytes(element));
    return list;
  }

  void append(const engine::EncodedList& restored) override {
    std::optional<Migration> migration;
    if (const std::string type = descriptor_of<T>(); restored.type != type) {
      migration = migration_of(name_, restored.type, type);
    }
    for (const std::string& element : restored.elements) {
      elements_.push_back(from_bytes<T>(migration ? (*migration)(element) : element));
    }
  }

 private:
  std::string name_;
  std::vector<T> elements_;
};

template <class T>
TypedOperatorList<T>& declare_list(engine::OperatorStateStore& store, std::string_view name,
                                   engine::Redistribution redistribution) {
  if (store.find(name) == nullptr) {
    store.declare(name, std::make_unique<TypedOperatorList<T>>(name), redistribution);
  }
  auto* list = dynamic_cast<TypedOperatorList<T>*>(store.find(name));
  if (list == nullptr || store.redistribution_of(name) != redistribution) throw_redeclared(name);
  return *list;
}

}  // namespace detail

/// A list that belongs to a subtask and not to a key. It is a vector in memory, which is restored
/// when it is declared and copied into each checkpoint. Copies of a handle share one list.
template <class T>
class OperatorListState {
 public:
  OperatorListState() = default;
  OperatorListState(engine::OperatorStateStore& store, std::string_view name,
                    engine::Redistribution redistribution = engine::Redistribution::split)
      : list_(detail::declare_list<T>(store, name, redistribution)) {}

  /// The vector itself, which lasts as long as the operator.
  [[nodiscard]] std::vector<T>& get() const { return list_->elements(); }
  std::vector<T>& operator*() const { return get(); }
  std::vector<T>* operator->() const { return &get(); }

  [[nodiscard]] auto begin() const { return get().begin(); }
  [[nodiscard]] auto end() const { return get().end(); }
  [[nodiscard]] std::size_t size() const { return get().size(); }
  [[nodiscard]] bool is_empty() const { return get().empty(); }

  void add(T element) const { get().push_back(std::move(element)); }
  void add_all(std::vector<T> elements) const {
    std::ranges::move(elements, std::back_inserter(get()));
  }
  void update(std::vector<T> elements) const { get() = std::move(elements); }
  void clear() const { get().clear(); }

 private:
  detail::Bound<detail::TypedOperatorList<T>> list_;
};

}  // namespace freshet
