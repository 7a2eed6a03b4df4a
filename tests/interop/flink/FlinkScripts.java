import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * Plays each script of a file to its job, and writes the results to another. The twin of
 * ../streams/main.cpp; ../scripts.py describes both files.
 */
public final class FlinkScripts {
  /** Scripts run side by side in one Flink job, which spares a cluster's start for each. */
  private static final int SCRIPTS_PER_JOB = 100;

  public static void main(String[] args) throws Exception {
    Map<String, List<Script>> byBackend =
        Script.read(Path.of(args[0])).stream()
            .collect(Collectors.groupingBy(FlinkScripts::backend));
    for (String backend : byBackend.keySet()) {
      for (List<Script> rest = byBackend.get(backend); !rest.isEmpty(); ) {
        int count = Math.min(rest.size(), SCRIPTS_PER_JOB);
        StreamExecutionEnvironment env = environment(backend);
        rest.subList(0, count).forEach(script -> build(script.job(), new Stage(env, script)));
        env.execute();
        rest = rest.subList(count, rest.size());
      }
    }
    Files.write(Path.of(args[1]), Stage.results());
  }

  /**
   * Flink's min and max change a record in place. On the heap, overlapping windows share that
   * record, and so report values from outside themselves.
   */
  private static String backend(Script script) {
    return script.job().text("function").matches("min|max") ? "rocksdb" : "hashmap";
  }

  private static void build(Job job, Stage stage) {
    switch (job.text("job")) {
      case "window" -> Windows.keyed(job, stage);
      case "window_all" -> Windows.all(job, stage);
      case "join" -> Joins.join(job, stage);
      case "co_group" -> Joins.coGroup(job, stage);
      case "interval_join" -> Joins.intervalJoin(job, stage);
      case "rolling" -> Processes.rolling(job, stage);
      case "folding_state" -> Processes.foldingState(stage);
      case "co_process" -> Processes.coProcess(stage);
      case "broadcast" -> Broadcasts.plain(stage);
      case "keyed_broadcast" -> Broadcasts.keyed(stage);
      default -> throw job.unknown("job");
    }
  }

  private static StreamExecutionEnvironment environment(String backend) {
    Configuration config = new Configuration();
    config.setString("state.backend.type", backend);
    config.setString("pipeline.generic-types", "false");
    config.setString("restart-strategy.type", "none");
    config.setString("taskmanager.memory.network.min", "256m");
    config.setString("taskmanager.memory.network.max", "256m");
    config.setString("jobmanager.bind-host", "127.0.0.1");
    config.setString("taskmanager.bind-host", "127.0.0.1");
    config.setString("rest.bind-address", "127.0.0.1");
    return StreamExecutionEnvironment.createLocalEnvironment(1, config).setBufferTimeout(0);
  }
}
