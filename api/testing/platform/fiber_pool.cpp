#include "freshet/api/testing/platform/fiber_pool.hpp"

#include <algorithm>
#include <utility>

#include "freshet/engine/exec/fiber.hpp"
#include "freshet/engine/exec/signal.hpp"

namespace freshet::testing {

class FiberPool::Member {
 public:
  explicit Member(Platform& platform)
      : executor_(platform.make_executor("pool")), fiber_(*executor_, [this] { serve(); }) {}
  Member(const Member&) = delete;
  Member& operator=(const Member&) = delete;
  ~Member() {
    stopping_ = true;
    wake_.notify();
    fiber_.join();
  }

  [[nodiscard]] bool idle() const { return !work_; }

  void give(Callback work) {
    work_ = std::move(work);
    wake_.notify();
  }

 private:
  void serve() {
    while (work_ || !stopping_) {
      if (work_) {
        work_();
        work_ = nullptr;
      } else {
        wake_.wait();
      }
    }
  }

  Callback work_;
  Signal wake_;
  bool stopping_ = false;
  std::unique_ptr<Executor> executor_;
  Fiber fiber_;
};

FiberPool::FiberPool(Platform& platform) : platform_(platform) {}

FiberPool::~FiberPool() { stop(); }

void FiberPool::run(Callback work) {
  const auto idle = std::ranges::find_if(members_, &Member::idle);
  Member& member =
      idle != members_.end() ? **idle : *members_.emplace_back(std::make_unique<Member>(platform_));
  member.give(std::move(work));
}

void FiberPool::stop() {
  // Work that is waited for may ask for more.
  while (!members_.empty()) std::exchange(members_, {}).clear();
}

}  // namespace freshet::testing
