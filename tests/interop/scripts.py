"""Seeded scripts of records and watermarks, which Flink and Freshet both play.

A file of scripts has a line of options for each job, and then a line for each step:

    job=window window=tumbling size=10 function=sum
    record INPUT TIME KEY VALUE
    watermark INPUT TIME

Each input ends with the last watermark. A file of results has a line for each record of each
output, where scripts and steps count from zero:

    SCRIPT STEP OUTPUT TIMESTAMP TEXT
"""

import itertools
import random
from dataclasses import dataclass, replace

END_OF_TIME = 2**63 - 1
RECORDS_PER_INPUT = 200
KEYS = 3
TWO_INPUT_JOBS = {"join", "co_group", "interval_join", "co_process", "broadcast", "keyed_broadcast"}


@dataclass(frozen=True)
class Record:
    input: int
    time: int
    key: int
    value: int

    def __str__(self) -> str:
        return f"record {self.input} {self.time} {self.key} {self.value}"


@dataclass(frozen=True)
class Watermark:
    input: int
    time: int

    def __str__(self) -> str:
        return f"watermark {self.input} {self.time}"


@dataclass(frozen=True)
class Script:
    job: str
    steps: tuple[Record | Watermark, ...]

    def __str__(self) -> str:
        return "".join(f"{line}\n" for line in (self.job, *self.steps))


def options(job: str) -> dict[str, str]:
    return dict(word.split("=") for word in job.split())


def input_count(job: str) -> int:
    return 2 if options(job)["job"] in TWO_INPUT_JOBS else 1


def generate(job: str, seed: int) -> Script:
    """Times run from about -300 to 300 ms, so close that many fall on the edge of something."""
    draw, inputs = random.Random(f"{job} {seed}"), input_count(job)
    steps: list[Record | Watermark] = []
    now, watermarks = -300.0, [-END_OF_TIME] * inputs
    lag = 18 if "session" in job else 4  # Keeps sessions open for long enough to be merged.
    for value in _values(job, draw, RECORDS_PER_INPUT * inputs):
        # A record follows each watermark, as a real job may skip one that another follows.
        at, watermark = draw.randrange(inputs), int(now) - lag - draw.randint(0, 16)
        if draw.random() < 0.35 and watermark > watermarks[at]:
            watermarks[at] = watermark
            steps.append(Watermark(at, watermark))
        now += (draw.uniform(0, 4) if draw.random() < 0.97 else draw.uniform(20, 50)) / inputs
        delay = draw.randint(0, draw.choices((8, 30, 90), (60, 25, 15))[0])
        steps.append(Record(draw.randrange(inputs), int(now) - delay, draw.randrange(KEYS), value))
    if "dynamic_session" in job:
        steps = _without_simultaneous_records(steps)
    ends = (Watermark(at, END_OF_TIME) for at in draw.sample(range(inputs), inputs))
    return Script(job, (*steps, *ends))


def _without_simultaneous_records(steps: list[Record | Watermark]) -> list[Record | Watermark]:
    """Flink loses a merged session's records if a new record's window equals that session.

    Moves records on by a millisecond until no two of a key start together, which rules that out.
    """
    taken: set[tuple[int, int]] = set()

    def apart(record: Record) -> Record:
        time = next(t for t in itertools.count(record.time) if (record.key, t) not in taken)
        taken.add((record.key, time))
        return replace(record, time=time)

    return [apart(step) if isinstance(step, Record) else step for step in steps]


def _values(job: str, draw: random.Random, count: int) -> list[int]:
    if "session" in job and "_by" in job:
        # Flink merges sessions in the order of a hash set, which would decide ties.
        return draw.sample(range(-count, count), count)
    spread = 3 if "_by" in job else 40
    return [draw.randint(-spread, spread) for _ in range(count)]


def records_with_watermarks(script: Script) -> list[tuple[Record, int]]:
    """Each record, with the operator's watermark when it arrives."""
    watermarks, found = [-END_OF_TIME] * input_count(script.job), []
    for step in script.steps:
        if isinstance(step, Record):
            found.append((step, min(watermarks)))
        else:
            watermarks[step.input] = step.time
    return found


def count_bridges(script: Script) -> int:
    """How many records merge two sessions that have both yet to fire."""
    job, bridges = options(script.job), 0
    sessions: dict[int, list[tuple[int, int]]] = {}
    for record, watermark in records_with_watermarks(script):
        key = 0 if job["job"] == "window_all" else record.key
        start, end = record.time, record.time + int(job.get("gap", 1 + abs(record.value) % 16))
        waiting = [session for session in sessions.get(key, ()) if session[1] - 1 > watermark]
        met = [session for session in waiting if session[0] <= end and start <= session[1]]
        bridges += len(met) > 1
        starts, ends = zip((start, end), *met, strict=True)
        sessions[key] = [*(each for each in waiting if each not in met), (min(starts), max(ends))]
    return bridges
