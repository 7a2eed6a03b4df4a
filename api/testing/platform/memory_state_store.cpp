#include "freshet/api/testing/platform/memory_state_store.hpp"

#include <format>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace freshet::testing {
namespace {

/// Each checkpoint adds one file of changes, and every few replace all files with one.
class MemoryStateStore final : public engine::StateStore {
 public:
  MemoryStateStore(Storage& storage, std::span<const engine::StoreFile> files)
      : file_count_(files.size()) {
    for (const engine::StoreFile& file : files) {
      const auto content = storage.get(file.path);
      if (!content) throw Error(std::format("{} is missing", file.path));
      if (stable_hash(*content) != file.checksum) {
        throw Error(std::format("{} is damaged", file.path));
      }
      for (ByteReader in(*content); !in.at_end();) apply(read_change(in));
    }
    changes_.clear();
  }

  void write(const engine::WriteRun& run) override {
    const std::scoped_lock lock(mutex_);
    for (const std::string& prefix : run.erased_prefixes()) {
      for (auto row = rows_.lower_bound(prefix);
           row != rows_.end() && row->first.starts_with(prefix);) {
        apply({.key = (row++)->first});
      }
    }
    for (std::size_t i = 0; i < run.size(); ++i) {
      if (i > 0 && run[i - 1].key >= run[i].key) throw Error("a run is not strictly ordered");
      apply(run[i]);
    }
  }

  std::vector<std::optional<std::string>> get(std::span<const std::string> keys) override {
    const std::scoped_lock lock(mutex_);
    std::vector<std::optional<std::string>> found;
    for (const std::string& key : keys) {
      const auto row = rows_.find(key);
      found.push_back(row == rows_.end() ? std::nullopt : std::optional(row->second));
    }
    return found;
  }

  Page scan(const std::string& from, const std::string& to, std::size_t max_rows) override {
    const std::scoped_lock lock(mutex_);
    Page page;
    for (auto row = rows_.lower_bound(from); row != rows_.end() && row->first < to; ++row) {
      page.more = page.rows.size() == max_rows;
      if (page.more) break;
      page.rows.push_back({.key = row->first, .value = row->second});
    }
    return page;
  }

  Upload checkpoint() override {
    constexpr std::size_t most_files = 3;
    const std::scoped_lock lock(mutex_);
    if (file_count_ == most_files) {
      file_count_ = 0;
      changes_.clear();
      for (const auto& [key, value] : rows_) log({.key = key, .value = value});
    }
    return [kept = file_count_++, content = changes_.take()](
               Storage& storage, const std::string& prefix,
               std::span<const engine::StoreFile> previous) {
      std::vector<engine::StoreFile> files(std::from_range, previous.first(kept));
      const std::string name = std::format("{}.changes", kept);
      storage.put(prefix + name, content);
      files.push_back({.name = name,
                       .path = prefix + name,
                       .size = content.size(),
                       .checksum = stable_hash(content)});
      return files;
    };
  }

 private:
  using Change = engine::WriteRun::Change;

  static Change read_change(ByteReader& in) {
    Change change{.key = in.read_string()};
    if (in.read_fixed<bool>()) change.value = in.read_string();
    return change;
  }

  void log(const Change& change) {
    changes_.write_string(change.key);
    changes_.write_fixed(change.value.has_value());
    if (change.value) changes_.write_string(*change.value);
  }

  void apply(const Change& change) {
    log(change);
    if (change.value) {
      rows_[std::string(change.key)] = *change.value;
    } else {
      rows_.erase(std::string(change.key));
    }
  }

  std::mutex mutex_;
  std::map<std::string, std::string> rows_;
  /// Since the last checkpoint.
  ByteWriter changes_;
  std::size_t file_count_;
};

}  // namespace

std::unique_ptr<engine::StateStoreFactory> make_memory_stores() {
  struct Factory final : engine::StateStoreFactory {
    std::unique_ptr<engine::StateStore> open(Storage& storage,
                                             std::span<const engine::StoreFile> files) override {
      return std::make_unique<MemoryStateStore>(storage, files);
    }
  };
  return std::make_unique<Factory>();
}

}  // namespace freshet::testing
