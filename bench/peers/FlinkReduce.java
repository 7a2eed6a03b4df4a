import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The twin of ../reduce.cpp. */
public final class FlinkReduce {
  public static void main(String[] args) throws Exception {
    FlinkJob.measure(args, FlinkReduce::build);
  }

  private static DataStream<Long> build(StreamExecutionEnvironment env, long events) {
    return FlinkJob.orders(env.fromSequence(0, events - 1), events)
        .keyBy(order -> order.user)
        .reduce(
            (total, order) -> {
              total.id = order.id;
              total.amount += order.amount;
              return total;
            })
        .map(
            total ->
                Input.stepDigest(
                    total.user, total.amount - Input.amountOf(total.id), total.amount));
  }
}
