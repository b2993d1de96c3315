from hypothesis import strategies as st

from benchproof.suites.code.task import Slip, Task, call

SPEC = """
Simulate tasks that share one CPU and some locks, with priority inheritance. Return each task's
finishing time, in the order of `tasks`, or None for a task that never finishes.

A task is (release, priority, script), with release >= 0. The script is a non-empty string of steps:
`.` works for one unit of time, an upper-case letter acquires that lock, and the same letter in
lower case releases it. Acquiring and releasing take no time. A script never acquires a lock that it
holds, releases only locks that it holds (in any order), and ends holding none.

A task's effective priority is the largest of its own priority and the priorities of all tasks that
are now blocked on a lock that it holds, directly or through a chain of blocked holders.

The clock starts at 0. A task is ready if release <= clock, it has steps left, and it is not
blocked. Repeat this: choose the ready task with the largest effective priority, and perform one
step of it. Among equals, choose the one that most recently performed a step (an attempt to acquire
counts, but being handed a lock does not); tasks that have performed none come last, lowest index
first. If no task is ready, move the clock to the next release, or stop if there is none.

- `.` adds 1 to the clock.
- Acquiring a free lock completes at once. If the lock is held, the task becomes blocked on it.
- Releasing a lock hands it straight to the task blocked on it that has the largest effective
  priority; among equals, to the one that became blocked on it first. That task's acquiring step is
  then complete. If no task is blocked on it, the lock is free.

A task finishes at the time on the clock just after its last step.
"""


def inherit_priority(tasks: list[tuple[int, int, str]]) -> list[int | None]:
    left = [list(script) for _, _, script in tasks]
    finished: list[int | None] = [None] * len(tasks)
    last_turn = [0] * len(tasks)
    holders: dict[str, int] = {}
    blocked: dict[int, str] = {}
    clock = 0

    def effective(task: int) -> int:
        waiting = [other for other, lock in blocked.items() if holders[lock] == task]
        return max([tasks[task][1], *map(effective, waiting)])

    while True:
        able = [task for task in range(len(tasks)) if left[task] and task not in blocked]
        if not able:
            return finished
        clock = max(clock, min(tasks[task][0] for task in able))
        ready = [task for task in able if tasks[task][0] <= clock]
        task = max(ready, key=lambda task: (effective(task), last_turn[task]))
        last_turn[task] = max(last_turn) + 1
        step = left[task].pop(0)
        if step == ".":
            clock += 1
        elif step in holders:
            blocked[task] = step
        elif step.isupper():
            holders[step] = task
        elif waiters := [other for other, lock in blocked.items() if lock == step.upper()]:
            heir = max(waiters, key=effective)
            holders[blocked.pop(heir)] = heir
        else:
            del holders[step.upper()]
        if not left[task]:
            finished[task] = clock


@st.composite
def _tasks(draw: st.DrawFn) -> list[tuple[int, int, str]]:
    """Later tasks tend to be more urgent, so they find locks held."""
    shapes = ["A{w}a", "A{w}B{w}ba", "A{w}B{w}a{w}b", "{w}", "A{w}a{w}B{w}b", "A{w}BC{w}cab{w}"]
    tasks = []
    for rank in range(draw(st.integers(3, 6))):
        locks = "".join(draw(st.permutations("ABC")))
        script = draw(st.sampled_from(shapes)).format(w="." * draw(st.integers(1, 3)))
        script = script.translate(str.maketrans("ABCabc", locks + locks.lower()))
        tasks.append((rank + draw(st.integers(0, 2)), rank // 2 + draw(st.integers(0, 2)), script))
    return draw(st.permutations(tasks))


TASK = Task(
    reference=inherit_priority,
    topic="scheduling",
    tier="hard",
    spec=SPEC,
    written=[
        call([(0, 1, "A..a"), (1, 3, "A.a"), (1, 2, "..")], gives=[2, 3, 5]),
        call([], gives=[]),
        call([(4, 0, "Aa")], gives=[4]),
        call([(1, 1, "."), (0, 1, "..")], gives=[3, 2]),
        call([(0, 1, "A.a"), (1, 2, ".")], gives=[2, 2]),
        call([(0, 1, "A..a."), (1, 2, "A.a")], gives=[4, 3]),
        call([(0, 1, "A.Bba"), (1, 2, "BAab"), (9, 0, ".")], gives=[None, None, 10]),
        call([(0, 1, "A...a"), (1, 2, "BA.ab"), (2, 4, "B.b"), (2, 3, ".")], gives=[3, 4, 5, 6]),
        call([(0, 0, "A...a"), (2, 1, "A.a"), (1, 0, "A.a")], gives=[3, 4, 5]),
        call([(0, 0, "A....a"), (1, 1, "BA.ab"), (2, 2, "A.a"), (3, 3, "B.b")], gives=[4, 5, 7, 6]),
    ],
    inputs=st.tuples(_tasks()),
    slips=(
        Slip(
            "inherits over one link only",
            "map(effective, waiting)",
            "(tasks[w][1] for w in waiting)",
        ),
        Slip("hands a lock over by own priority", "key=effective)", "key=lambda w: tasks[w][1])"),
    ),
)
