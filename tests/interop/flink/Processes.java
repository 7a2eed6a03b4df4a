import java.io.IOException;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.AggregatingState;
import org.apache.flink.api.common.state.AggregatingStateDescriptor;
import org.apache.flink.api.common.state.ReducingState;
import org.apache.flink.api.common.state.ReducingStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;

/** The twin of ../streams/processes.cpp. */
final class Processes {
  private static final OutputTag<Event> LATE = Stage.tag("late");

  private Processes() {}

  static void rolling(Job job, Stage stage) {
    KeyedStream<Event, Long> events = stage.input(0).keyBy(event -> event.key);
    stage.output(
        "main",
        switch (job.text("function")) {
          case "chain" -> events.reduce(Functions::chain);
          case "sum" -> events.sum("value");
          case "min" -> events.min("value");
          case "max" -> events.max("value");
          case "min_by" -> events.minBy("value");
          case "max_by" -> events.maxBy("value");
          case "last_min_by" -> events.minBy("value", false);
          case "last_max_by" -> events.maxBy("value", false);
          default -> throw job.unknown("function");
        });
  }

  static void foldingState(Stage stage) {
    stage.output("main", stage.input(0).keyBy(event -> event.key).process(new Fold()));
  }

  static void coProcess(Stage stage) {
    SingleOutputStreamOperator<String> results =
        stage
            .input(0)
            .connect(stage.input(1))
            .keyBy(event -> event.key, event -> event.key)
            .process(new Deadlines());
    stage.output("main", results);
    stage.output(LATE, results);
  }

  /** Adds each event to reducing and aggregating state, which timers read and clear. */
  private static final class Fold extends KeyedProcessFunction<Long, Event, String> {
    private transient ReducingState<Event> reduced;
    private transient AggregatingState<Event, String> moments;

    @Override
    public void open(OpenContext context) {
      RuntimeContext runtime = getRuntimeContext();
      reduced =
          runtime.getReducingState(
              new ReducingStateDescriptor<>("reduced", Functions::chain, Event.class));
      moments =
          runtime.getAggregatingState(
              new AggregatingStateDescriptor<>("moments", new Functions.Moments(), long[].class));
    }

    @Override
    public void processElement(Event event, Context context, Collector<String> out)
        throws Exception {
      reduced.add(event);
      moments.add(event);
      out.collect(reduced.get() + " " + moments.get());
      if (event.value % 3 == 0) {
        context.timerService().registerEventTimeTimer(context.timestamp());
      }
    }

    @Override
    public void onTimer(long time, OnTimerContext context, Collector<String> out) throws Exception {
      out.collect(
          "timer key=" + context.getCurrentKey() + " " + reduced.get() + " " + moments.get());
      reduced.clear();
      moments.clear();
    }
  }

  /**
   * The first input sets timers, and the second deletes the one set last. Some timers set others,
   * ahead of them or behind. A key's calls are numbered, which shows their order.
   */
  private static final class Deadlines extends KeyedCoProcessFunction<Long, Event, Event, String> {
    private transient ValueState<Long> calls;
    private transient ValueState<Long> deadline;

    @Override
    public void open(OpenContext context) {
      calls = getRuntimeContext().getState(new ValueStateDescriptor<>("calls", Types.LONG));
      deadline = getRuntimeContext().getState(new ValueStateDescriptor<>("deadline", Types.LONG));
    }

    @Override
    public void processElement1(Event event, Context context, Collector<String> out)
        throws IOException {
      out.collect(describe("first", context));
      deadline.update(context.timestamp() + 10);
      context.timerService().registerEventTimeTimer(deadline.value());
    }

    @Override
    public void processElement2(Event event, Context context, Collector<String> out)
        throws IOException {
      out.collect(describe("second", context));
      if (context.timestamp() <= context.timerService().currentWatermark()) {
        context.output(LATE, event);
      } else if (deadline.value() != null) {
        context.timerService().deleteEventTimeTimer(deadline.value());
        deadline.clear();
      }
    }

    @Override
    public void onTimer(long time, OnTimerContext context, Collector<String> out)
        throws IOException {
      out.collect(describe("timer", context));
      if (time % 4 == 0) {
        context.timerService().registerEventTimeTimer(time + (time % 8 == 0 ? 5 : -3));
      }
    }

    private String describe(String call, Context context) throws IOException {
      return call
          + (" key=" + context.getCurrentKey())
          + (" call=" + Functions.increment(calls))
          + (" time=" + context.timestamp())
          + (" watermark=" + context.timerService().currentWatermark());
    }
  }
}
