// usage: interop_streams harness|embedded SCRIPTS RESULTS
//
// Plays each script to its job and writes the results. The twin of ../flink/FlinkScripts.java.

#include <cstddef>
#include <exception>
#include <fstream>
#include <iostream>
#include <map>
#include <string>
#include <vector>

#include "freshet/api/testing/harness.hpp"
#include "functions.hpp"

namespace freshet::interop {
namespace {

struct Result {
  std::size_t step = 0;
  std::string output;
  Timestamp timestamp;
  std::string text;
};

Outputs build(const Job& job, const Inputs& inputs) {
  const std::map<std::string, Outputs (*)(const Job&, const Inputs&)> builders{
      {"window", window},
      {"window_all", window_all},
      {"join", join},
      {"co_group", co_group},
      {"interval_join", interval_join},
      {"rolling", rolling},
      {"folding_state", folding_state},
      {"co_process", co_process},
      {"broadcast", broadcast},
      {"keyed_broadcast", keyed_broadcast}};
  return builders.at(job.text("job"))(job, inputs);
}

void play(const Step& step, const testing::Input<Event>& input) {
  if (step.event) {
    input.push(*step.event, step.time);
  } else if (step.time == end_of_time) {
    input.end();
  } else {
    input.watermark(step.time);
  }
}

std::vector<Result> play_in_harness(const Script& script) {
  testing::Harness harness;
  std::vector<testing::Input<Event>> inputs;
  Inputs streams;
  while (inputs.size() < script.inputs) {
    streams.push_back(inputs.emplace_back(harness.input<Event>()).stream());
  }
  std::map<std::string, testing::Output<std::string>> outputs;
  for (const auto& [name, stream] : build(script.job, streams)) {
    outputs.emplace(name, harness.output(stream));
  }

  std::vector<Result> results;
  for (std::size_t step = 0; step < script.steps.size(); ++step) {
    play(script.steps[step], inputs[script.steps[step].input]);
    for (const auto& [name, output] : outputs) {
      for (const auto& [text, timestamp] : output.take_timed()) {
        results.push_back({step, name, timestamp, text});
      }
    }
  }
  return results;
}

struct Punctuation {
  static void on_event(const Step& step, Timestamp /*timestamp*/, WatermarkOutput& output) {
    if (!step.event && step.time != end_of_time) output.emit_watermark(step.time);
  }
};

/// For a script of one input. All results have step 0.
std::vector<Result> play_embedded(const Script& script) {
  Environment env;
  env.set_parallelism(1);
  const auto events =
      env.from_collection(script.steps)
          .assign_timestamps_and_watermarks(WatermarkStrategy<Step>::for_generator(Punctuation())
                                                .with_timestamp_assigner(&Step::time))
          .flat_map([](const Step& step, Collector<Event>& out) {
            if (step.event) out.collect(*step.event);
          });
  const CollectSink<Result> sink;
  for (const auto& [name, stream] : build(script.job, {events})) {
    stream
        .process([output = name](const std::string& text, ProcessContext& context,
                                 Collector<Result>& out) {
          out.collect({0, output, context.timestamp(), text});
        })
        .sink_to(sink);
  }
  env.execute();
  return sink.records();
}

/// A failure is a result too, so that it fails one script's test and not all.
std::vector<Result> results_of(const Script& script, bool embedded) try {
  return embedded ? play_embedded(script) : play_in_harness(script);
} catch (const Error& error) {
  return {{.output = "failure", .text = std::format("{:?}", error.what())}};
}

void play_all(bool embedded, std::ifstream in, std::ofstream out) {
  const std::vector<Script> scripts = read_scripts(in);
  for (std::size_t number = 0; number < scripts.size(); ++number) {
    if (embedded && scripts[number].inputs > 1) continue;
    for (const auto& [step, output, timestamp, text] : results_of(scripts[number], embedded)) {
      out << std::format("{} {} {} {} {}\n", number, step, output, millis(timestamp), text);
    }
  }
}

}  // namespace
}  // namespace freshet::interop

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv, argv + argc);
  freshet::interop::play_all(words.at(1) == "embedded", std::ifstream(words.at(2)),
                             std::ofstream(words.at(3)));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
