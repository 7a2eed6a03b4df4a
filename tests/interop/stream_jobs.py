"""The jobs that are compared with Flink's. flink/ and streams/ each build them from these words."""

from itertools import product

TUMBLING = "window=tumbling size=25"
SLIDING = "window=sliding size=30 slide=10"
ADJACENT = "window=sliding size=20 slide=20"
SESSION = "window=session gap=7"
SLIDES = (
    SLIDING,
    ADJACENT,
    "window=sliding size=25 slide=10 offset=4",
    "window=sliding size=21 slide=6 offset=-5",
    "window=sliding size=10 slide=25 offset=3",
)
TIME_WINDOWS = (
    TUMBLING,
    "window=tumbling size=20 offset=7",
    "window=tumbling size=20 offset=-3",
    *SLIDES,
    SESSION,
    "window=dynamic_session",
)
COUNT_WINDOWS = (
    "window=count size=4",
    "window=count size=5 slide=2",
    "window=count size=2 slide=5",
)
LATENESS = ("", "lateness=15")
FIELD_FUNCTIONS = ("sum", "min", "max", "min_by", "max_by", "last_min_by", "last_max_by")
TRIGGERS = (
    "trigger=event_time purging=1",
    "trigger=count",
    "trigger=count purging=1",
    "trigger=continuous",
    "trigger=continuous purging=1",
    "trigger=custom",
)
EVICTORS = (
    *(f"evictor={name}" for name in ("count", "time", "delta", "custom")),
    *(f"evictor={name} evict_after=1" for name in ("count", "time", "delta")),
)
INTERVALS = ("lower=-8 upper=12", "lower=-20 upper=-5", "lower=4 upper=15", "lower=0 upper=2")


def _jobs(*choices: str | tuple[str, ...]) -> list[str]:
    """Every combination of one from each choice."""
    lists = [(choice,) if isinstance(choice, str) else choice for choice in choices]
    return [" ".join(filter(None, words)) for words in product(*lists)]


def _functions(*names: str) -> tuple[str, ...]:
    return tuple(f"function={name}" for name in names)


_LABELLED = _functions("process", "aggregate_process")
_BASIC = _LABELLED + _functions("reduce")
_LEAST = ("min_by", "last_min_by")
_KEYED, _ALL, _JOINS = "job=window", "job=window_all", ("job=join", "job=co_group")

# Flink keeps a merged session's records in no set order, so sessions meet nothing that shows it.
JOBS = (
    *_jobs(_KEYED, TIME_WINDOWS, LATENESS, _BASIC),
    *_jobs(_KEYED, SLIDES, LATENESS, _functions("aggregate", "reduce_process", "sum", "max_by")),
    *_jobs(_KEYED, (SLIDING, ADJACENT), _functions("min", "max", *_LEAST, "last_max_by")),
    *_jobs(_KEYED, (TUMBLING, SESSION, *COUNT_WINDOWS), _functions(*_LEAST)),
    *_jobs(_KEYED, (TUMBLING, SLIDING), LATENESS, "function=chain"),
    # Not sliding windows with lateness: Flink fires a late record's windows in the opposite order.
    *_jobs(_KEYED, (TUMBLING, TUMBLING + " lateness=15", SLIDING), "function=count_firings"),
    *_jobs(_KEYED, COUNT_WINDOWS, _BASIC + _functions("chain")),
    *_jobs(_KEYED, (TUMBLING, SLIDING, SESSION), TRIGGERS, LATENESS, _LABELLED),
    *_jobs(_KEYED, (TUMBLING, "window=global"), "trigger=delta", _LABELLED),
    *_jobs(_KEYED, "window=global trigger=count", ("", "purging=1"), _BASIC),
    *_jobs(_KEYED, (SLIDING + " lateness=15", "window=global trigger=count"), EVICTORS, _LABELLED),
    *_jobs(_KEYED, SESSION, LATENESS, ("evictor=time", "evictor=custom"), _BASIC),
    *_jobs(_ALL, (TUMBLING, SLIDING, "window=session gap=3"), LATENESS, _LABELLED),
    *_jobs(_ALL, COUNT_WINDOWS, _LABELLED),
    *_jobs(_ALL, TUMBLING, "trigger=custom evictor=count function=process"),
    *_jobs(_JOINS, (TUMBLING, *SLIDES, SESSION), LATENESS),
    *_jobs(_JOINS, TUMBLING, ("trigger=count", "trigger=continuous", "evictor=count")),
    *_jobs("job=interval_join", INTERVALS, ("", "lower_exclusive=1"), ("", "upper_exclusive=1")),
    *_jobs("job=rolling", _functions("chain", *FIELD_FUNCTIONS)),
    *_jobs(("job=folding_state", "job=co_process", "job=broadcast", "job=keyed_broadcast")),
)
