import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.streaming.api.functions.windowing.WindowFunction;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.types.LongValue;
import org.apache.flink.util.Collector;

/** The functions of the window workloads. */
final class FlinkWindows {
  private FlinkWindows() {}

  /** Adds up a term of each order, in an accumulator that it changes in place. */
  abstract static class Total implements AggregateFunction<Input.Order, LongValue, Long> {
    abstract long term(Input.Order order);

    @Override
    public LongValue createAccumulator() {
      return new LongValue();
    }

    @Override
    public LongValue add(Input.Order order, LongValue total) {
      total.setValue(total.getValue() + term(order));
      return total;
    }

    @Override
    public LongValue merge(LongValue total, LongValue other) {
      total.setValue(total.getValue() + other.getValue());
      return total;
    }

    @Override
    public Long getResult(LongValue total) {
      return total.getValue();
    }
  }

  static final class Digest implements WindowFunction<Long, Long, Long, TimeWindow> {
    @Override
    public void apply(Long key, TimeWindow window, Iterable<Long> totals, Collector<Long> out) {
      long total = totals.iterator().next();
      out.collect(Input.windowDigest(key, window.getStart(), window.getEnd(), total));
    }
  }
}
