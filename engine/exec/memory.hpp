#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace freshet {

/// Divides a worker's one memory setting. The fixed shares cover RocksDB and the channels; state
/// caches and sink buffers compete for the managed share; the rest is left to code and stacks.
class MemoryBudget {
 public:
  explicit MemoryBudget(std::size_t total_bytes) : total_(total_bytes) {}

  [[nodiscard]] std::size_t store_bytes() const { return total_ / 8; }
  [[nodiscard]] std::size_t channel_bytes() const { return total_ / 16; }
  [[nodiscard]] std::size_t managed_bytes() const { return total_ / 8 * 5; }

  /// Caps each state cache, for tests. At 0, all keys leave memory after every batch.
  void limit_state_caches(std::size_t bytes) { cache_limit_ = bytes; }
  [[nodiscard]] std::size_t state_cache_limit() const { return cache_limit_; }

  /// How often a key with state has left a cache for the disk.
  [[nodiscard]] std::uint64_t spilled_keys() const { return spilled_keys_; }
  void count_spilled_keys(std::size_t keys) { spilled_keys_ += keys; }

 private:
  friend class MemoryReservation;

  std::size_t total_;
  std::atomic<std::size_t> used_ = 0;
  std::atomic<std::size_t> holders_ = 0;
  std::atomic<std::size_t> cache_limit_ = std::numeric_limits<std::size_t>::max();
  std::atomic<std::uint64_t> spilled_keys_ = 0;
};

/// One holder's part of the managed memory. A holder may use whatever the others leave, and is
/// always entitled to an equal share. It reports what it holds, and sheds what is over its limit.
class MemoryReservation {
 public:
  explicit MemoryReservation(MemoryBudget& budget);
  MemoryReservation(const MemoryReservation&) = delete;
  MemoryReservation& operator=(const MemoryReservation&) = delete;
  ~MemoryReservation();

  /// Records how much is held now. Call it once a batch, not once a record.
  void resize(std::size_t bytes);

  [[nodiscard]] std::size_t size() const { return size_; }
  /// The most that this holder should hold. It changes as the others grow and shrink.
  [[nodiscard]] std::size_t limit() const;

 private:
  MemoryBudget& budget_;
  std::size_t size_ = 0;
};

}  // namespace freshet
