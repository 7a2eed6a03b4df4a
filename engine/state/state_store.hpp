#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "freshet/engine/state/write_run.hpp"
#include "freshet/engine/storage/storage.hpp"

namespace freshet::engine {

/// An immutable file of a store's checkpoint. See proto::StateFile.
struct StoreFile {
  std::string name;
  std::string path;
  std::uint64_t size = 0;
  std::uint64_t checksum = 0;
};

/// An ordered map of byte strings on local disk, which is lost with its process. Keys are not
/// empty. One thread may read while another writes.
class StateStore {
 public:
  struct Row {
    std::string key;
    std::string value;
  };

  struct Page {
    std::vector<Row> rows;
    /// Whether rows of the range may follow. If so, `rows` is not empty.
    bool more = false;
  };

  /// Copies a checkpoint's files to paths that start with `prefix`, and lists them. It refers to
  /// the unchanged files of `previous`, the store's last checkpoint, and does not copy them again.
  /// It may run while the store is written, and must not outlive the store.
  using Upload = std::move_only_function<std::vector<StoreFile>(
      Storage& storage, const std::string& prefix, std::span<const StoreFile> previous)>;

  virtual ~StateStore() = default;

  /// Applies a sorted run. It may block for long.
  virtual void write(const WriteRun& run) = 0;

  virtual std::vector<std::optional<std::string>> get(std::span<const std::string> keys) = 0;

  /// Returns the first rows of [from, to): at most `max_rows`, and fewer if they are large.
  virtual Page scan(const std::string& from, const std::string& to, std::size_t max_rows) = 0;

  /// Fixes the present content. It may block for long, and never runs beside write().
  virtual Upload checkpoint() = 0;
  /// Whether another checkpoint may be smaller than the last, even if nothing is written.
  [[nodiscard]] virtual bool is_shrinking() const { return false; }
};

/// Opens the stores that lie beneath keyed state. It may be called from any thread.
class StateStoreFactory {
 public:
  virtual ~StateStoreFactory() = default;

  /// Opens a copy of the checkpoint that has these files, or an empty store if there are none. It
  /// may block for long. Throws Error if a file is missing or damaged.
  virtual std::unique_ptr<StateStore> open(Storage& storage, std::span<const StoreFile> files) = 0;
};

/// Calls `visit` with the rows of [from, to), a page at a time. It may suspend its fiber.
void scan_pages(StateStore& store, std::string from, const std::string& to,
                const std::function<void(std::span<const StateStore::Row>)>& visit);

/// As scan_pages(), for so many rows that the slot's other fibers must get their turns.
void scan_politely(StateStore& store, const std::string& from, const std::string& to,
                   const std::function<void(std::span<const StateStore::Row>)>& visit);

/// The least key above all that start with `prefix`, which has a byte below 0xff.
std::string prefix_end(std::string prefix);

}  // namespace freshet::engine
