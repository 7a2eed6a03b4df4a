import java.io.Serializable;
import java.nio.charset.StandardCharsets;

/** The workloads' input, as a function of each event's index. Its twin is ../input.hpp. */
public final class Input {
  public static final int PARALLELISM = 2;
  public static final int CHECKPOINT_SECONDS = 10;
  public static final long SLIDING_KEYS = 10_000;
  public static final int WORDS_PER_LINE = 10;
  public static final long RULE_COUNT = 100;
  public static final long ORDERS_PER_REPLACEMENT = 100_000;

  private static final long SEED = 2013;
  private static final long USERS = 1_000_000;
  private static final long EVENTS_PER_MILLISECOND = 100;
  private static final long PAYMENT_DELAY_MILLISECONDS = 50;
  private static final long CHANGES_PER_KEY = 5;
  private static final String[] STATUSES = {"created", "accepted", "packed", "shipped"};
  private static final String[] REGIONS = {"r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7"};

  private Input() {}

  /** SplitMix64's output for this position, without its sign bit. */
  public static long mix(long value) {
    long x = (value + SEED) * 0x9e3779b97f4a7c15L;
    x = (x ^ (x >>> 30)) * 0xbf58476d1ce4e5b9L;
    x = (x ^ (x >>> 27)) * 0x94d049bb133111ebL;
    return (x ^ (x >>> 31)) >>> 1;
  }

  /** Turns the two halves of a sequence into its even and odd numbers, so readers keep in step. */
  public static long interleave(long position, long count) {
    return position < count / 2 ? 2 * position : 2 * (position - count / 2) + 1;
  }

  public static long amountOf(long id) {
    return 1 + (mix(id) >>> 53);
  }

  public static final class Order implements Serializable {
    public long id;
    public long user;
    public long amount;
    public long time;
    public String status;

    /** Becomes the order of this index. Refilling one object spares the collector. */
    public Order fill(long index) {
      long random = mix(index);
      id = index;
      user = random % USERS;
      amount = amountOf(index);
      time = index / EVENTS_PER_MILLISECOND;
      status = STATUSES[(int) (random >>> 40) % STATUSES.length];
      return this;
    }
  }

  public static final class Payment implements Serializable {
    public long order;
    public long amount;
    public long time;

    public Payment fill(long index) {
      order = index;
      amount = amountOf(index);
      time = index / EVENTS_PER_MILLISECOND + PAYMENT_DELAY_MILLISECONDS;
      return this;
    }
  }

  public static long pairDigest(Order order, Payment payment) {
    return mix(order.id * order.status.length() + order.user * payment.amount);
  }

  public static long windowDigest(long key, long start, long end, long value) {
    return mix(mix((start << 20) + key) + (end << 24) + value);
  }

  public static long stepDigest(long key, long before, long after) {
    return mix((key << 32) + after) - mix((key << 32) + before);
  }

  public static long wordDigest(String word, long count) {
    return mix((count << 16) + (word.length() << 8) + word.charAt(word.length() - 1));
  }

  /** Makes lines of Zipf-distributed words. */
  public static final class Lines implements Serializable {
    private static final int OCTAVES = 17;
    private static final String SYLLABLES = "badefigokulamenipors";
    private static final int WORDS = 100_000;
    private static final int WIDTH = 16;
    /** For each word: its letters, a space and, in the last byte, the size of those. */
    private static final byte[] VOCABULARY = new byte[WORDS * WIDTH];

    static {
      for (int number = 0; number < WORDS; number++) {
        spell(number);
      }
    }

    private final byte[] line = new byte[WORDS_PER_LINE * WIDTH];
    private final int[] ranks = new int[WORDS_PER_LINE];
    private final long[] randoms = new long[WORDS_PER_LINE];
    private final int[] open = new int[WORDS_PER_LINE];

    public String make(long index) {
      drawRanks(index);
      int size = 0;
      for (int rank : ranks) {
        System.arraycopy(VOCABULARY, (rank - 1) * WIDTH, line, size, WIDTH);
        size += VOCABULARY[rank * WIDTH - 1];
      }
      return new String(line, 0, size - 1, StandardCharsets.ISO_8859_1);
    }

    private void drawRanks(long index) {
      for (int word = 0; word < WORDS_PER_LINE; word++) {
        randoms[word] = index * WORDS_PER_LINE + word;
        open[word] = word;
      }
      for (int count = WORDS_PER_LINE; count > 0; ) {
        int drawn = count;
        count = 0;
        for (int i = 0; i < drawn; i++) {
          int word = open[i];
          long random = randoms[word] = mix(randoms[word]);
          long power = 1L << ((random >> 40) * OCTAVES >> 23);
          long rank = power + (random & power - 1);
          long margin = (power << 24) - 1 - (random >> 16 & 0xffffff) * rank;
          ranks[word] = (int) rank;
          open[count] = word;
          count -= (int) ((WORDS - rank | margin) >> 63);
        }
      }
    }

    private static void spell(int number) {
      int at = number * WIDTH;
      for (char digit : Integer.toString(number).toCharArray()) {
        VOCABULARY[at++] = (byte) SYLLABLES.charAt(2 * (digit - '0'));
        VOCABULARY[at++] = (byte) SYLLABLES.charAt(2 * (digit - '0') + 1);
      }
      VOCABULARY[at++] = ' ';
      VOCABULARY[(number + 1) * WIDTH - 1] = (byte) (at - number * WIDTH);
    }
  }

  public static final class Rule {
    public long id;
    public long version;
    public long low;
    public long width;

    public static Rule make(long version) {
      Rule rule = new Rule();
      rule.id = version % RULE_COUNT;
      rule.version = version;
      rule.low = amountOf(rule.id) + version;
      rule.width = 1 + (mix(rule.id) >> 20) % 20;
      return rule;
    }

    /** One if the order's amount is in this rule's range, or else zero. Needs no branch. */
    public long hits(Order order) {
      long offset = order.amount + version - low;
      return (~offset & offset - width) >>> 63;
    }
  }

  /** One of `count` changes to a table. A key's change of the highest version is its row. */
  public static final class Change {
    public final long id;
    public final long version;
    public final long customer;
    public final long amount;
    public final long quantity;
    public final double price;
    public final String status;
    public final String region;

    public Change(long index, long count) {
      long random = mix(index);
      id = shuffle(index, count) / CHANGES_PER_KEY;
      version = index;
      customer = random % USERS;
      amount = amountOf(index);
      quantity = 1 + (random >>> 20) % 100;
      price = (random >>> 24) % 100_000 / 4.0;
      status = STATUSES[(int) (random >>> 40) % STATUSES.length];
      region = REGIONS[(int) (mix(id) % REGIONS.length)];
    }
  }

  /** A permutation of [0, count): a bijection on the next power of two, repeated until in range. */
  private static long shuffle(long index, long count) {
    int bits = Long.SIZE - Long.numberOfLeadingZeros(count);
    long x = index;
    do {
      for (int round = 0; round < 3; round++) {
        x = (x + SEED) * 0x9e3779b97f4a7c15L & (1L << bits) - 1;
        x ^= x >>> (bits + 1) / 2;
      }
    } while (x >= count);
    return x;
  }
}
