#include "freshet/api/testing/platform/memory_storage.hpp"

#include <algorithm>
#include <format>
#include <ranges>
#include <utility>

#include "freshet/engine/base/error.hpp"

namespace freshet::testing {
namespace {

std::string without_final_slash(std::string path) {
  if (path.ends_with('/')) path.pop_back();
  return path;
}

class MemoryStorage final : public Storage {
 public:
  MemoryStorage(Files& files, std::string root) : files_(files), root_(std::move(root)) {}

  [[nodiscard]] std::string uri() const override { return root_; }

  void put(const std::string& path, std::string_view content) override {
    files_[resolve(path)] = content;
  }

  bool put_if_absent(const std::string& path, std::string_view content) override {
    return files_.emplace(resolve(path), content).second;
  }

  std::optional<std::string> get_range(const std::string& path, std::uint64_t offset,
                                       std::size_t length) override {
    const auto found = files_.find(resolve(path));
    if (found == files_.end()) return std::nullopt;
    return found->second.substr(std::min(offset, found->second.size()), length);
  }

  std::vector<StorageEntry> list(const std::string& folder) override {
    const std::string parent = resolve(folder);
    std::vector<StorageEntry> entries;
    for (const auto& [path, content] : below(parent)) {
      const std::size_t start = parent.size() + 1;
      const std::size_t slash = path.find('/', start);
      const bool is_folder = slash != std::string::npos;
      StorageEntry entry{path.substr(start, slash - start), is_folder,
                         is_folder ? 0 : content.size()};
      if (entries.empty() || entries.back() != entry) entries.push_back(std::move(entry));
    }
    std::ranges::sort(entries, {}, &StorageEntry::name);
    return entries;
  }

  void remove(const std::string& path) override {
    const std::string target = resolve(path);
    files_.erase(target);
    const auto inside = below(target);
    files_.erase(inside.begin(), inside.end());
  }

 private:
  [[nodiscard]] std::string resolve(const std::string& path) const {
    if (path.starts_with('/') || std::format("/{}/", path).contains("/../")) {
      throw Error(std::format("the path '{}' is not inside {}", path, root_));
    }
    return without_final_slash(std::format("{}/{}", root_, path));
  }

  std::ranges::subrange<Files::iterator> below(const std::string& folder) {
    constexpr char after_slash = '/' + 1;
    return {files_.lower_bound(folder + '/'), files_.lower_bound(folder + after_slash)};
  }

  Files& files_;
  std::string root_;
};

}  // namespace

std::shared_ptr<Storage> open_memory_storage(Files& files, const std::string& uri) {
  return std::make_shared<MemoryStorage>(files, without_final_slash(uri));
}

}  // namespace freshet::testing
