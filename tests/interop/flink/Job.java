import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** The options that describe a script's job. */
record Job(Map<String, String> options) {
  static Job parse(String[] words) {
    Map<String, String> options = new HashMap<>();
    for (String word : words) {
      options.put(word.split("=")[0], word.split("=")[1]);
    }
    return new Job(options);
  }

  boolean has(String name) {
    return options.containsKey(name);
  }

  String text(String name) {
    return options.getOrDefault(name, "");
  }

  long number(String name) {
    return Long.parseLong(options.getOrDefault(name, "0"));
  }

  Duration duration(String name) {
    return Duration.ofMillis(number(name));
  }

  RuntimeException unknown(String name) {
    return new IllegalArgumentException("Unknown " + name + " in " + options);
  }
}
