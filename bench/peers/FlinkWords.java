import java.io.Serializable;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;

/** The twin of ../words.cpp. */
public final class FlinkWords {
  public static void main(String[] args) throws Exception {
    FlinkJob.measure(args, FlinkWords::build);
  }

  private static DataStream<Long> build(StreamExecutionEnvironment env, long events) {
    Input.Lines lines = new Input.Lines();
    return env.fromSequence(0, events / Input.WORDS_PER_LINE - 1)
        .map(index -> lines.make(index))
        .flatMap(new Split())
        .keyBy(counted -> counted.word)
        .reduce(
            (total, counted) -> {
              total.count += counted.count;
              return total;
            })
        .map(total -> Input.wordDigest(total.word, total.count));
  }

  public static final class WordCount implements Serializable {
    public String word;
    public long count = 1;
  }

  private static final class Split implements FlatMapFunction<String, WordCount> {
    private final WordCount reused = new WordCount();

    @Override
    public void flatMap(String line, Collector<WordCount> out) {
      for (int start = 0; start < line.length(); start += reused.word.length() + 1) {
        int space = line.indexOf(' ', start);
        reused.word = line.substring(start, space < 0 ? line.length() : space);
        out.collect(reused);
      }
    }
  }
}
