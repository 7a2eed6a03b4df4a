#include "tests/sim/node.hpp"

#include <chrono>
#include <format>
#include <utility>

#include "freshet/api/testing/platform/memory_state_store.hpp"
#include "freshet/engine/base/error.hpp"
#include "freshet/engine/exec/fiber.hpp"
#include "freshet/engine/exec/signal.hpp"

namespace freshet::sim {
namespace {

using namespace std::chrono_literals;

/// As real I/O does, it takes a while and ignores interrupts.
void spend(const Scheduler& scheduler, SteadyTime::duration span) {
  const SteadyTime end = scheduler.now() + span;
  const Signal over;
  this_fiber::executor()->post_at(end, [over] { over.notify(); });
  while (scheduler.now() < end) over.wait_uninterruptibly();
}

/// The world's files as a node reaches them.
class RemoteStorage final : public Storage {
 public:
  RemoteStorage(Node& node, const std::string& uri)
      : node_(node), files_(open_memory_storage(node.world().files, uri)) {}

  [[nodiscard]] std::string uri() const override { return files_->uri(); }

  void put(const std::string& path, std::string_view content) override {
    write("put", path, [&] { files_->put(path, content); });
  }

  bool put_if_absent(const std::string& path, std::string_view content) override {
    bool created = false;
    write("put", path, [&] { created = files_->put_if_absent(path, content); });
    return created;
  }

  std::optional<std::string> get_range(const std::string& path, std::uint64_t offset,
                                       std::size_t length) override {
    travel();
    return files_->get_range(path, offset, length);
  }

  std::vector<StorageEntry> list(const std::string& folder) override {
    travel();
    return files_->list(folder);
  }

  void remove(const std::string& path) override {
    write("remove", path, [&] { files_->remove(path); });
  }

 private:
  void check_alive() const {
    if (!node_.alive()) throw TransientError(node_.name() + " has crashed");
  }

  void travel() const {
    spend(node_.world().scheduler, node_.world().latency(500us));
    check_alive();
  }

  template <class Apply>
  void write(std::string_view verb, const std::string& path, Apply apply) {
    travel();
    Point point{node_, Point::Effect::write, false, std::format("{} {}/{}", verb, uri(), path)};
    node_.world().reach(point);
    check_alive();
    apply();
    point.after = true;
    node_.world().reach(point);
    travel();
  }

  Node& node_;
  std::shared_ptr<Storage> files_;
};

}  // namespace

Node::Node(World& world, std::string name)
    : world_(world), name_(std::move(name)), executor_(world.scheduler.make_executor(*this)) {}

Timestamp Node::wall_time() {
  constexpr Timestamp dawn = std::chrono::sys_days(2026y / 1 / 1);
  return dawn + std::chrono::floor<Duration>(now().time_since_epoch()) + skew_;
}

std::unique_ptr<Executor> Node::make_executor(std::string /*name*/) {
  return world_.scheduler.make_executor(*this);
}

std::shared_ptr<Storage> Node::open_storage(const std::string& uri) {
  return std::make_shared<RemoteStorage>(*this, uri);
}

std::unique_ptr<engine::StateStoreFactory> Node::make_state_stores(const std::string& /*directory*/,
                                                                   std::size_t /*memory_bytes*/) {
  return testing::make_memory_stores();
}

}  // namespace freshet::sim
