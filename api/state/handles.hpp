#pragma once

// Handles to keyed state. Each refers to the state of whichever key is being processed, and throws
// Error if none is. Handles are cheap to make and to copy, and last as long as their operator.
//
// for_each() and modify() lend their function a reference, which must not outlive the call. Inside
// it, other states may be used freely, and the same state may be read; changing it throws Error.

#include <cstddef>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "freshet/api/state/expiring/list.hpp"
#include "freshet/api/state/expiring/map.hpp"
#include "freshet/api/state/expiring/value.hpp"
#include "freshet/api/state/operator_list_state.hpp"  // IWYU pragma: export

namespace freshet {
namespace detail {

/// What a handle refers to: a column or, under a time to live, an expiring state with the same
/// methods. The one test that tells them apart also catches a handle that has neither.
template <class Column, class Expiring>
class StateRef {
 public:
  StateRef() = default;
  StateRef(engine::KeyedBackend& backend, std::string_view name)
      : column_(&declare_column<Column>(backend, name)) {}
  StateRef(engine::KeyedBackend& backend, std::string_view name, const StateTtlConfig& ttl,
           const StateClock& clock) {
    if (ttl.update_type() == StateTtlConfig::UpdateType::disabled) {
      column_ = &declare_column<Column>(backend, name);
    } else {
      expiring_ = Bound(declare_expiring<Expiring>({backend, name, ttl, clock}));
    }
  }

  /// Calls `use` with either.
  template <class Use>
  [[gnu::always_inline]] decltype(auto) operator()(Use use) const {
    if (column_ != nullptr) [[likely]]
      return use(*column_);
    return use_expiring(use);
  }

 private:
  template <class Use>
  [[gnu::noinline]] decltype(auto) use_expiring(Use use) const {
    return use(*expiring_.operator->());
  }

  Column* column_ = nullptr;
  Bound<Expiring> expiring_;
};

template <class V>
std::optional<V> copy_of(const V* value) {
  return value == nullptr ? std::nullopt : std::optional<V>(std::in_place, *value);
}

}  // namespace detail

/// At most one value for each key.
template <class V>
class ValueState {
 public:
  ValueState() = default;
  ValueState(engine::KeyedBackend& backend, std::string_view name) : state_(backend, name) {}
  ValueState(engine::KeyedBackend& backend, std::string_view name, const StateTtlConfig& ttl,
             const detail::StateClock& clock)
      : state_(backend, name, ttl, clock) {}

  [[nodiscard]] bool has_value() const { return find() != nullptr; }
  [[nodiscard]] std::optional<V> value() const { return detail::copy_of(find()); }
  [[nodiscard]] V value_or(V fallback) const {
    const V* value = find();
    return value == nullptr ? std::move(fallback) : *value;
  }

  void update(V value) const {
    state_([&](auto& state) { state.update(std::move(value)); });
  }

  /// Calls `function(V&)` on the value, which is first set to `V{}` if there is none, and returns
  /// a copy of its result.
  template <class Function>
  auto modify(Function&& function) const {
    return upsert([&](V& value, bool /*fresh*/) { return function(value); });
  }

  /// As modify(), but calls `function(V&, bool fresh)`, and so tells whether there was no value.
  template <class Function>
  auto upsert(Function&& function) const {
    return state_([&](auto& state) { return state.upsert(function); });
  }

  void clear() const {
    state_([&](auto& state) { state.clear(); });
  }

 private:
  template <class In, class Out>
  friend class AggregatingState;

  [[nodiscard]] const V* find() const {
    return state_([&](auto& state) { return state.find(); });
  }

  detail::StateRef<detail::ValueColumn<V>, detail::ExpiringValue<V>> state_;
};

/// A list for each key, in the order of adding. One list may be larger than memory.
template <class T>
class ListState {
 public:
  ListState() = default;
  ListState(engine::KeyedBackend& backend, std::string_view name) : state_(backend, name) {}
  ListState(engine::KeyedBackend& backend, std::string_view name, const StateTtlConfig& ttl,
            const detail::StateClock& clock)
      : state_(backend, name, ttl, clock) {}

  [[nodiscard]] bool is_empty() const {
    return state_([&](auto& state) { return state.is_empty(); });
  }

  /// Calls `function(const T&)` on each element, without holding them all in memory.
  template <class Function>
  void for_each(Function&& function) const {
    state_([&](auto& state) { state.for_each(std::forward<Function>(function)); });
  }

  /// A copy of all elements.
  [[nodiscard]] std::vector<T> get() const {
    std::vector<T> elements;
    for_each([&](const T& element) { elements.push_back(element); });
    return elements;
  }

  void add(T element) const {
    state_([&](auto& state) { state.add(std::move(element)); });
  }

  void add_all(std::vector<T> elements) const {
    for (auto&& element : elements) add(std::move(element));
  }

  /// Replaces the list.
  void update(std::vector<T> elements) const {
    clear();
    add_all(std::move(elements));
  }

  void clear() const {
    state_([&](auto& state) { state.clear(); });
  }

 private:
  detail::StateRef<detail::ListColumn<T>, detail::ExpiringList<T>> state_;
};

/// A map for each key. One map may be larger than memory. Entries come in the order of their keys'
/// encodings, which is the same in every run, but is not the order of the keys themselves.
template <class K, class V>
class MapState {
  static_assert(is_key_type<K>,
                "The key of a MapState cannot hold floating-point numbers, unordered containers or "
                "Protobuf messages, because equal ones may be encoded differently.");

 public:
  MapState() = default;
  MapState(engine::KeyedBackend& backend, std::string_view name) : state_(backend, name) {}
  MapState(engine::KeyedBackend& backend, std::string_view name, const StateTtlConfig& ttl,
           const detail::StateClock& clock)
      : state_(backend, name, ttl, clock) {}

  [[nodiscard]] std::size_t size() const {
    return state_([&](auto& state) { return state.size(); });
  }
  [[nodiscard]] bool is_empty() const {
    return state_([&](auto& state) { return state.is_empty(); });
  }
  [[nodiscard]] bool contains(const K& key) const { return find(key) != nullptr; }

  [[nodiscard]] std::optional<V> get(const K& key) const { return detail::copy_of(find(key)); }

  /// As get(), but an entry that is on disk is not kept in memory, and its time to live goes on.
  [[nodiscard]] std::optional<V> peek(const K& key) const {
    std::optional<V> found;
    state_([&](auto& state) { state.peek(key, [&](const V& value) { found.emplace(value); }); });
    return found;
  }

  /// Calls `function(const K&, const V&)` on each entry, without holding them all in memory.
  template <class Function>
  void for_each(Function&& function) const {
    state_([&](auto& state) { state.for_each(std::forward<Function>(function)); });
  }

  // These return copies.
  [[nodiscard]] std::vector<std::pair<K, V>> entries() const {
    return collect([](const K& key, const V& value) { return std::pair<K, V>(key, value); });
  }
  [[nodiscard]] std::vector<K> keys() const {
    return collect([](const K& key, const V& /*value*/) { return key; });
  }
  [[nodiscard]] std::vector<V> values() const {
    return collect([](const K& /*key*/, const V& value) { return value; });
  }

  void put(const K& key, V value) const {
    state_([&](auto& state) { state.put(key, std::move(value)); });
  }

  /// Takes any range of pairs, such as a std::map.
  template <class Entries = std::vector<std::pair<K, V>>>
  void put_all(const Entries& entries) const {
    for (const auto& [key, value] : entries) put(key, value);
  }

  /// Calls `function(V&)` on the key's value, which is first set to `V{}` if there is none, and
  /// returns a copy of its result.
  template <class Function>
  auto modify(const K& key, Function&& function) const {
    return state_([&](auto& state) { return state.modify(key, std::forward<Function>(function)); });
  }

  void remove(const K& key) const {
    state_([&](auto& state) { state.remove(key); });
  }
  void clear() const {
    state_([&](auto& state) { state.clear(); });
  }

 private:
  [[nodiscard]] const V* find(const K& key) const {
    return state_([&](auto& state) { return state.find(key); });
  }

  template <class Pick>
  [[nodiscard]] auto collect(Pick pick) const {
    std::vector<std::invoke_result_t<Pick, const K&, const V&>> picked;
    for_each([&](const K& key, const V& value) { picked.push_back(pick(key, value)); });
    return picked;
  }

  detail::StateRef<detail::MapColumn<K, V>, detail::ExpiringMap<K, V>> state_;
};

}  // namespace freshet
