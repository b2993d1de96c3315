from hypothesis import strategies as st

from benchproof.suites.code.strategies import spans
from benchproof.suites.code.task import Slip, Task, call

SPEC = """
Schedule batch jobs on a machine with `cores` cores, and return each job's start time, in the order
of `jobs`. A job is (submit, need, estimate, actual), with submit >= 0, 1 <= need <= cores and
1 <= actual <= estimate. Times go up to 10**9, and there are at most 15 jobs. A job that starts at s
holds `need` cores until s + actual. The scheduler does not know that in advance: its forecasts
assume that each running job ends at its start + estimate.

The scheduler acts only at the times when a job is submitted or actually ends. At such a time, all
jobs that end then free their cores, and all jobs submitted then join the queue, which is ordered by
submit time and then by index. After that:
1. While the queue's first job fits in the free cores, it starts and leaves the queue.
2. If jobs remain, the first one's reservation is the earliest time at which, by the forecast for
   the jobs now running, enough cores for it will be free.
3. Each other queued job is then considered once, by ascending estimate, and in queue order among
   equal estimates. It starts now and leaves the queue if it fits in the cores free now, and if
   the reservation, worked out again with this job running too, would be no later. A job that
   starts counts as running for those considered after it.

Nothing is remembered about a reservation from one time of acting to the next.
"""


def backfill(cores: int, jobs: list[tuple[int, int, int, int]]) -> list[int]:
    submit, need, estimate, actual = ([job[part] for job in jobs] for part in range(4))
    starts: dict[int, int] = {}
    running: list[int] = []
    times = set(submit)

    def free(holders: list[int]) -> int:
        return cores - sum(need[job] for job in holders)

    def reservation(head: int, holders: list[int]) -> int:
        ends = {job: starts.get(job, now) + estimate[job] for job in holders}
        return min(
            time
            for time in ends.values()
            if free([job for job in holders if ends[job] > time]) >= need[head]
        )

    def start(job: int) -> None:
        starts[job] = now
        running.append(job)
        times.add(now + actual[job])

    while times:
        now = min(times)
        times.remove(now)
        running[:] = [job for job in running if starts[job] + actual[job] > now]
        waiting = [job for job in range(len(jobs)) if submit[job] <= now and job not in starts]
        queue = sorted(waiting, key=submit.__getitem__)
        while queue and need[queue[0]] <= free(running):
            start(queue.pop(0))
        for job in sorted(queue[1:], key=estimate.__getitem__):
            promised = reservation(queue[0], running)
            if need[job] <= free(running) and reservation(queue[0], [*running, job]) <= promised:
                start(job)
    return [starts[job] for job in range(len(jobs))]


@st.composite
def _inputs(draw: st.DrawFn) -> tuple[object, ...]:
    cores, unit = draw(st.integers(4, 8)), draw(st.sampled_from([1, 1, 10**7]))
    needs = st.one_of(st.integers(1, 2), st.integers(1, cores))
    drawn = draw(
        st.lists(st.tuples(st.integers(0, 6), needs, spans(1, 9)), min_size=5, max_size=12)
    )
    return cores, [(at * unit, need, most * unit, real * unit) for at, need, (real, most) in drawn]


TASK = Task(
    reference=backfill,
    topic="scheduling",
    tier="hard",
    spec=SPEC,
    written=[
        call(4, [(0, 3, 5, 5), (0, 4, 2, 2), (1, 1, 4, 4)], gives=[0, 5, 1]),
        call(1, [], gives=[]),
        call(4, [(0, 3, 5, 5), (0, 4, 2, 2), (1, 1, 5, 1)], gives=[0, 5, 7]),
        call(4, [(0, 2, 5, 5), (0, 3, 2, 2), (0, 1, 9, 9), (0, 1, 9, 9)], gives=[0, 5, 0, 7]),
        call(2, [(0, 1, 9, 2), (0, 2, 1, 1), (0, 1, 8, 8)], gives=[0, 8, 0]),
        call(2, [(0, 1, 9, 9), (0, 2, 1, 1), (0, 1, 6, 6), (0, 1, 4, 4)], gives=[0, 9, 10, 0]),
        call(3, [(0, 1, 5, 5), (0, 1, 5, 5), (0, 2, 1, 1), (0, 1, 9, 9)], gives=[0, 0, 5, 0]),
        call(1, [(7, 1, 1, 1), (0, 1, 10**8, 10**8), (3, 1, 1, 1)], gives=[10**8 + 1, 0, 10**8]),
    ],
    inputs=_inputs(),
    slips=(
        Slip("forecasts with actual run times", "+ estimate[job] for", "+ actual[job] for"),
        Slip(
            "backfills only jobs that end before the reservation",
            "reservation(queue[0], [*running, job]) <=",
            "now + estimate[job] <=",
        ),
    ),
)
