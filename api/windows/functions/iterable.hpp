#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <type_traits>
#include <vector>

#include "freshet/engine/base/time.hpp"

namespace freshet {

template <class T>
struct TimestampedValue {
  T value;
  /// Or no_timestamp.
  Timestamp timestamp;
};

namespace detail {

/// Unique among the chunks of a key. None is 0.
using ChunkId = std::uint64_t;

/// Some of a window's records, never none.
template <class T>
struct Chunk {
  std::vector<TimestampedValue<T>> records;
  ChunkId next = 0;
};

template <class T>
class ChunkReader {
 public:
  virtual ~ChunkReader() = default;
  [[nodiscard]] virtual Chunk<T> read(ChunkId id) const = 0;
};

}  // namespace detail

/// A window's records in order of arrival, or the one result of its reduce or aggregate function.
/// They are read from state as they are needed, any number of times. It lasts for one call.
template <class T>
class Iterable {
 public:
  /// Gives copies, because it holds only the records near it.
  class Iterator {
   public:
    using iterator_concept = std::forward_iterator_tag;
    using iterator_category = std::input_iterator_tag;
    using value_type = T;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    explicit Iterator(const Iterable& range)
        : range_(&range), chunk_(range.first_), left_(range.size_) {}

    /// Const, so that `auto&` binds to it.
    // NOLINTNEXTLINE(readability-const-return-type)
    std::conditional_t<std::is_class_v<T>, const T, T> operator*() const { return *operator->(); }
    const T* operator->() const { return chunk_ ? &chunk_->records[index_].value : range_->only_; }

    Iterator& operator++() {
      if (--left_ > 0 && ++index_ == chunk_->records.size()) {
        chunk_ = range_->load(chunk_->next);
        index_ = 0;
      }
      return *this;
    }
    Iterator operator++(int) {
      Iterator before = *this;
      ++*this;
      return before;
    }
    bool operator==(const Iterator& other) const { return left_ == other.left_; }

   private:
    const Iterable* range_ = nullptr;
    std::shared_ptr<const detail::Chunk<T>> chunk_;
    std::size_t index_ = 0;
    std::size_t left_ = 0;
  };

  explicit Iterable(const T& only) : only_(&only), size_(1) {}
  Iterable(const detail::ChunkReader<T>& reader, detail::ChunkId first, std::size_t size)
      : reader_(&reader), first_(size == 0 ? nullptr : load(first)), size_(size) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] Iterator begin() const { return Iterator(*this); }
  [[nodiscard]] Iterator end() const { return {}; }
  /// It is not empty.
  [[nodiscard]] T front() const { return *begin(); }

  /// Calls `function(const T&)` on each record, which it only lends.
  template <class Function>
  void for_each(Function&& function) const {
    for (Iterator next = begin(); next != end(); ++next) function(*next.operator->());
  }

 private:
  [[nodiscard]] std::shared_ptr<const detail::Chunk<T>> load(detail::ChunkId id) const {
    return std::make_shared<const detail::Chunk<T>>(reader_->read(id));
  }

  const T* only_ = nullptr;
  const detail::ChunkReader<T>* reader_ = nullptr;
  std::shared_ptr<const detail::Chunk<T>> first_;
  std::size_t size_;
};

}  // namespace freshet
