#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <typeinfo>
#include <utility>

#include "freshet/api/state/stored_type.hpp"
#include "freshet/engine/state/keyed_backend.hpp"

namespace freshet::detail {

[[noreturn]] void throw_changed_while_lent(std::string_view state);
[[noreturn]] void throw_missing_element(std::string_view state);

/// A value under a time to live, with the time of its last use. The stamp is encoded first.
template <class V>
struct Stamped {
  Timestamp stamp = no_timestamp;
  V value{};
};

/// The user's type in a column whose elements are T.
template <class T>
struct Unstamped : std::type_identity<T> {};
template <class V>
struct Unstamped<Stamped<V>> : std::type_identity<V> {};

template <class T>
engine::StateFormat format_of(std::string_view name, std::string_view kind,
                              std::optional<TimeDomain> stamps, std::string_view key_type = {}) {
  return {.name = std::string(name),
          .kind = std::string(kind),
          .key_type = std::string(key_type),
          .value_type = descriptor_of<typename Unstamped<T>::type>(),
          .stamps = stamps};
}

/// How to read the values of one stored format.
struct Reading {
  /// Set if their type is an earlier one.
  std::optional<Migration> migration;
  std::optional<TimeDomain> stamps;
};

Reading reading_of(const engine::StateFormat& stored, const engine::StateFormat& declared);

/// What the columns of values, lists and maps have in common. Their operations apply to the
/// selected key.
template <class Cell>
class TypedColumn : public engine::CellColumn<Cell> {
 public:
  TypedColumn(engine::StateCache& cache, engine::StateFormat format)
      : engine::CellColumn<Cell>(std::move(format)), cache_(cache) {}

  void accept(const engine::StateFormat& older) final {
    readings_.try_emplace(older.id(), reading_of(older, this->format()));
  }

  [[nodiscard]] bool is_lent() const { return lent_; }

 protected:
  /// While one exists, a user's function holds a reference into the column, which must not change.
  class Loan {
   public:
    explicit Loan(TypedColumn& column)
        : lent_(column.lent_), was_lent_(std::exchange(column.lent_, true)) {}
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan() { lent_ = was_lent_; }

   private:
    bool& lent_;
    bool was_lent_;
  };

  [[nodiscard]] engine::StateCache& cache() const { return cache_; }

  Cell& selected_cell() { return this->cell(cache_.selected()); }

  /// The selected key's slot, whose cell may now be changed.
  engine::Slot touch() {
    if (lent_) [[unlikely]]
      throw_changed_while_lent(this->format().name);
    return cache_.touch();
  }

  [[nodiscard]] engine::ElementRows element_rows(engine::Slot slot) const {
    return cache_.element_rows(slot, *this);
  }

  /// Reads the next value, which was stored in that format.
  template <class T>
  [[nodiscard]] T read(ByteReader& in, engine::FormatId format) const {
    return format == this->id() ? decoded<T>(in) : read_older<T>(in, readings_.at(format));
  }

  /// Notes bytes that a list or a map has taken on.
  void count_growth(std::size_t bytes) { growth_ += bytes; }

  /// Keeps memory within its limit in the middle of a batch. It may take elements from any cell.
  void make_room() {
    if (growth_ < cache_.growth_step()) [[likely]]
      return;
    growth_ = 0;
    // What grows a little in each batch is left to release(), which spills more wisely.
    if (std::exchange(growing_batch_, cache_.batch_number()) == cache_.batch_number()) {
      cache_.shed_if_full(*this);
    }
  }

 private:
  template <class T>
  T read_older(ByteReader& in, const Reading& reading) const {
    using V = Unstamped<T>::type;
    const Timestamp stamp = reading.stamps ? decoded<Timestamp>(in) : no_timestamp;
    V value = read_stored<V>(in, reading.migration ? &*reading.migration : nullptr);
    if constexpr (std::is_same_v<T, V>) {
      return value;
    } else {
      return {reading.stamps == this->format().stamps ? stamp : no_timestamp, std::move(value)};
    }
  }

  engine::StateCache& cache_;
  bool lent_ = false;
  std::size_t growth_ = 0;
  std::uint64_t growing_batch_ = 0;
  std::map<engine::FormatId, Reading> readings_;
};

/// Calls a function when it is destroyed.
template <class Function>
class Finally {
 public:
  explicit Finally(Function function) : function_(std::move(function)) {}
  Finally(const Finally&) = delete;
  Finally& operator=(const Finally&) = delete;
  ~Finally() { function_(); }

 private:
  Function function_;
};

/// Returns the column of that name, which is added on first use.
template <class Column>
Column& declare_column(engine::KeyedBackend& backend, std::string_view name) {
  engine::StateColumn* column = backend.cache().columns().find(name);
  if (column == nullptr) return backend.cache().columns().add<Column>(backend.cache(), name);
  if (typeid(*column) != typeid(Column)) throw_redeclared(name);
  return static_cast<Column&>(*column);
}

}  // namespace freshet::detail
