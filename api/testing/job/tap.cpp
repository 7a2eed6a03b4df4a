#include "freshet/api/testing/job/tap.hpp"

#include "freshet/engine/task/operator_context.hpp"

namespace freshet::testing {
namespace {

class Gatherer final : public engine::Operator {
 public:
  explicit Gatherer(Tap& tap) : tap_(tap) {}

  void attach(engine::OperatorContext& task) override { tap_.progress = {task.watermark()}; }

  void process(std::size_t /*input*/, engine::Batch& batch) override {
    tap_.records->take_rows(batch, 0, batch.size());
  }

  engine::Progress output_progress(const engine::Progress& reached) override {
    tap_.progress = reached;
    return reached;
  }

  void finish() override { tap_.progress = {end_of_time}; }
  void flush() override {}

 private:
  Tap& tap_;
};

}  // namespace

std::unique_ptr<engine::Operator> Tap::make_operator() { return std::make_unique<Gatherer>(*this); }

}  // namespace freshet::testing
