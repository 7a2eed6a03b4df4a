import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.LatencyMarker;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.OutputTag;

/**
 * The inputs and outputs of one script's job.
 *
 * <p>Inputs play in lockstep, which fixes their interleaving. Each step is followed by a latency
 * marker, which Flink's operators pass on in order, and the next step waits until that marker
 * reaches an output.
 */
final class Stage {
  /** Operators are serialised, so they find their stage by its number. */
  private static final Map<Integer, Stage> STAGES = new TreeMap<>();

  private final int number;
  private final StreamExecutionEnvironment env;
  private final List<Script.Step> steps;
  private final List<String> results = new ArrayList<>();
  private int step;

  Stage(StreamExecutionEnvironment env, Script script) {
    this.env = env;
    number = script.number();
    steps = script.steps();
    STAGES.put(number, this);
  }

  static List<String> results() {
    return STAGES.values().stream().flatMap(stage -> stage.results.stream()).toList();
  }

  DataStream<Event> input(int input) {
    return env.fromSequence(0, 0)
        .transform("Play", Types.POJO(Event.class), new Player(number, input));
  }

  /** The stream must be chained to the operator under test. */
  <T> void output(String name, DataStream<T> stream) {
    stream.transform("Record", Types.VOID, new Recorder<T>(number, name));
  }

  /** Records a side output of events, under the name of its tag. */
  void output(OutputTag<Event> tag, SingleOutputStreamOperator<?> operator) {
    output(tag.getId(), operator.getSideOutput(tag));
  }

  static OutputTag<Event> tag(String name) {
    return new OutputTag<>(name, Types.POJO(Event.class));
  }

  /** Waits until the next step is this input's and returns it, or null at the script's end. */
  private synchronized Script.Step awaitTurn(int input, int from) throws InterruptedException {
    while (step < steps.size() && (step < from || steps.get(step).input() != input)) {
      wait();
    }
    return step < steps.size() ? steps.get(step) : null;
  }

  private synchronized int step() {
    return step;
  }

  private synchronized void finishStep() {
    step++;
    notifyAll();
  }

  private synchronized void record(String output, long timestamp, Object value) {
    results.add(number + " " + step + " " + output + " " + timestamp + " " + value);
  }

  private static final class Player extends AbstractStreamOperator<Event>
      implements OneInputStreamOperator<Long, Event> {
    private final int number;
    private final int input;

    Player(int number, int input) {
      this.number = number;
      this.input = input;
    }

    @Override
    public void processElement(StreamRecord<Long> cue) throws InterruptedException {
      Stage stage = STAGES.get(number);
      int next = 0;
      for (Script.Step step; (step = stage.awaitTurn(input, next)) != null; ) {
        next = stage.step() + 1;
        if (step.event() == null) {
          output.emitWatermark(new Watermark(step.time()));
        } else {
          output.collect(new StreamRecord<>(step.event(), step.time()));
        }
        output.emitLatencyMarker(new LatencyMarker(0, getOperatorID(), 0));
      }
    }
  }

  private static final class Recorder<T> extends AbstractStreamOperator<Void>
      implements OneInputStreamOperator<T, Void> {
    private final int number;
    private final String name;

    Recorder(int number, String name) {
      this.number = number;
      this.name = name;
    }

    @Override
    public void processElement(StreamRecord<T> record) {
      // Flink reduces a window that its evictor has emptied to null. Freshet emits nothing.
      if (record.getValue() != null) {
        STAGES.get(number).record(name, record.getTimestamp(), record.getValue());
      }
    }

    @Override
    public void processLatencyMarker(LatencyMarker marker) {
      STAGES.get(number).finishStep();
    }
  }
}
