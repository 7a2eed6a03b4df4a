// Coroutines and the socket source, against servers of the test's own on loopback.

#include <atomic>
#include <format>
#include <functional>
#include <random>
#include <thread>

#include <boost/asio/connect.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>

#include "freshet/api/async/coroutine.hpp"
#include "freshet/api/testing/harness.hpp"
#include "freshet/socket/line_splitter.hpp"
#include "freshet/socket/socket_text_source.hpp"
#include "tests/api/support.hpp"

namespace freshet::test {
namespace {

namespace asio = boost::asio;
using asio::awaitable;
using asio::ip::tcp;
using testing::Harness;

constexpr const char* loopback = "127.0.0.1";

/// Runs a coroutine for each connection, with its number from 0.
class Server {
 public:
  using Session = std::function<awaitable<void>(tcp::socket, int)>;

  explicit Server(Session session) : session_(std::move(session)) {
    asio::co_spawn(context_, accept(), asio::detached);
    thread_ = std::jthread([this] { context_.run(); });
  }
  ~Server() { context_.stop(); }

  [[nodiscard]] tcp::endpoint endpoint() const { return endpoint_; }
  [[nodiscard]] int port() const { return endpoint_.port(); }

 private:
  awaitable<void> accept() {
    for (int number = 0;; ++number) {
      tcp::socket socket = co_await acceptor_.async_accept();
      asio::co_spawn(context_, session_(std::move(socket), number), asio::detached);
    }
  }

  Session session_;
  asio::io_context context_;
  tcp::acceptor acceptor_{context_, {asio::ip::make_address(loopback), 0}};
  tcp::endpoint endpoint_ = acceptor_.local_endpoint();
  std::jthread thread_;
};

awaitable<void> send(tcp::socket& socket, std::string text) {
  co_await asio::async_write(socket, asio::buffer(text));
}

awaitable<std::string> read_line(tcp::socket& socket) {
  std::string text;
  text.resize(co_await asio::async_read_until(socket, asio::dynamic_buffer(text), '\n') - 1);
  co_return text;
}

awaitable<void> sleep(Duration duration) {
  asio::steady_timer timer(co_await asio::this_coro::executor, duration);
  co_await timer.async_wait();
}

/// Answers a line with the same and "!", or never if it is "silence".
awaitable<void> shout(tcp::socket socket, int) {
  const std::string line = co_await read_line(socket);
  if (line == "silence") co_await read_line(socket);
  co_await send(socket, line + "!\n");
}

awaitable<std::string> ask(tcp::endpoint server, std::string word) {
  tcp::socket socket(co_await asio::this_coro::executor);
  co_await socket.async_connect(server);
  co_await send(socket, word + "\n");
  co_return co_await read_line(socket);
}

struct Tally {
  std::atomic<int> started = 0;
  std::atomic<int> aborted = 0;
  std::atomic<int> closed = 0;
};

class Shouter final : public CoroutineFunction<std::string, std::string> {
 public:
  Shouter(tcp::endpoint server, Tally& tally) : server_(std::move(server)), tally_(&tally) {}

  void open(RuntimeContext&, const asio::any_io_executor& executor) override {
    client_ = std::make_shared<tcp::socket>(executor);
  }

  awaitable<std::string> async_invoke(std::string word) override {
    ++tally_->started;
    try {
      co_return co_await ask(server_, word);
    } catch (const boost::system::system_error& error) {
      if (error.code() == asio::error::operation_aborted) ++tally_->aborted;
      throw;
    }
  }

  void timeout(const std::string& word, const ResultFuture<std::string>& result) override {
    result.complete(word + "?");
  }

  void close() override { ++tally_->closed; }

 private:
  tcp::endpoint server_;
  Tally* tally_;
  /// Must be destroyed before its event loop.
  std::shared_ptr<tcp::socket> client_;
};

void eventually(const auto& condition) {
  for (int tries = 0; !condition(); ++tries) {
    REQUIRE(tries < 60'000);
    std::this_thread::sleep_for(1ms);
  }
}

TEST_CASE("coroutines ask a server, in order, and again where it hangs up") {
  const Server server([](tcp::socket socket, int number) -> awaitable<void> {
    if (number % 5 != 0) co_await shout(std::move(socket), number);
  });
  Environment env = make_environment(1);
  Strings words;
  Strings expected;
  for (int i = 0; i < 200; ++i) expected.push_back(words.emplace_back(std::to_string(i)) + "!");
  const auto answers = AsyncDataStream::ordered_wait_with_retry(
      env.from_collection(words),
      [endpoint = server.endpoint()](const std::string& word) -> awaitable<std::string> {
        co_await sleep(1ms);
        co_return co_await ask(endpoint, word);
      },
      1h, 20,
      AsyncRetryStrategies::FixedDelayRetryStrategyBuilder<std::string>(100, 1ms)
          .if_exception(RetryPredicates::has_exception)
          .build());
  CHECK(answers.execute_and_collect() == expected);
}

TEST_CASE("a timeout cancels its coroutine, and so does the end of the job") {
  const Server server(shout);
  Tally tally;
  std::optional<Harness> job(std::in_place);
  const auto in = job->input<std::string>();
  const auto out = job->output(
      AsyncDataStream::unordered_wait(in.stream(), Shouter(server.endpoint(), tally), 5s));
  in.push_all(Strings{"silence", "a"});
  job->wait_until([&] { return out.size() == 1; });
  job->advance_clock(5s);
  job->wait_until([&] { return out.size() == 2; });
  CHECK(out.take() == Strings{"a!", "silence?"});
  eventually([&] { return tally.aborted == 1; });

  if (GENERATE(true, false)) {
    in.push("silence");
    eventually([&] { return tally.started == 3; });
    job.reset();
    CHECK(tally.aborted == 2);
    CHECK(tally.closed == 0);
  } else {
    in.end();
    CHECK(tally.closed == 1);
  }
}

TEST_CASE("a coroutine's exception fails the job, though another ignores its cancellation") {
  Environment env = make_environment(1);
  const auto answers = AsyncDataStream::unordered_wait(
      env.from_elements(1, 2),
      [](int n) -> awaitable<int> {
        if (n == 2) throw std::runtime_error("no such customer");
        co_await asio::this_coro::reset_cancellation_state(asio::disable_cancellation());
        co_await sleep(1h);
        co_return n;
      },
      1h);
  CHECK_THROWS_WITH(answers.execute_and_collect(), ContainsSubstring("no such customer"));
}

Strings split(const Strings& pieces, const std::string& delimiter, std::size_t limit = 1000) {
  detail::LineSplitter splitter(delimiter, limit, "there");
  Strings lines;
  const auto take = [&] {
    while (const auto line = splitter.next()) lines.emplace_back(*line);
  };
  for (const std::string& piece : pieces) {
    splitter.append(piece);
    take();
  }
  splitter.end();
  take();
  return lines;
}

TEST_CASE("lines do not depend on how their bytes arrive") {
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    const std::string delimiter = Strings{"\n", "\r\n", "aab"}.at(round % 3);
    Strings pieces(random() % 8);
    std::string whole;
    for (std::string& piece : pieces) {
      while (random() % 5 != 0) piece += "aab\r\n"[random() % 5];
      whole += piece;
    }
    Strings expected;
    for (const auto line : std::views::split(whole, delimiter)) {
      expected.emplace_back(line.begin(), line.end());
    }
    if (!expected.empty() && expected.back().empty()) expected.pop_back();
    for (std::string& line : expected) {
      if (delimiter == "\n" && line.ends_with('\r')) line.pop_back();
    }
    REQUIRE(split(pieces, delimiter) == expected);
  }
  CHECK(split({"\xEF\xBB", "\xBFxyz\r", "\nabc"}, "\n", 3) == Strings{"xyz", "abc"});
  CHECK_THROWS_WITH(split({"a\nabcd\n"}, "\n", 3),
                    ContainsSubstring("line 2 from there is longer"));
}

TEST_CASE("the socket source reads until the server closes, as often as it may connect") {
  const Server server([](tcp::socket socket, int number) -> awaitable<void> {
    co_await send(socket, "one\r\n\ntw");
    co_await sleep(5ms);
    co_await send(socket, std::format("o\nend {}", number));
  });
  Environment env = make_environment(3);
  CHECK(env.socket_text_stream(loopback, server.port()).execute_and_collect().size() == 4);

  Environment again = make_environment(1);
  const SocketTextSource source(
      {.host = loopback, .port = server.port(), .max_retries = 1, .retry_delay = 1ms});
  CHECK(again.from_source(source).execute_and_collect() ==
        Strings{"one", "", "two", "end 1", "one", "", "two", "end 2"});
}

TEST_CASE("a silent socket holds up no checkpoint, and a full job stops reading") {
  constexpr int lines = 1024;
  std::atomic<int> sent = 0;
  std::atomic<bool> flood = false;
  const Server server([&](tcp::socket socket, int) -> awaitable<void> {
    co_await send(socket, "hello\n");
    while (!flood) co_await sleep(1ms);
    for (; sent < lines; ++sent) co_await send(socket, std::string(128 << 10, 'x') + '\n');
  });
  Harness job;
  std::optional<ResultFuture<std::size_t>> first;
  const auto out = job.output(AsyncDataStream::ordered_wait(
      job.env().socket_text_stream(loopback, server.port()),
      [&](const std::string& line, const ResultFuture<std::size_t>& result) {
        if (first) {
          result.complete(line.size());
        } else {
          first = result;
        }
      },
      1h, 1));
  job.wait_until([&] { return first.has_value(); });
  job.snapshot();

  flood = true;
  for (int round = 0; round < 200; ++round) {
    job.run();
    std::this_thread::sleep_for(1ms);
  }
  CHECK(sent < lines);
  first.value().complete(0);
  job.wait_until([&] { return job.finished(); });
  CHECK(out.size() == lines + 1);
}

TEST_CASE("the socket source names what is wrong") {
  const auto read = [](const SocketOptions& options) {
    return make_environment(1).from_source(SocketTextSource(options)).execute_and_collect();
  };
  // Bound, so that the port is ours, and not listening.
  asio::io_context context;
  const tcp::socket deaf(context, tcp::endpoint(asio::ip::make_address(loopback), 0));
  const int port = deaf.local_endpoint().port();
  CHECK_THROWS_WITH(
      read({.host = loopback, .port = port, .max_retries = 2, .retry_delay = 1ms}),
      ContainsSubstring(std::format("cannot connect to 127.0.0.1:{}: Connection refused", port)));

  const Server endless([](tcp::socket socket, int) -> awaitable<void> {
    while (true) co_await send(socket, std::string(1 << 16, 'x'));
  });
  CHECK_THROWS_WITH(read({.host = loopback, .port = endless.port()}),
                    ContainsSubstring("line 1 from") && ContainsSubstring("16777216 bytes"));

  std::atomic<bool> heard = false;
  const Server resetting([&](tcp::socket socket, int) -> awaitable<void> {
    co_await send(socket, "whole\nhal");
    while (!heard) co_await sleep(1ms);
    socket.set_option(tcp::socket::linger(true, 0));
    socket.close();
  });
  Environment env = make_environment(1);
  env.socket_text_stream(loopback, resetting.port()).sink_to([&](const auto&) { heard = true; });
  CHECK_THROWS_WITH(env.execute(), ContainsSubstring("its unfinished last line is dropped"));

  CHECK_THROWS_WITH(env.socket_text_stream("127.0.0.1:1", 1), ContainsSubstring("bare name"));
  CHECK_THROWS_WITH(env.socket_text_stream(loopback, 65536), ContainsSubstring("not 65536"));
  CHECK_THROWS_WITH(env.socket_text_stream(loopback, port, ""), ContainsSubstring("delimiter"));
  CHECK_THROWS_WITH(env.socket_text_stream(loopback, port, "\n", -2), ContainsSubstring("not -2"));
}

}  // namespace
}  // namespace freshet::test
