#include "freshet/api/testing/output.hpp"

#include "freshet/api/testing/job/test_job.hpp"

namespace freshet::testing {

std::size_t AnyOutput::size() const {
  job_->observe();
  return tap_->records->size();
}

Timestamp AnyOutput::watermark() const {
  job_->observe();
  return tap_->progress.watermark;
}

bool AnyOutput::idle() const {
  job_->observe();
  return tap_->progress.idle;
}

std::unique_ptr<engine::Batch> AnyOutput::take_batch() const {
  job_->observe();
  return std::exchange(tap_->records, tap_->records->make_empty());
}

}  // namespace freshet::testing
