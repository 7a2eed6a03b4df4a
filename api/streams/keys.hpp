#pragma once

#include <concepts>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "freshet/api/functions/deduction.hpp"
#include "freshet/api/operators/records.hpp"
#include "freshet/engine/graph/job_graph.hpp"
#include "freshet/engine/state/key_column.hpp"

// A string key is its own bytes, and any other key is its encoding.
namespace freshet::detail {

template <class Selector, class T>
concept SelectsKey = std::invocable<const Selector&, const T&> &&
                     is_key_type<Element<std::invoke_result_t<const Selector&, const T&>>>;

/// A wrong selector gets one sentence, and then a key type that draws no more errors.
template <class Selector, class T>
consteval auto key_identity() {
  if constexpr (SelectsKey<Selector, T>) {
    return std::type_identity<Element<std::invoke_result_t<const Selector&, const T&>>>{};
  } else {
    if constexpr (std::invocable<const Selector&, const T&>) {
      static_assert(
          false, "A key needs one spelling in bytes: use numbers, strings, or structs of those.");
    } else {
      static_assert(false,
                    "A key is a member pointer such as &T::id, or a function of (const T&).");
    }
    return std::type_identity<int>{};
  }
}

template <class Selector, class T>
using KeyOf = typename decltype(key_identity<Selector, T>())::type;

template <class T, class Selector>
  requires(!SelectsKey<Selector, T>)
engine::KeyExtractor make_key_extractor(const Selector& /*wrong*/) {
  key_identity<Selector, T>();
  return {};
}

template <class T, SelectsKey<T> Selector>
engine::KeyExtractor make_key_extractor(Selector selector) {
  return [selector = std::move(selector)](const engine::Batch& batch, engine::KeyColumn& keys) {
    using Key = KeyOf<Selector, T>;
    const auto& rows = static_cast<const Records<T>&>(batch).rows;
    keys.reset(rows.size());
    ByteWriter scratch;
    for (std::size_t row = 0; const T& record : rows) {
      const auto& key = std::invoke(selector, record);
      if constexpr (std::same_as<decltype(key), const std::string&>) {
        keys.set_string(row++, key);
      } else if constexpr (std::same_as<Key, std::string>) {
        keys.set(row++, key);
      } else if constexpr (std::integral<Key>) {
        keys.set(row++, {reinterpret_cast<const char*>(&key), sizeof key});
      } else {
        scratch.clear();
        encode(key, scratch);
        keys.set(row++, scratch.view());
      }
    }
    keys.seal();
  };
}

template <class Key>
Key decode_key(std::string_view bytes) {
  if constexpr (std::same_as<Key, std::string>) {
    return Key(bytes);
  } else {
    return from_bytes<Key>(bytes);
  }
}

}  // namespace freshet::detail
