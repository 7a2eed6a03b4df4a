import java.time.Duration;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.state.ReducingState;
import org.apache.flink.api.common.state.ReducingStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.windowing.assigners.EventTimeSessionWindows;
import org.apache.flink.streaming.api.windowing.assigners.GlobalWindows;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.WindowAssigner;
import org.apache.flink.streaming.api.windowing.evictors.CountEvictor;
import org.apache.flink.streaming.api.windowing.evictors.DeltaEvictor;
import org.apache.flink.streaming.api.windowing.evictors.Evictor;
import org.apache.flink.streaming.api.windowing.evictors.TimeEvictor;
import org.apache.flink.streaming.api.windowing.triggers.ContinuousEventTimeTrigger;
import org.apache.flink.streaming.api.windowing.triggers.CountTrigger;
import org.apache.flink.streaming.api.windowing.triggers.DeltaTrigger;
import org.apache.flink.streaming.api.windowing.triggers.EventTimeTrigger;
import org.apache.flink.streaming.api.windowing.triggers.PurgingTrigger;
import org.apache.flink.streaming.api.windowing.triggers.Trigger;
import org.apache.flink.streaming.api.windowing.triggers.TriggerResult;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.streaming.api.windowing.windows.Window;
import org.apache.flink.streaming.runtime.operators.windowing.TimestampedValue;

/** A job's assigner, trigger and evictor. The twin of ../streams/policies.hpp. */
@SuppressWarnings("unchecked") // Scripts pair triggers only with the windows that they suit.
final class Policies {
  private Policies() {}

  static boolean merges(Job job) {
    return job.text("window").endsWith("session");
  }

  static WindowAssigner<Object, Window> assigner(Job job) {
    WindowAssigner<?, ?> assigner =
        switch (job.text("window")) {
          case "tumbling" ->
              TumblingEventTimeWindows.of(job.duration("size"), job.duration("offset"));
          case "sliding" ->
              SlidingEventTimeWindows.of(
                  job.duration("size"), job.duration("slide"), job.duration("offset"));
          case "session" -> EventTimeSessionWindows.withGap(job.duration("gap"));
          case "dynamic_session" ->
              EventTimeSessionWindows.<Event>withDynamicGap(
                  event -> 1 + Math.abs(event.value) % 16);
          case "global" -> GlobalWindows.create();
          default -> throw job.unknown("window");
        };
    return (WindowAssigner<Object, Window>) assigner;
  }

  /** Null if the job keeps its assigner's own. */
  static Trigger<Object, Window> trigger(Job job) {
    Trigger<?, ?> trigger =
        switch (job.text("trigger")) {
          case "" -> null;
          case "event_time" -> EventTimeTrigger.create();
          case "count" -> CountTrigger.of(3);
          case "continuous" -> ContinuousEventTimeTrigger.of(Duration.ofMillis(7));
          case "delta" ->
              DeltaTrigger.of(
                  30, Policies::distance, Types.POJO(Event.class).createSerializer(serializers()));
          case "custom" -> new Budget();
          default -> throw job.unknown("trigger");
        };
    return (Trigger<Object, Window>) (job.has("purging") ? PurgingTrigger.of(trigger) : trigger);
  }

  /** Null if the job has none. */
  static Evictor<Object, Window> evictor(Job job) {
    boolean after = job.has("evict_after");
    Evictor<?, ?> evictor =
        switch (job.text("evictor")) {
          case "" -> null;
          case "count" -> CountEvictor.of(2, after);
          case "time" -> TimeEvictor.of(Duration.ofMillis(9), after);
          case "delta" -> DeltaEvictor.of(30, Policies::distance, after);
          case "custom" -> new Sieve();
          default -> throw job.unknown("evictor");
        };
    return (Evictor<Object, Window>) evictor;
  }

  private static double distance(Event first, Event second) {
    return Math.abs(first.value - second.value);
  }

  private static SerializerConfig serializers() {
    return new ExecutionConfig().getSerializerConfig();
  }

  /** Fires early whenever the values add up to 60, and gives every kind of result. */
  private static final class Budget extends Trigger<Event, TimeWindow> {
    private final ReducingStateDescriptor<Long> spent =
        new ReducingStateDescriptor<>("spent", Long::sum, Types.LONG);

    @Override
    public TriggerResult onElement(
        Event event, long time, TimeWindow window, TriggerContext context) throws Exception {
      context.registerEventTimeTimer(window.maxTimestamp());
      ReducingState<Long> state = context.getPartitionedState(spent);
      state.add(Math.abs(event.value));
      if (state.get() >= 60) {
        state.clear();
        return TriggerResult.FIRE;
      }
      return event.value % 13 == 0 ? TriggerResult.PURGE : TriggerResult.CONTINUE;
    }

    @Override
    public TriggerResult onEventTime(long time, TimeWindow window, TriggerContext context) {
      return time == window.maxTimestamp() ? TriggerResult.FIRE_AND_PURGE : TriggerResult.CONTINUE;
    }

    @Override
    public TriggerResult onProcessingTime(long time, TimeWindow window, TriggerContext context) {
      return TriggerResult.CONTINUE;
    }

    @Override
    public boolean canMerge() {
      return true;
    }

    @Override
    public void onMerge(TimeWindow window, OnMergeContext context) {
      context.mergePartitionedState(spent);
      context.registerEventTimeTimer(window.maxTimestamp());
    }

    @Override
    public void clear(TimeWindow window, TriggerContext context) {
      context.deleteEventTimeTimer(window.maxTimestamp());
      context.getPartitionedState(spent).clear();
    }
  }

  /** Evicts values that divide by three before the function, and even timestamps after it. */
  private static final class Sieve implements Evictor<Event, Window> {
    @Override
    public void evictBefore(
        Iterable<TimestampedValue<Event>> all, int size, Window window, EvictorContext context) {
      for (var each = all.iterator(); each.hasNext(); ) {
        if (each.next().getValue().value % 3 == 0) {
          each.remove();
        }
      }
    }

    @Override
    public void evictAfter(
        Iterable<TimestampedValue<Event>> all, int size, Window window, EvictorContext context) {
      for (var each = all.iterator(); each.hasNext(); ) {
        if (each.next().getTimestamp() % 2 == 0) {
          each.remove();
        }
      }
    }
  }
}
