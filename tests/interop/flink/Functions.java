import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.streaming.api.windowing.windows.Window;

/** Functions that several jobs use. The twin of ../streams/functions.hpp. */
final class Functions {
  private Functions() {}

  /** Associative and commutative. */
  static Event add(Event first, Event second) {
    return new Event(
        Math.min(first.key, second.key), first.value + second.value, first.id + second.id);
  }

  /** Neither associative nor commutative, so it shows the order of its calls. */
  static Event chain(Event first, Event second) {
    return new Event(first.key, (first.value * 31 + second.value) % 1_000_003, second.id);
  }

  /** The events' ids: in their own order, or sorted where Flink leaves that open. */
  static String ids(Iterable<Event> events, boolean sorted) {
    List<Long> ids = new ArrayList<>();
    events.forEach(event -> ids.add(event.id));
    if (sorted) {
      Collections.sort(ids);
    }
    return ids.toString();
  }

  static String text(Window window) {
    return window instanceof TimeWindow time ? time.getStart() + ".." + time.getEnd() : "global";
  }

  static long increment(ValueState<Long> count) throws IOException {
    count.update(count.value() == null ? 1 : count.value() + 1);
    return count.value();
  }

  /** The count, sum and sum of squares of values. */
  static final class Moments implements AggregateFunction<Event, long[], String> {
    @Override
    public long[] createAccumulator() {
      return new long[3];
    }

    @Override
    public long[] add(Event event, long[] moments) {
      return merge(moments, new long[] {1, event.value, event.value * event.value});
    }

    @Override
    public long[] merge(long[] first, long[] second) {
      return new long[] {first[0] + second[0], first[1] + second[1], first[2] + second[2]};
    }

    @Override
    public String getResult(long[] moments) {
      return "count=" + moments[0] + " sum=" + moments[1] + " squares=" + moments[2];
    }
  }
}
