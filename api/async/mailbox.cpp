#include "freshet/api/async/mailbox.hpp"

namespace freshet::detail {

AnswerMailbox::AnswerMailbox(Signal wake) : wake_(std::move(wake)) {}

void AnswerMailbox::post(Answer answer) {
  {
    const std::scoped_lock lock(mutex_);
    if (closed_) return;
    answers_.push_back(std::move(answer));
    if (answers_.size() > 1) return;
    has_answers_.store(true, std::memory_order_release);
  }
  wake_.notify();
}

void AnswerMailbox::take(std::vector<Answer>& answers) {
  const std::scoped_lock lock(mutex_);
  answers.swap(answers_);
  has_answers_.store(false, std::memory_order_release);
}

void AnswerMailbox::close() {
  in_place_ = nullptr;
  std::vector<Answer> dropped;
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  dropped.swap(answers_);
}

}  // namespace freshet::detail
