from collections import deque
from dataclasses import dataclass

from hypothesis import strategies as st

from benchproof.suites.code.task import Slip, Task, call

SPEC = """
Simulate a scheduler with one CPU and return each job's finishing time, in the order of `jobs`.

A job is (arrival, bursts), with arrival >= 0. `bursts` is an odd number of positive lengths: CPU
time, sleep, CPU time, and so on. There is one first-in first-out queue for each entry of the
non-empty list `quanta`, numbered from level 0. A job starts at level 0 with a budget of
quanta[0]. Each unit of CPU time uses one unit of its burst and one of its budget. A job keeps its
level and what is left of its budget while it sleeps or waits. Quanta are positive.

At each time t = 0, 1, 2, ... these things happen in order:
1. If a job is on the CPU: if its budget is 0, it moves to the next level (or stays at the last) and
   gets that level's quantum as its budget. Then, if its burst is over, it leaves the CPU: it
   finishes at t if that was its last burst, and otherwise sleeps, to wake at t plus the length of
   the sleep.
2. Jobs that arrive or wake at t join the back of their level's queue, all in the order of `jobs`.
3. If a job is still on the CPU: if it got a new budget in step 1, it moves to the back of its
   level's queue. Otherwise, if a queue with a lower number than its level is not empty, it moves to
   the front of its level's queue.
4. If the CPU is free, it takes the front job of the lowest-numbered queue that is not empty, if
   any.
5. The job on the CPU, if any, runs from t to t + 1.
"""


@dataclass
class _Job:
    due: int
    bursts: list[int]
    budget: int
    level: int = 0
    finished: int = 0


def feedback_queues(jobs: list[tuple[int, list[int]]], quanta: list[int]) -> list[int]:
    everyone = [_Job(arrival, list(bursts), quanta[0]) for arrival, bursts in jobs]
    queues: list[deque[_Job]] = [deque() for _ in quanta]
    running, now = None, 0
    while not all(job.finished for job in everyone):
        renewed = running is not None and running.budget == 0
        if running and renewed:
            running.level = min(running.level + 1, len(quanta) - 1)
            running.budget = quanta[running.level]
        if running and running.bursts[0] == 0:
            if len(running.bursts) == 1:
                running.finished = now
            else:
                running.due, running.bursts = now + running.bursts[1], running.bursts[2:]
            running = None
        for job in everyone:
            if job.due == now:
                queues[job.level].append(job)
        if running and renewed:
            queues[running.level].append(running)
            running = None
        elif running and any(queues[: running.level]):
            queues[running.level].appendleft(running)
            running = None
        running = running or next((queue.popleft() for queue in queues if queue), None)
        if running:
            running.bursts[0] -= 1
            running.budget -= 1
        now += 1
    return [job.finished for job in everyone]


_BURSTS = st.sampled_from([1, 3, 5]).flatmap(
    lambda size: st.lists(st.integers(1, 6), min_size=size, max_size=size)
)

TASK = Task(
    reference=feedback_queues,
    topic="scheduling",
    tier="moderate",
    spec=SPEC,
    written=[
        call([(0, [3]), (1, [1])], [2, 4], gives=[4, 3]),
        call([], [1], gives=[]),
        call([(5, [1, 3, 2])], [9], gives=[11]),
        call([(0, [3]), (2, [1])], [2], gives=[4, 3]),
        call([(0, [4]), (0, [2]), (3, [1])], [1, 5], gives=[6, 7, 4]),
        call([(0, [1, 1, 2]), (2, [2])], [2, 5], gives=[6, 5]),
        call([(0, [2, 1, 1]), (3, [1])], [2, 2], gives=[5, 4]),
        call([(2, [1]), (0, [1, 1, 1])], [5], gives=[3, 4]),
    ],
    inputs=st.tuples(
        st.lists(st.tuples(st.integers(0, 12), _BURSTS), min_size=2, max_size=6),
        st.lists(st.integers(1, 4), min_size=1, max_size=3),
    ),
    slips=(
        Slip("sends a displaced job to the back", ".appendleft(", ".append("),
        Slip(
            "does not demote a job whose burst ends with its budget",
            "min(running.level + 1,",
            "min(running.level + (running.bursts[0] > 0),",
        ),
    ),
)
