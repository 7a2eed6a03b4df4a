#include "freshet/socket/socket_text_source.hpp"

#include <algorithm>
#include <format>
#include <optional>
#include <utility>

#include "freshet/api/environment.hpp"
#include "freshet/socket/connection.hpp"
#include "freshet/socket/line_splitter.hpp"

namespace freshet {
namespace {

using detail::Connection;

std::string address_of(const SocketOptions& options) {
  return options.host.contains(':') ? std::format("[{}]:{}", options.host, options.port)
                                    : std::format("{}:{}", options.host, options.port);
}

class SocketReader final : public SplitReader<std::string, SocketSplit> {
 public:
  SocketReader(const SocketOptions& options, RuntimeContext& context, SocketSplit split)
      : options_(options),
        address_(address_of(options)),
        platform_(context.platform()),
        wake_(context.wake_signal()),
        split_(split) {}

  ReadResult read(Collector<std::string>& out, std::size_t max_records) override {
    if (!session_) {
      if (platform_.now() < connect_at_) return ReadResult::paused_until(connect_at_);
      session_.emplace(options_, address_, wake_);
    }
    for (std::size_t count = 0; count < max_records; ++count) {
      const std::optional<std::string_view> line = session_->lines.next();
      if (!line) return receive();
      out.collect(std::string(*line));
      ++split_.lines;
    }
    return ReadResult::more();
  }

  [[nodiscard]] SocketSplit position() const override { return split_; }

 private:
  /// No line spans two connections.
  struct Session {
    Session(const SocketOptions& options, const std::string& address, const Signal& wake)
        : connection(options.host, static_cast<std::uint16_t>(options.port),
                     options.connect_timeout, wake),
          lines(options.delimiter, options.max_line_bytes, address) {}

    Connection connection;
    detail::LineSplitter lines;
  };

  /// Comes when no whole line is left.
  ReadResult receive() {
    detail::LineSplitter& lines = session_->lines;
    const Connection::Read read = session_->connection.read();
    switch (read.state) {
      case Connection::State::connecting:
        return ReadResult::paused_until(SteadyTime::max());
      case Connection::State::open:
        lines.append(read.bytes);
        return read.bytes.empty() ? ReadResult::caught_up() : ReadResult::more();
      case Connection::State::closed:
        lines.end();
        if (lines.pending_bytes() > 0) return ReadResult::more();
        return may_retry() ? retry(std::format("{} closed the connection", address_))
                           : ReadResult::end();
      case Connection::State::unreachable:
        return retry_or_throw(Error(std::format("cannot connect to {}: {}", address_, read.cause)));
      case Connection::State::broken:
        break;
    }
    const char* loss = lines.pending_bytes() > 0 ? ", and its unfinished last line is dropped" : "";
    return retry_or_throw(TransientError(
        std::format("the connection to {} broke{}: {}", address_, loss, read.cause)));
  }

  [[nodiscard]] bool may_retry() const {
    return options_.max_retries == -1 || retries_ < options_.max_retries;
  }

  ReadResult retry_or_throw(const Error& error) {
    if (!may_retry()) throw Error(error);
    return retry(error.what());
  }

  ReadResult retry(std::string_view reason) {
    log::warn("{}; connecting again in {}ms", reason, options_.retry_delay.count());
    ++retries_;
    session_.reset();
    connect_at_ = platform_.now() + options_.retry_delay;
    return ReadResult::paused_until(connect_at_);
  }

  const SocketOptions& options_;
  std::string address_;
  Platform& platform_;
  Signal wake_;
  SocketSplit split_;
  std::optional<Session> session_;
  SteadyTime connect_at_ = SteadyTime::min();
  std::int64_t retries_ = 0;
};

void require(bool holds, std::string_view rule) {
  if (!holds) throw Error(std::format("a socket source's {}", rule));
}

bool is_within_a_day(Duration duration) {
  return duration > Duration::zero() && duration <= std::chrono::days(1);
}

}  // namespace

SocketTextSource::SocketTextSource(SocketOptions options) : options_(std::move(options)) {
  const SocketOptions& o = options_;
  const bool has_port = std::ranges::count(o.host, ':') == 1;
  require(!o.host.empty() && !has_port && o.host.find_first_of("/@[") == std::string::npos,
          "host must be a bare name or address, with no port, brackets or scheme");
  require(o.port >= 1 && std::in_range<std::uint16_t>(o.port),
          std::format("port must be from 1 to 65535, not {}", o.port));
  require(!o.delimiter.empty(), "delimiter cannot be empty");
  require(o.max_retries >= -1,
          std::format("max_retries must be a count, or -1 for no end, not {}", o.max_retries));
  require(is_within_a_day(o.retry_delay), "retry_delay must be from 1ms to a day");
  require(is_within_a_day(o.connect_timeout), "connect_timeout must be from 1ms to a day");
}

std::vector<SocketSplit> SocketTextSource::enumerate_splits(RuntimeContext& /*context*/,
                                                            std::size_t /*readers*/) const {
  return {SocketSplit{}};
}

std::unique_ptr<SplitReader<std::string, SocketSplit>> SocketTextSource::create_reader(
    RuntimeContext& context, SocketSplit split) const {
  if (context.attempt() > 1) {
    log::warn("the job has restarted, so any lines that {} sent after the first {} are lost",
              address_of(options_), split.lines);
  }
  return std::make_unique<SocketReader>(options_, context, split);
}

// Defined here, so that api/ needs no socket.
OperatorStream<std::string> Environment::socket_text_stream(std::string host, std::int64_t port,
                                                            std::string delimiter,
                                                            std::int64_t max_retries) {
  SocketTextSource source({.host = std::move(host),
                           .port = port,
                           .delimiter = std::move(delimiter),
                           .max_retries = max_retries});
  return from_single_source(std::move(source), "Socket");
}

}  // namespace freshet
