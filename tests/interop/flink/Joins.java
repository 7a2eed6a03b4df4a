import org.apache.flink.api.common.functions.CoGroupFunction;
import org.apache.flink.api.common.functions.JoinFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.functions.co.ProcessJoinFunction;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;

/** The twin of ../streams/joins.cpp. */
final class Joins {
  private static final OutputTag<Event> LATE_LEFT = Stage.tag("late_left");
  private static final OutputTag<Event> LATE_RIGHT = Stage.tag("late_right");

  private Joins() {}

  static void join(Job job, Stage stage) {
    stage.output(
        "main",
        stage
            .input(0)
            .join(stage.input(1))
            .where(event -> event.key)
            .equalTo(event -> event.key)
            .window(Policies.assigner(job))
            .trigger(Policies.trigger(job))
            .evictor(Policies.evictor(job))
            .allowedLateness(job.duration("lateness"))
            .apply((JoinFunction<Event, Event, String>) Joins::pair, Types.STRING));
  }

  static void coGroup(Job job, Stage stage) {
    boolean sorted = Policies.merges(job);
    CoGroupFunction<Event, Event, String> list =
        (left, right, out) ->
            out.collect(Functions.ids(left, sorted) + " " + Functions.ids(right, sorted));
    stage.output(
        "main",
        stage
            .input(0)
            .coGroup(stage.input(1))
            .where(event -> event.key)
            .equalTo(event -> event.key)
            .window(Policies.assigner(job))
            .trigger(Policies.trigger(job))
            .evictor(Policies.evictor(job))
            .allowedLateness(job.duration("lateness"))
            .apply(list, Types.STRING));
  }

  static void intervalJoin(Job job, Stage stage) {
    var joined =
        stage
            .input(0)
            .keyBy(event -> event.key)
            .intervalJoin(stage.input(1).keyBy(event -> event.key))
            .between(job.duration("lower"), job.duration("upper"))
            .sideOutputLeftLateData(LATE_LEFT)
            .sideOutputRightLateData(LATE_RIGHT);
    if (job.has("lower_exclusive")) {
      joined.lowerBoundExclusive();
    }
    if (job.has("upper_exclusive")) {
      joined.upperBoundExclusive();
    }
    SingleOutputStreamOperator<String> pairs = joined.process(new TimedPair());
    stage.output("main", pairs);
    stage.output(LATE_LEFT, pairs);
    stage.output(LATE_RIGHT, pairs);
  }

  private static String pair(Event left, Event right) {
    return left + " with " + right;
  }

  private static final class TimedPair extends ProcessJoinFunction<Event, Event, String> {
    @Override
    public void processElement(Event left, Event right, Context context, Collector<String> out) {
      out.collect(
          pair(left, right)
              + (" left=" + context.getLeftTimestamp())
              + (" right=" + context.getRightTimestamp())
              + (" time=" + context.getTimestamp()));
    }
  }
}
