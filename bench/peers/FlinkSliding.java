import java.time.Duration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;

/** The twin of ../sliding.cpp. */
public final class FlinkSliding {
  public static void main(String[] args) throws Exception {
    FlinkJob.measure(args, FlinkSliding::build);
  }

  private static DataStream<Long> build(StreamExecutionEnvironment env, long events) {
    return FlinkJob.timedOrders(env, events)
        .keyBy(order -> order.user % Input.SLIDING_KEYS)
        .window(SlidingEventTimeWindows.of(Duration.ofSeconds(10), Duration.ofSeconds(2)))
        .aggregate(new Sum(), new FlinkWindows.Digest());
  }

  private static final class Sum extends FlinkWindows.Total {
    @Override
    long term(Input.Order order) {
      return order.amount;
    }
  }
}
