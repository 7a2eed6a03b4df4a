import java.time.Duration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.co.ProcessJoinFunction;
import org.apache.flink.util.Collector;

/** The twin of ../interval.cpp. */
public final class FlinkInterval {
  public static void main(String[] args) throws Exception {
    FlinkJob.measure(args, FlinkInterval::build);
  }

  private static DataStream<Long> build(StreamExecutionEnvironment env, long events) {
    return FlinkJob.timedOrders(env, events / 2)
        .keyBy(order -> order.id)
        .intervalJoin(FlinkJob.timedPayments(env, events / 2).keyBy(payment -> payment.order))
        .between(Duration.ZERO, Duration.ofSeconds(1))
        .process(new Digest());
  }

  private static final class Digest extends ProcessJoinFunction<Input.Order, Input.Payment, Long> {
    @Override
    public void processElement(
        Input.Order order, Input.Payment payment, Context context, Collector<Long> out) {
      out.collect(Input.pairDigest(order, payment));
    }
  }
}
