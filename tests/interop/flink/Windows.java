import java.io.IOException;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.AllWindowedStream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.datastream.WindowedStream;
import org.apache.flink.streaming.api.functions.windowing.ProcessAllWindowFunction;
import org.apache.flink.streaming.api.functions.windowing.ProcessWindowFunction;
import org.apache.flink.streaming.api.windowing.windows.Window;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;

/** The twin of ../streams/windows.cpp. */
final class Windows {
  private static final OutputTag<Event> LATE = Stage.tag("late");

  private Windows() {}

  static void keyed(Job job, Stage stage) {
    KeyedStream<Event, Long> events = stage.input(0).keyBy(event -> event.key);
    long size = job.number("size");
    if (job.text("window").equals("count")) {
      var windows =
          job.has("slide")
              ? events.countWindow(size, job.number("slide"))
              : events.countWindow(size);
      stage.output("main", apply(job, windows));
      return;
    }
    var windows = events.window(Policies.assigner(job)).allowedLateness(job.duration("lateness"));
    if (job.has("trigger")) {
      windows.trigger(Policies.trigger(job));
    }
    if (job.has("evictor")) {
      windows.evictor(Policies.evictor(job));
    }
    SingleOutputStreamOperator<?> results = apply(job, windows.sideOutputLateData(LATE));
    stage.output("main", results);
    stage.output(LATE, results);
  }

  static void all(Job job, Stage stage) {
    DataStream<Event> events = stage.input(0);
    long size = job.number("size");
    if (job.text("window").equals("count")) {
      var windows =
          job.has("slide")
              ? events.countWindowAll(size, job.number("slide"))
              : events.countWindowAll(size);
      stage.output("main", apply(job, windows));
      return;
    }
    var windows =
        events.windowAll(Policies.assigner(job)).allowedLateness(job.duration("lateness"));
    if (job.has("trigger")) {
      windows.trigger(Policies.trigger(job));
    }
    if (job.has("evictor")) {
      windows.evictor(Policies.evictor(job));
    }
    SingleOutputStreamOperator<?> results = apply(job, windows.sideOutputLateData(LATE));
    stage.output("main", results);
    stage.output(LATE, results);
  }

  private static <W extends Window> SingleOutputStreamOperator<?> apply(
      Job job, WindowedStream<Event, Long, W> windows) {
    return switch (job.text("function")) {
      case "reduce" -> windows.reduce(Functions::add);
      case "chain" -> windows.reduce(Functions::chain);
      case "aggregate" -> windows.aggregate(new Functions.Moments());
      case "process" -> windows.process(new ListIds<>(Policies.merges(job)));
      case "count_firings" -> windows.process(new CountFirings<>());
      case "reduce_process" -> windows.reduce(Functions::add, new Label<>());
      case "aggregate_process" -> windows.aggregate(new Functions.Moments(), new Label<>());
      case "sum" -> windows.sum("value");
      case "min" -> windows.min("value");
      case "max" -> windows.max("value");
      case "min_by" -> windows.minBy("value");
      case "max_by" -> windows.maxBy("value");
      case "last_min_by" -> windows.minBy("value", false);
      case "last_max_by" -> windows.maxBy("value", false);
      default -> throw job.unknown("function");
    };
  }

  private static <W extends Window> SingleOutputStreamOperator<?> apply(
      Job job, AllWindowedStream<Event, W> windows) {
    return switch (job.text("function")) {
      case "process" -> windows.process(new ListAllIds<>(Policies.merges(job)));
      case "aggregate_process" -> windows.aggregate(new Functions.Moments(), new LabelAll<>());
      default -> throw job.unknown("function");
    };
  }

  private static String label(long key, Window window, long watermark) {
    return "key=" + key + " window=" + Functions.text(window) + " watermark=" + watermark + " ";
  }

  private static final class ListIds<W extends Window>
      extends ProcessWindowFunction<Event, String, Long, W> {
    private final boolean sorted;

    ListIds(boolean sorted) {
      this.sorted = sorted;
    }

    @Override
    public void process(Long key, Context context, Iterable<Event> events, Collector<String> out) {
      String label = label(key, context.window(), context.currentWatermark());
      out.collect(label + Functions.ids(events, sorted));
    }
  }

  private static final class Label<T, W extends Window>
      extends ProcessWindowFunction<T, String, Long, W> {
    @Override
    public void process(Long key, Context context, Iterable<T> results, Collector<String> out) {
      for (T result : results) {
        out.collect(label(key, context.window(), context.currentWatermark()) + result);
      }
    }
  }

  /** Numbers the firings of each window and of each key, which shows their order. */
  private static final class CountFirings<W extends Window>
      extends ProcessWindowFunction<Event, String, Long, W> {
    private final ValueStateDescriptor<Long> ofWindow =
        new ValueStateDescriptor<>("of window", Types.LONG);
    private final ValueStateDescriptor<Long> ofKey =
        new ValueStateDescriptor<>("of key", Types.LONG);

    @Override
    public void process(Long key, Context context, Iterable<Event> events, Collector<String> out)
        throws IOException {
      out.collect(
          label(key, context.window(), context.currentWatermark())
              + ("of_window=" + Functions.increment(context.windowState().getState(ofWindow)))
              + (" of_key=" + Functions.increment(context.globalState().getState(ofKey))));
    }

    @Override
    public void clear(Context context) {
      context.windowState().getState(ofWindow).clear();
    }
  }

  private static final class ListAllIds<W extends Window>
      extends ProcessAllWindowFunction<Event, String, W> {
    private final boolean sorted;

    ListAllIds(boolean sorted) {
      this.sorted = sorted;
    }

    @Override
    public void process(Context context, Iterable<Event> events, Collector<String> out) {
      out.collect(Functions.text(context.window()) + " " + Functions.ids(events, sorted));
    }
  }

  private static final class LabelAll<W extends Window>
      extends ProcessAllWindowFunction<String, String, W> {
    @Override
    public void process(Context context, Iterable<String> results, Collector<String> out) {
      results.forEach(result -> out.collect(Functions.text(context.window()) + " " + result));
    }
  }
}
