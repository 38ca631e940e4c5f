"""Runs the jobs, and reports the worst ratios first."""

import multiprocessing
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from bench.markdown import table
from bench.measure import timed
from bench.plan import Plan
from bench.scores import held_out_scores
from bench.sweep import ours
from bench.sweep.files import Files, read_rows, write_files
from bench.sweep.jobs import Data, Job, draw_job, make_data
from bench.sweep.peers import Peer, peers_for

ENOUGH_SECONDS = 0.4
# A further peer's time does not count if its loss is this much above both Tussock's and the first peer's.
MOST_EXCESS_LOSS = 0.05


@dataclass(frozen=True)
class Result:
    seconds: float
    loss: float


def loss_of(predictions: Any, job: Job, data: Data) -> float:
    """Forests of classes are judged by their error rate, since they give some true classes no vote."""
    scores = held_out_scores(predictions, data.unseen)
    return float(1 - scores["score"] if job.forest and job.classes else scores["loss"])


def in_child(work: Callable[[Callable[[], None]], Result], patience: float | None = None) -> Result | None:
    """A process of its own keeps one library's idle threads from another's cores. `work` calls its argument
    after its first run; it is stopped if that takes longer than `patience`."""
    ours_end, child_end = multiprocessing.Pipe()
    child = multiprocessing.get_context("fork").Process(
        target=lambda: child_end.send(work(lambda: child_end.send(None)))
    )
    child.start()
    child_end.close()
    try:
        result: Result | None = (ours_end.recv(), ours_end.recv())[1] if ours_end.poll(patience) else None
    except EOFError:
        result = None
    child.kill()
    child.join()
    return result


def time_ours(job: Job, data: Data, files: Files | None, started: Callable[[], None]) -> Result:
    seconds, _ = timed(ours.action(job, data, files), started, ENOUGH_SECONDS)
    return Result(seconds, loss_of(ours.through_python(job, data)()(), job, data))


def time_peer(peer: Peer, job: Job, data: Data, files: Files | None, started: Callable[[], None]) -> Result:
    def from_file_to_file(files: Files) -> Any:
        unseen = read_rows(job, files.unseen) if job.validated else data.unseen
        trained = peer(job, replace(data, seen=read_rows(job, files.seen), unseen=unseen))
        trained[1](files.model)
        return trained

    action = partial(from_file_to_file, files) if files else partial(peer, job, data)
    seconds, (predict, _) = timed(action, started, ENOUGH_SECONDS)
    return Result(seconds, loss_of(predict(), job, data))


@dataclass(frozen=True)
class Outcome:
    job: Job
    ours: Result
    first: Result
    fastest: Result
    fastest_name: str

    def against(self, peer: Result) -> float:
        return peer.seconds / self.ours.seconds


def race(job: Job, folder: Path) -> Outcome:
    data = make_data(job)
    files = write_files(job, data, folder) if job.interface == "command line" else None
    time.sleep(0.2)  # NumPy's threads spin for a while after their work.
    (name, first_peer), *others = peers_for(job).items()
    our_result = in_child(partial(time_ours, job, data, files))
    first = in_child(partial(time_peer, first_peer, job, data, files))
    if our_result is None or first is None:
        raise RuntimeError(f"this job failed: {job}")
    outcome = Outcome(job, our_result, first, first, name)
    for name, peer in others:
        result = in_child(partial(time_peer, peer, job, data, files), 1.1 * outcome.fastest.seconds + 0.3)
        is_level = result and result.loss <= (1 + MOST_EXCESS_LOSS) * max(our_result.loss, first.loss)
        if result and is_level and result.seconds < outcome.fastest.seconds:
            outcome = replace(outcome, fastest=result, fastest_name=name)
    return outcome


def row_of(number: int, outcome: Outcome) -> dict[str, str]:
    return {
        "Job": f"{number}: {outcome.job.describe()}",
        "Through": outcome.job.interface,
        "Threads": str(outcome.job.threads),
        "Seconds": f"{outcome.ours.seconds:.3g}",
        "Fastest peer": outcome.fastest_name,
        "Against it": f"{outcome.against(outcome.fastest):.1f}x",
        "Against the first": f"{outcome.against(outcome.first):.1f}x",
        "Loss against the first": f"{outcome.ours.loss / outcome.first.loss - 1:+.1%}",
    }


def sweep(plan: Plan, seed: int, numbers: list[int]) -> str:
    warnings.simplefilter("ignore")
    outcomes = {}
    for number in numbers:
        outcomes[number] = race(draw_job(seed, number, plan.thread_counts), plan.folder)
        print(*row_of(number, outcomes[number]).values(), sep="; ", file=sys.stderr)
    fastest = {number: outcome.against(outcome.fastest) for number, outcome in outcomes.items()}
    boosted = [outcome for outcome in outcomes.values() if not outcome.job.forest]
    against_xgboost = statistics.geometric_mean([each.against(each.first) for each in boosted] or [1])
    losses = statistics.geometric_mean(each.ours.loss / each.first.loss for each in outcomes.values())
    worst_first = sorted(fastest, key=fastest.__getitem__)
    return (
        f"Seed {seed}, {len(numbers)} jobs. Geometric means: **{against_xgboost:.1f}x** XGBoost on the "
        f"{len(boosted)} that boost, and **{statistics.geometric_mean(fastest.values()):.1f}x** the fastest "
        f"peer on all. The lowest is **{fastest[worst_first[0]]:.1f}x**. "
        f"Loss is {losses - 1:+.1%} against the first peer's.\n\n"
        f"{table([row_of(number, outcomes[number]) for number in worst_first])}"
    )
