#include "freshet/api/testing/input.hpp"

#include "freshet/api/testing/job/test_job.hpp"

namespace freshet::testing {

void AnyInput::watermark(Timestamp time) const { job_->give(*feed_, time); }
void AnyInput::idle() const { job_->give(*feed_, Feed::Mark::idle); }
void AnyInput::caught_up() const { job_->give(*feed_, Feed::Mark::caught_up); }
void AnyInput::end() const { job_->give(*feed_, Feed::Mark::end); }

void AnyInput::emit(std::unique_ptr<engine::Batch> batch) const {
  job_->give(*feed_, std::move(batch));
}

}  // namespace freshet::testing
