"""Windows, joins and process functions give what Flink's do, on the same scripts."""

import os
import subprocess
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pytest
import scripts
from scripts import Record, Script
from stream_jobs import JOBS

from tools.paths import BIN
from tools.peers import flink

JAVA = Path(__file__).parent / "flink"
#: The run is too short for the optimising compiler to pay.
JVM_OPTIONS = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
SECONDS_PER_SEED = 120
ONE_INPUT_JOBS = [job for job in JOBS if scripts.input_count(job) == 1]
SEEDS = (
    pytest.param(range(1), id="first seed"),
    pytest.param(range(1, 11), id="more seeds", marks=pytest.mark.slow),
)


class Result(NamedTuple):
    step: int
    output: str
    timestamp: int
    text: str


@dataclass(frozen=True)
class Played:
    """A script, with its results in Flink, in our test harness and in an embedded job."""

    script: Script
    flink: list[Result]
    harness: list[Result]
    embedded: list[Result]


def play(command: list[str], file: Path, timeout: int) -> dict[int, list[Result]]:
    output = file.with_name("results")
    environment = os.environ | {"FRESHET_HOME": str(file.with_name("home"))}
    subprocess.run([*command, file, output], env=environment, check=True, timeout=timeout)
    results = defaultdict(list)
    for line in output.read_text().splitlines():
        script, step, name, timestamp, text = line.split(" ", 4)
        results[int(script)].append(Result(int(step), name, int(timestamp), text))
    return results


@pytest.fixture(scope="module", params=SEEDS)
def played(
    request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory
) -> dict[str, list[Played]]:
    """Plays all scripts in one run of each program, and groups them by job."""
    folder = tmp_path_factory.mktemp("streams")
    generated = [scripts.generate(job, seed) for job in JOBS for seed in request.param]
    (folder / "scripts").write_text("".join(map(str, generated)))

    main = JAVA / "FlinkScripts.java"
    sources = sorted(set(JAVA.glob("*.java")) - {main})
    java = flink.flink().command(
        main, *sources, options=(*JVM_OPTIONS, f"-Djava.io.tmpdir={folder}")
    )
    ours = str(BIN / "interop_streams")
    commands = (java, [ours, "harness"], [ours, "embedded"])
    runs = [
        play(each, folder / "scripts", SECONDS_PER_SEED * len(request.param)) for each in commands
    ]

    by_job = defaultdict(list)
    for number, script in enumerate(generated):
        by_job[script.job].append(Played(script, *(run[number] for run in runs)))
    return by_job


def require_same(script: Script, theirs: list[Result], ours: list[Result]) -> None:
    """Order within a step is not compared: Flink leaves that of simultaneous timers open."""
    missing, extra = Counter(theirs) - Counter(ours), Counter(ours) - Counter(theirs)
    if not missing and not extra:
        return
    step = min(result.step for result in missing + extra)
    lines = [f"The results first differ at step {step}."]
    for side, results in (("Flink", missing), ("Freshet", extra)):
        lines += [f"Only {side}: {each}" for each in sorted(results) if each.step == step][:10]
    lines += [f"{number}: {each}" for number, each in enumerate(script.steps[: step + 1])]
    pytest.fail("\n".join(lines), pytrace=False)


@pytest.mark.parametrize("job", JOBS, ids=str)
def test_each_step_gives_flinks_results(job: str, played: dict[str, list[Played]]) -> None:
    for each in played[job]:
        require_same(each.script, each.flink, each.harness)


@pytest.mark.parametrize("job", ONE_INPUT_JOBS, ids=str)
def test_an_embedded_job_gives_flinks_results(job: str, played: dict[str, list[Played]]) -> None:
    """Records travel in batches here, so the results cannot be told apart by step."""
    for each in played[job]:
        require_same(each.script, [result._replace(step=0) for result in each.flink], each.embedded)


def side_outputs(job: str) -> set[str]:
    options = scripts.options(job)
    if options["job"] == "interval_join":
        return {"late_left", "late_right"}
    timed = options["job"].startswith("window") and options["window"] not in {"count", "global"}
    return {"late"} if timed or options["job"] == "co_process" else set()


@pytest.mark.parametrize("job", JOBS, ids=str)
def test_the_scripts_reach_the_hard_cases(job: str, played: dict[str, list[Played]]) -> None:
    for each in played[job]:
        times = [step.time for step in each.script.steps if isinstance(step, Record)]
        assert min(times) < -100 < 0 < max(times)
        arrivals = scripts.records_with_watermarks(each.script)
        assert sum(record.time <= watermark for record, watermark in arrivals) >= 10
        outputs = Counter(result.output for result in each.flink)
        assert outputs["main"] >= 10
        assert set(outputs) == {"main"} | side_outputs(job)
    if "session" in job:
        assert sum(scripts.count_bridges(each.script) for each in played[job]) > 0
