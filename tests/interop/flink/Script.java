import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A job, and the records and watermarks to give it. */
record Script(int number, Job job, List<Step> steps) {
  /** A record if there is an event, and otherwise a watermark. */
  record Step(int input, long time, Event event) {}

  static List<Script> read(Path file) throws IOException {
    List<Script> scripts = new ArrayList<>();
    for (String line : Files.readAllLines(file)) {
      String[] words = line.split(" ");
      if (words[0].startsWith("job=")) {
        scripts.add(new Script(scripts.size(), Job.parse(words), new ArrayList<>()));
        continue;
      }
      List<Step> steps = scripts.get(scripts.size() - 1).steps;
      Event event =
          words[0].equals("record")
              ? new Event(Long.parseLong(words[3]), Long.parseLong(words[4]), steps.size())
              : null;
      steps.add(new Step(Integer.parseInt(words[1]), Long.parseLong(words[2]), event));
    }
    return scripts;
  }
}
