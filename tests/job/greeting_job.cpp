// A job with parameters, which the tests run as a program.

#include <cstdio>

#include <freshet/freshet.hpp>

using namespace std::chrono_literals;

int main(int argc, char** argv) {
  return freshet::run(argc, argv, [](freshet::Environment& env) {
    const freshet::Parameters& parameters = env.parameters();
    const int times = parameters.get_required<int>("times", "How often to greet");
    parameters.get("name", "world", "Whom to greet");
    parameters.get("password", "swordfish");
    parameters.get("pause", 2s);
    parameters.has("loud");
    if (const auto path = parameters.find("remove", "A file to delete before any worker starts")) {
      env.once([&] { return std::remove(path->c_str()); });
    }
    env.once([] { return std::fputs("once\n", stderr); });

    env.from_sequence(1, times)
        .process([](long, freshet::ProcessContext& context, freshet::Collector<std::string>& out) {
          out.collect("hello " + context.parameters().get("name", "world"));
        })
        .print();
  });
}
