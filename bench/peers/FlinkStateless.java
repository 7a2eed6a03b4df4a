import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The twin of ../stateless.cpp. */
public final class FlinkStateless {
  public static void main(String[] args) throws Exception {
    FlinkJob.measure(args, FlinkStateless::build);
  }

  private static DataStream<Long> build(StreamExecutionEnvironment env, long events) {
    return FlinkJob.orders(env.fromSequence(0, events - 1), events)
        .filter(order -> order.amount > 256)
        .map(
            order ->
                Input.mix(
                    order.id * order.status.length() + order.user * order.amount + order.time));
  }
}
