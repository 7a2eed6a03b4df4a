import java.util.Map;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.BroadcastState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ReadOnlyBroadcastState;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.co.KeyedBroadcastProcessFunction;
import org.apache.flink.util.Collector;

/** The twin of ../rules.cpp. */
public final class FlinkRules {
  private static final MapStateDescriptor<Long, Input.Rule> RULES =
      new MapStateDescriptor<>("rules", Types.LONG, Types.POJO(Input.Rule.class));

  public static void main(String[] args) throws Exception {
    FlinkJob.measure(args, FlinkRules::build);
  }

  private static DataStream<Long> build(StreamExecutionEnvironment env, long events) {
    DataStream<Long> positions = env.fromSequence(0, events - 1);
    DataStream<Input.Rule> rules =
        positions.flatMap(
            (at, out) -> publishRules(Input.interleave(at, events), out),
            Types.POJO(Input.Rule.class));
    return FlinkJob.orders(positions, events)
        .keyBy(order -> order.user)
        .connect(rules.broadcast(RULES))
        .process(new Evaluate());
  }

  private static void publishRules(long index, Collector<Input.Rule> out) {
    if (index % Input.ORDERS_PER_REPLACEMENT != 0) {
      return;
    }
    long newest = Input.RULE_COUNT - 1 + index / Input.ORDERS_PER_REPLACEMENT;
    for (long version = index == 0 ? 0 : newest; version <= newest; version++) {
      out.collect(Input.Rule.make(version));
    }
  }

  private static final class Evaluate
      extends KeyedBroadcastProcessFunction<Long, Input.Order, Input.Rule, Long> {
    private transient ValueState<Long> score;

    @Override
    public void open(OpenContext context) {
      score = getRuntimeContext().getState(new ValueStateDescriptor<>("score", Types.LONG));
    }

    @Override
    public void processElement(Input.Order order, ReadOnlyContext context, Collector<Long> out)
        throws Exception {
      Long stored = score.value();
      long before = stored == null ? 0 : stored;
      long after = before + hits(context.getBroadcastState(RULES), order);
      score.update(after);
      out.collect(Input.stepDigest(order.user, before, after));
    }

    @Override
    public void processBroadcastElement(Input.Rule rule, Context context, Collector<Long> out)
        throws Exception {
      BroadcastState<Long, Input.Rule> rules = context.getBroadcastState(RULES);
      Input.Rule replaced = rules.get(rule.id);
      long before = replaced == null ? -1 : replaced.version;
      out.collect(Input.stepDigest(rule.id, before, rule.version));
      rules.put(rule.id, rule);
    }

    private static long hits(ReadOnlyBroadcastState<Long, Input.Rule> rules, Input.Order order)
        throws Exception {
      long hits = 0;
      long seen = 0;
      for (Map.Entry<Long, Input.Rule> entry : rules.immutableEntries()) {
        hits += entry.getValue().hits(order);
        seen++;
      }
      // The first orders may overtake the first rules.
      for (long id = 0; seen < Input.RULE_COUNT && id < Input.RULE_COUNT; id++) {
        hits += rules.contains(id) ? 0 : Input.Rule.make(id).hits(order);
      }
      return hits;
    }
  }
}
