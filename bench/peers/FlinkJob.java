import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.api.common.eventtime.SerializableTimestampAssigner;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** What the DataStream workloads share: inputs and the sink. Variant: hashmap|rocksdb. */
final class FlinkJob {
  interface Builder {
    /** Adds a workload over this many events, and returns the digests of its results. */
    DataStream<Long> build(StreamExecutionEnvironment env, long events);
  }

  private static final AtomicLong ROWS = new AtomicLong();
  private static final AtomicLong CHECKSUM = new AtomicLong();

  private FlinkJob() {}

  static void measure(String[] args, Builder builder) throws Exception {
    Harness.measure(args, (events, folder) -> run(builder, args[2], events, folder));
    System.out.println("rows=" + ROWS);
    System.out.println("checksum=" + Long.toUnsignedString(CHECKSUM.get()));
  }

  static DataStream<Input.Order> orders(DataStream<Long> positions, long count) {
    Input.Order order = new Input.Order(); // Each task gets a copy of its own.
    return positions.map(at -> order.fill(Input.interleave(at, count)));
  }

  static DataStream<Input.Order> timedOrders(StreamExecutionEnvironment env, long count) {
    return timed(orders(env.fromSequence(0, count - 1), count), (order, previous) -> order.time);
  }

  static DataStream<Input.Payment> timedPayments(StreamExecutionEnvironment env, long count) {
    Input.Payment reused = new Input.Payment();
    return timed(
        env.fromSequence(0, count - 1).map(at -> reused.fill(Input.interleave(at, count))),
        (payment, previous) -> payment.time);
  }

  private static <T> DataStream<T> timed(
      DataStream<T> events, SerializableTimestampAssigner<T> time) {
    return events.assignTimestampsAndWatermarks(
        WatermarkStrategy.<T>forBoundedOutOfOrderness(Duration.ofMillis(1))
            .withTimestampAssigner(time));
  }

  private static double run(Builder builder, String backend, long events, Path folder)
      throws Exception {
    ROWS.set(0);
    CHECKSUM.set(0);
    StreamExecutionEnvironment env = FlinkSetup.environment(folder, backend);
    env.configure(
        new Configuration()
            .set(PipelineOptions.GENERIC_TYPES, false)
            // Spares Flink the final checkpoint. Hudi's sink can hang without it.
            .set(CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH, false));
    builder.build(env, events).sinkTo(new ChecksumSink());
    return FlinkSetup.execute(env);
  }

  private static final class ChecksumSink implements Sink<Long> {
    @Override
    public SinkWriter<Long> createWriter(WriterInitContext context) {
      return new SinkWriter<>() {
        private long rows;
        private long checksum;

        @Override
        public void write(Long digest, Context context) {
          rows++;
          checksum += digest;
        }

        @Override
        public void flush(boolean endOfInput) {}

        @Override
        public void close() {
          ROWS.addAndGet(rows);
          CHECKSUM.addAndGet(checksum);
        }
      };
    }
  }
}
