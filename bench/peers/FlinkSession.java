import java.time.Duration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.windowing.assigners.EventTimeSessionWindows;

/** The twin of ../session.cpp. */
public final class FlinkSession {
  public static void main(String[] args) throws Exception {
    FlinkJob.measure(args, FlinkSession::build);
  }

  private static DataStream<Long> build(StreamExecutionEnvironment env, long events) {
    return FlinkJob.timedOrders(env, events)
        .keyBy(order -> order.user)
        .window(EventTimeSessionWindows.withGap(Duration.ofSeconds(10)))
        .aggregate(new Count(), new FlinkWindows.Digest());
  }

  private static final class Count extends FlinkWindows.Total {
    @Override
    long term(Input.Order order) {
      return 1;
    }
  }
}
