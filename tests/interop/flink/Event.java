/** A script's record. Its id is the number of its step. */
public final class Event {
  public long key;
  public long value;
  public long id;

  public Event() {}

  public Event(long key, long value, long id) {
    this.key = key;
    this.value = value;
    this.id = id;
  }

  @Override
  public String toString() {
    return "key=" + key + " value=" + value + " id=" + id;
  }
}
