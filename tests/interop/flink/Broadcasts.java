import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.api.common.state.BroadcastState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ReadOnlyBroadcastState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.functions.co.BroadcastProcessFunction;
import org.apache.flink.streaming.api.functions.co.KeyedBroadcastProcessFunction;
import org.apache.flink.util.Collector;

/** The twin of ../streams/broadcasts.cpp. The second input is broadcast, and edits a map. */
final class Broadcasts {
  private static final MapStateDescriptor<Long, Long> RULES =
      new MapStateDescriptor<>("rules", Types.LONG, Types.LONG);

  private Broadcasts() {}

  static void plain(Stage stage) {
    DataStream<Event> events = stage.input(0);
    stage.output("main", events.connect(stage.input(1).broadcast(RULES)).process(new Plain()));
  }

  static void keyed(Stage stage) {
    KeyedStream<Event, Long> events = stage.input(0).keyBy(event -> event.key);
    stage.output("main", events.connect(stage.input(1).broadcast(RULES)).process(new Keyed()));
  }

  private static void edit(BroadcastState<Long, Long> rules, Event event) throws Exception {
    if (event.value % 3 == 0) {
      rules.remove(event.key);
    } else {
      rules.put(event.key, event.value);
    }
  }

  private static String describe(ReadOnlyBroadcastState<Long, Long> rules, long watermark)
      throws Exception {
    Map<Long, Long> sorted = new TreeMap<>();
    rules.immutableEntries().forEach(rule -> sorted.put(rule.getKey(), rule.getValue()));
    return " rules=" + sorted.keySet() + sorted.values() + " watermark=" + watermark;
  }

  private static final class Plain extends BroadcastProcessFunction<Event, Event, String> {
    @Override
    public void processElement(Event event, ReadOnlyContext context, Collector<String> out)
        throws Exception {
      out.collect(event + describe(context.getBroadcastState(RULES), context.currentWatermark()));
    }

    @Override
    public void processBroadcastElement(Event event, Context context, Collector<String> out)
        throws Exception {
      edit(context.getBroadcastState(RULES), event);
      out.collect("edit time=" + context.timestamp());
    }
  }

  /** Counts each key's events. Some edits report and clear the counts of all keys. */
  private static final class Keyed
      extends KeyedBroadcastProcessFunction<Long, Event, Event, String> {
    private final ValueStateDescriptor<Long> count =
        new ValueStateDescriptor<>("count", Types.LONG);

    @Override
    public void processElement(Event event, ReadOnlyContext context, Collector<String> out)
        throws Exception {
      Functions.increment(getRuntimeContext().getState(count));
      context.timerService().registerEventTimeTimer(context.timestamp() + 10);
      out.collect(event + describe(context.getBroadcastState(RULES), context.currentWatermark()));
    }

    @Override
    public void processBroadcastElement(Event event, Context context, Collector<String> out)
        throws Exception {
      edit(context.getBroadcastState(RULES), event);
      if (event.value % 4 == 0) {
        context.applyToKeyedState(
            count,
            (key, state) -> {
              out.collect("key=" + key + " count=" + state.value());
              state.clear();
            });
      }
    }

    @Override
    public void onTimer(long time, OnTimerContext context, Collector<String> out) throws Exception {
      String rules = describe(context.getBroadcastState(RULES), context.currentWatermark());
      out.collect("timer key=" + context.getCurrentKey() + rules);
    }
  }
}
