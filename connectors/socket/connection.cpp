#include "freshet/socket/connection.hpp"

#include <array>
#include <atomic>
#include <utility>

#include <boost/asio/cancel_after.hpp>
#include <boost/asio/connect.hpp>
#include <boost/asio/ip/tcp.hpp>

#include "freshet/api/async/io_thread.hpp"

namespace freshet::detail {

namespace asio = boost::asio;
using asio::ip::tcp;

/// The caller reads the socket itself. The I/O thread has it only to connect, or to wait for bytes.
class Connection::Impl {
 public:
  Impl(std::string host, std::uint16_t port, Duration connect_timeout, Signal wake)
      : host_(std::move(host)),
        port_(std::to_string(port)),
        connect_timeout_(connect_timeout),
        wake_(std::move(wake)),
        socket_(io_.executor()) {
    io_.start();
    io_.spawn(0, [this] { return connect(); }, [this](const std::exception_ptr&) { hand_back(); });
  }

  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;
  ~Impl() { io_.stop(); }

  Read read() {
    if (lent_) return {.state = connected_ ? State::open : State::connecting};
    if (connect_error_) return {.state = State::unreachable, .cause = connect_error_.message()};
    connected_ = true;

    boost::system::error_code error;
    const std::size_t size = socket_.read_some(asio::buffer(chunk_), error);
    if (error == asio::error::eof) return {.state = State::closed};
    if (error == asio::error::would_block) {
      lent_ = true;
      io_.post(
          [this] { socket_.async_wait(tcp::socket::wait_read, [this](auto) { hand_back(); }); });
    } else if (error) {
      return {.state = State::broken, .cause = error.message()};
    }
    return {.bytes = {chunk_.data(), size}};
  }

 private:
  asio::awaitable<void> connect() {
    try {
      tcp::resolver resolver(io_.executor());
      const auto endpoints = co_await resolver.async_resolve(host_, port_);
      co_await asio::async_connect(socket_, endpoints, asio::cancel_after(connect_timeout_));
      socket_.non_blocking(true);
      // Or a sender that vanishes would look like one that is silent, for ever.
      socket_.set_option(tcp::socket::keep_alive(true));
    } catch (const boost::system::system_error& failure) {
      const bool aborted = failure.code() == asio::error::operation_aborted;
      connect_error_ = aborted ? make_error_code(asio::error::timed_out) : failure.code();
    }
  }

  void hand_back() {
    lent_ = false;
    wake_.notify();
  }

  std::string host_;
  std::string port_;
  Duration connect_timeout_;
  Signal wake_;
  IoThread io_;
  tcp::socket socket_;
  boost::system::error_code connect_error_;
  /// While it is set, the socket and connect_error_ belong to the I/O thread.
  std::atomic<bool> lent_ = true;
  bool connected_ = false;
  std::array<char, std::size_t{64} << 10> chunk_{};
};

Connection::Connection(std::string host, std::uint16_t port, Duration connect_timeout, Signal wake)
    : impl_(std::make_unique<Impl>(std::move(host), port, connect_timeout, std::move(wake))) {}

Connection::~Connection() = default;

Connection::Read Connection::read() { return impl_->read(); }

}  // namespace freshet::detail
