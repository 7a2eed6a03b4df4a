#include "freshet/engine/checkpoint/checkpoint_store.hpp"

#include <algorithm>
#include <charconv>
#include <format>
#include <set>
#include <utility>

#include "freshet/engine/base/log.hpp"
#include "freshet/engine/checkpoint/metadata_file.hpp"
#include "freshet/engine/checkpoint/state_files.hpp"

namespace freshet::engine {
namespace {

std::string record_path(std::uint64_t position) { return std::format("log/{}", position); }

/// The positions that the log holds, in order.
std::vector<std::uint64_t> list_log(Storage& storage) {
  std::vector<std::uint64_t> positions;
  for (const StorageEntry& entry : storage.list("log")) {
    std::uint64_t position = 0;
    std::from_chars(entry.name.data(), entry.name.data() + entry.name.size(), position);
    if (entry.name == std::to_string(position)) positions.push_back(position);
  }
  std::ranges::sort(positions);
  return positions;
}

struct Head {
  /// 0 if the log is empty.
  std::uint64_t next_position = 0;
  proto::LogRecord record;
};

Head read_head(Storage& storage) {
  const auto positions = list_log(storage);
  if (positions.empty()) return {};
  auto record = read_metadata<proto::LogRecord>(storage, record_path(positions.back()));
  if (!record) throw TransientError(std::format("another master is writing to {}", storage.uri()));
  return {.next_position = positions.back() + 1, .record = *std::move(record)};
}

void list_files(Storage& storage, const std::string& folder, std::vector<std::string>& paths) {
  for (const StorageEntry& entry : storage.list(folder)) {
    std::string path = std::format("{}/{}", folder, entry.name);
    if (entry.is_folder) {
      list_files(storage, path, paths);
    } else {
      paths.push_back(std::move(path));
    }
  }
}

std::vector<std::string> files_of(const proto::Checkpoint& checkpoint) {
  std::vector<std::string> paths = shared_paths(checkpoint);
  paths.push_back(record_path(checkpoint.id()));
  return paths;
}

/// A put-if-absent whose unknown outcome is settled by reading, where that can tell.
bool create(Storage& storage, const std::string& path, const std::string& content) {
  try {
    return storage.put_if_absent(path, content);
  } catch (const TransientError&) {
    if (storage.get(path) != content) throw;
  }
  // It is visible, but only a write that returns promises that it will last.
  static_cast<void>(storage.put_if_absent(path, content));
  return true;
}

}  // namespace

CheckpointStore::CheckpointStore(std::shared_ptr<Storage> storage, std::uint64_t master,
                                 std::size_t keep)
    : storage_(std::move(storage)), master_(master), keep_(keep) {}

CheckpointStore::Claim CheckpointStore::begin_attempt() {
  auto [next_position, record] = read_head(*storage_);
  if (record.finished()) return {.attempt = record.attempt(), .finished = true};
  if (has_claimed_ && (next_position == 0 || record.master() != master_)) throw superseded();

  next_position_ = next_position;
  record.clear_checkpoint();
  record.set_master(master_);
  record.set_attempt(record.attempt() + 1);
  if (!try_append(record)) {
    throw TransientError(std::format("{} changed while it was being claimed", storage_->uri()));
  }
  has_claimed_ = true;
  return {.attempt = head_.attempt(), .restored = load_retained()};
}

void CheckpointStore::complete(proto::Checkpoint checkpoint) {
  checkpoint.set_id(next_position_);
  files_[checkpoint.id()] = files_of(checkpoint);
  while (files_.size() > keep_) files_.erase(files_.begin());

  proto::LogRecord record = head_;
  record.clear_retained();
  for (const auto& [id, files] : files_) record.add_retained(id);
  *record.mutable_checkpoint() = std::move(checkpoint);
  append(record);
}

void CheckpointStore::finish() {
  proto::LogRecord record = head_;
  record.set_finished(true);
  append(record);
}

void CheckpointStore::collect_garbage() {
  std::set<std::string> needed{record_path(next_position_ - 1)};
  for (const auto& [id, files] : files_) needed.insert(files.begin(), files.end());
  try {
    for (const std::string& path : std::exchange(deletable_, {})) {
      if (!needed.contains(path)) storage_->remove(path);
    }
  } catch (const Error& error) {
    log::warn("Old checkpoint files stay until the next checkpoint: {}", error.what());
  }
}

bool CheckpointStore::try_append(const proto::LogRecord& record) {
  deletable_.clear();
  std::vector<std::string> existing;
  list_files(*storage_, "log", existing);
  list_files(*storage_, "shared", existing);
  if (!create(*storage_, record_path(next_position_), encode_metadata(record))) return false;

  // The position was also free if a successor had used it and deleted it again, or the whole run.
  const auto positions = list_log(*storage_);
  const bool follows = next_position_ == 0 || std::ranges::contains(positions, next_position_ - 1);
  if (!follows || positions.empty() || positions.back() != next_position_) return false;

  ++next_position_;
  head_ = record;
  head_.clear_checkpoint();
  deletable_ = std::move(existing);
  return true;
}

void CheckpointStore::append(const proto::LogRecord& record) {
  if (!try_append(record)) throw superseded();
}

std::optional<proto::Checkpoint> CheckpointStore::load_retained() {
  files_.clear();
  std::optional<proto::Checkpoint> newest;
  for (const std::uint64_t id : head_.retained()) {
    try {
      auto record = read_metadata<proto::LogRecord>(*storage_, record_path(id));
      if (!record || record->checkpoint().id() != id) {
        throw Error(std::format("checkpoint {} is missing from {}", id, storage_->uri()));
      }
      files_[id] = files_of(record->checkpoint());
      newest = std::move(*record->mutable_checkpoint());
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::permanent || id == *head_.retained().rbegin()) throw;
      log::warn("Dropping the old checkpoint {}: {}", id, error.what());
    }
  }
  return newest;
}

Error CheckpointStore::superseded() const {
  return Error(std::format("another master has taken over or removed {}", storage_->uri()));
}

bool has_progress(Storage& storage) {
  const proto::LogRecord head = read_head(storage).record;
  return !head.finished() && !head.retained().empty();
}

}  // namespace freshet::engine
