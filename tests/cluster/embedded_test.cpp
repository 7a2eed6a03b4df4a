#include <filesystem>
#include <format>

#include <catch2/generators/catch_generators.hpp>

#include "tests/cluster/cluster.hpp"

namespace freshet::test {
namespace {

const Words often{"-Dexecution.checkpointing.interval=50ms", "-Dlog.level=debug"};

Outcome interrupt(const Words& arguments, int signal, runtime::Command command = {}) {
  Child job(probe(), arguments + often, std::move(command));
  eventually([&] { return !job.out().empty() || job.ended(); });
  const std::size_t before = count_of(job.err(), "Completed checkpoint");
  eventually([&] { return count_of(job.err(), "Completed checkpoint") > before || job.ended(); });
  return job.kill(signal);
}

TEST_CASE("a job gets its own arguments, and keeps results apart from logs") {
  const TempHome home;
  const Outcome job =
      run_program(probe(), {"-p", "1", "echo", "-Dlog.level=debug", "-port", "--", "-p"});
  CHECK(job.ok());
  // What the job writes to std::cout itself may come between any two of these lines.
  CHECK(job.out.find("argument echo\n") < job.out.find("argument -port\n"));
  CHECK(job.out.find("argument -port\n") < job.out.find("argument -p\n"));
  CHECK_THAT(job.out, ContainsSubstring("argument -p\n") && !ContainsSubstring("argument -D"));
  CHECK_THAT(job.out, ContainsSubstring("built here") && !ContainsSubstring("checkpoint"));
  CHECK_THAT(job.err, ContainsSubstring("Completed checkpoint"));
  CHECK(std::filesystem::is_empty(home / "checkpoints"));
}

TEST_CASE("a job's errors are one message and an exit code") {
  const TempHome home;
  const auto [arguments, code, message] = GENERATE(table<Words, int, std::string>({
      {{"nothing"}, 1, "there is no such probe"},
      {{"echo", "-p"}, 2, "-p needs a value"},
      {{"echo", "-Dparalelism.default=2"},
       1,
       "unknown option 'paralelism.default'; did you mean 'parallelism.default'?"},
      {{"echo", "--conf", "/no/such.yaml"}, 1, "cannot read the config file /no/such.yaml"},
  }));
  const Outcome job = run_program(probe(), arguments);
  CHECK(job.code == code);
  CHECK(job.err == std::format("error: {}\n", message));
  CHECK(job.out.empty());
  CHECK_THAT(run_program(probe(), {"--help"}).out, ContainsSubstring("--resume"));
}

TEST_CASE("an embedded crash names its operator") {
  const TempHome home;
  const std::string how = GENERATE("SIGSEGV", "SIGABRT", "SIGFPE", "SIGBUS", "SIGILL", "overflow");
  const std::string signal = how == "overflow" ? "SIGSEGV" : how;
  const Outcome job = run_program(probe(), {"fail", how});
  CHECK(job.describe() == "was killed by " + signal);
  CHECK_THAT(job.err, ContainsSubstring("error: operator 'faulty' crashed with " + signal));
}

TEST_CASE("an interrupted job resumes, and says from where") {
  const TempHome home;
  const int signal = GENERATE(SIGINT, SIGTERM, SIGKILL);
  const Words tally{"tally", "3000", "1500"};
  const Outcome first = interrupt(tally, signal);
  CHECK((signal == SIGKILL ? first.signal == SIGKILL : first.code == 130));

  const Outcome second = run_program(probe(), tally);
  CHECK(second.ok());
  CHECK_THAT(second.err, ContainsSubstring("Restoring from checkpoint"));
  check_tally(first.out + second.out, 3000);
  CHECK(std::filesystem::is_empty(home / "checkpoints"));
}

TEST_CASE("a job that changed asks for --resume or --fresh") {
  const TempHome home;
  const Outcome first = interrupt({"tally", "100000", "1000"}, SIGINT);
  const auto asks = ContainsSubstring("pass --resume to go on");
  const Words faster{"tally", "100000", "1000000"};
  CHECK_THAT(run_program(probe(), faster).err, asks);
  // "tally" could be a relative path, which means something else there.
  CHECK_THAT(run_program(probe(), {"tally", "100000", "1000"}, {.directory = home.path()}).err,
             asks);

  const bool resume = GENERATE(true, false);
  const Outcome second = run_program(probe(), faster + Words{resume ? "--resume" : "--fresh"});
  CHECK(second.ok());
  CHECK(second.err.contains("Restoring from checkpoint") == resume);
  check_tally((resume ? first.out : "") + second.out, 100000);
}

}  // namespace
}  // namespace freshet::test
