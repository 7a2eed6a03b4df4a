#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "freshet/api/windows/state/window_store.hpp"

// State of one window of one key. It is removed with its window. A handle is for the call in which
// it was asked for; its methods mean what they do on the handles of keyed state.
namespace freshet {

class OnMergeContext;

namespace detail {

/// One named state of a window, whose elements are of type V.
template <class V>
class WindowHandle {
 public:
  WindowHandle(WindowStore& store, WindowStore::Address address)
      : store_(&store), address_(std::move(address)) {}

  [[nodiscard]] bool is_empty() const { return !store_->first_from(address_); }
  void clear() const { store_->clear_state(address_); }

 protected:
  [[nodiscard]] std::optional<V> read(std::string element) const {
    const WindowStore::Address address = at(std::move(element));
    const auto entry = store_->first_from(address);
    if (!entry || entry->key != address) return std::nullopt;
    return std::optional<V>(std::in_place, decoded(entry->value));
  }
  void write(std::string element, const V& value) const {
    store_->put(at(std::move(element)), {type(), to_bytes(value)});
  }
  void append(const V& value) const { store_->append(address_, {type(), to_bytes(value)}); }
  void erase(std::string element) const { store_->erase(at(std::move(element))); }

  /// Calls `function(std::string_view element, const V&)` in order.
  template <class Function>
  void visit(Function function) const {
    for (auto entry = store_->first_from(address_); entry;
         entry = store_->first_from(at(entry->key.element + '\0'))) {
      function(entry->key.element, decoded(entry->value));
    }
  }

 private:
  friend OnMergeContext;

  static const std::string& type() {
    static const std::string descriptor = descriptor_of<V>();
    return descriptor;
  }

  [[nodiscard]] WindowStore::Address at(std::string element) const {
    return {address_.window, address_.state, std::move(element)};
  }

  [[nodiscard]] V decoded(const WindowStore::Encoded& value) const {
    if (value.type == type()) return from_bytes<V>(value.bytes);
    const Migration migration = migration_of(address_.state.substr(1), value.type, type());
    ByteReader in(value.bytes);
    return read_stored<V>(in, &migration);
  }

  WindowStore* store_;
  WindowStore::Address address_;
};

}  // namespace detail

template <class V>
class WindowValueState : public detail::WindowHandle<V> {
 public:
  using detail::WindowHandle<V>::WindowHandle;

  [[nodiscard]] bool has_value() const { return !this->is_empty(); }
  [[nodiscard]] std::optional<V> value() const { return this->read({}); }
  [[nodiscard]] V value_or(V fallback) const { return value().value_or(std::move(fallback)); }
  void update(const V& value) const { this->write({}, value); }
};

template <class V, class Reduce>
class WindowReducingState : public detail::WindowHandle<V> {
 public:
  WindowReducingState(detail::WindowHandle<V> handle, Reduce reduce)
      : detail::WindowHandle<V>(std::move(handle)), reduce_(std::move(reduce)) {}

  [[nodiscard]] std::optional<V> get() const { return this->read({}); }
  void add(V value) const {
    std::optional<V> so_far = get();
    this->write({}, so_far ? V(reduce_(std::move(*so_far), std::move(value))) : value);
  }

 private:
  Reduce reduce_;
};

template <class T>
class WindowListState : public detail::WindowHandle<T> {
 public:
  using detail::WindowHandle<T>::WindowHandle;

  void add(const T& element) const { this->append(element); }

  template <class Function>
  void for_each(Function function) const {
    this->visit([&](std::string_view, const T& element) { function(element); });
  }
  [[nodiscard]] std::vector<T> get() const {
    std::vector<T> elements;
    for_each([&](const T& element) { elements.push_back(element); });
    return elements;
  }
};

template <class K, class V>
class WindowMapState : public detail::WindowHandle<V> {
  static_assert(is_key_type<K>, "The key of a window's map state needs one spelling in bytes.");

 public:
  using detail::WindowHandle<V>::WindowHandle;

  [[nodiscard]] std::optional<V> get(const K& key) const { return this->read(to_bytes(key)); }
  [[nodiscard]] bool contains(const K& key) const { return get(key).has_value(); }
  void put(const K& key, const V& value) const { this->write(to_bytes(key), value); }
  void remove(const K& key) const { this->erase(to_bytes(key)); }

  template <class Function>
  void for_each(Function function) const {
    this->visit([&](std::string_view key, const V& value) { function(from_bytes<K>(key), value); });
  }
};

/// Gives a window's states by name. Its trigger and its function see the same ones.
class WindowState {
 public:
  WindowState(detail::WindowStore& store, const TimeWindow& window)
      : store_(&store), window_(window) {}

  template <class V>
  [[nodiscard]] WindowValueState<V> value_state(std::string_view name) const {
    return {*store_, address('v', name)};
  }
  /// `reduce` is `V(V so_far, V value)`.
  template <class V, class Reduce>
  [[nodiscard]] WindowReducingState<V, Reduce> reducing_state(std::string_view name,
                                                              Reduce reduce) const {
    static_assert(std::is_invocable_r_v<V, const Reduce&, V, V>,
                  "reducing_state() takes a name and a function V(V, V).");
    return {{*store_, address('r', name)}, std::move(reduce)};
  }
  template <class T>
  [[nodiscard]] WindowListState<T> list_state(std::string_view name) const {
    return {*store_, address('l', name)};
  }
  template <class K, class V>
  [[nodiscard]] WindowMapState<K, V> map_state(std::string_view name) const {
    return {*store_, address('m', name)};
  }

 protected:
  [[nodiscard]] const TimeWindow& scope() const { return window_; }

 private:
  [[nodiscard]] detail::WindowStore::Address address(char kind, std::string_view name) const {
    return {.window = window_, .state = std::string(1, kind).append(name)};
  }

  detail::WindowStore* store_;
  TimeWindow window_;
};

}  // namespace freshet
