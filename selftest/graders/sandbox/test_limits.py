"""Each limit, for whoever runs this file. `test_users.py` runs it again as the other kind of user.

Every attempt is bounded, so it is harmless even if its limit does not hold.
"""

import asyncio
import os
import signal
import socket
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import psutil
import pytest

from benchproof.core.errors import CallFailed, WrongAnswer
from benchproof.graders.sandbox import Limits, Sandbox, sandbox_fault

LIMITS = Limits(seconds=5, memory_mb=200, processes=12, disk_mb=4, result_mb=1)
PRELUDE = """
import ctypes, errno, mmap, os, signal, socket, sys, threading, time
def refusal(action, *args):
    try:
        action(*args)
    except OSError as fault:
        return errno.errorcode[fault.errno]
"""


@pytest.fixture(scope="module", params=[True, False], ids=["reused", "fresh"])
def reuse(request):
    if fault := sandbox_fault():
        pytest.skip(fault)
    return request.param


@pytest.fixture(scope="module")
def sandbox(reuse):
    with Sandbox(LIMITS, reuse=reuse) as sandbox:
        if sandbox.reuse != reuse:
            pytest.skip("needs a system that lets bubblewrap's children make namespaces")
        yield sandbox


@pytest.fixture(scope="module")
def hasty(reuse):
    with Sandbox(Limits(seconds=0.4), reuse=reuse) as sandbox:
        yield sandbox


def sources(body):
    return [PRELUDE, "def f():\n" + textwrap.indent(textwrap.dedent(body), "    ")]


def returns(sandbox, body, expected):
    asyncio.run(sandbox.run_asserts(sources(body), f"assert f() == {expected!r}"))


def fails(sandbox, body):
    with pytest.raises(WrongAnswer) as caught:
        returns(sandbox, body, "done")
    return caught.value.reason, str(caught.value)


def cells(parent=None):
    """The processes under the sandboxes' servers."""
    servers = [
        server
        for child in psutil.Process(parent).children()
        if child.name() == "bwrap"
        for server in child.children()
    ]
    return [cell for server in servers for cell in server.children(recursive=True)]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_no_network(sandbox):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = listener.getsockname()
        returns(sandbox, f"return refusal(lambda: socket.socket().connect({address}))", "EPERM")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_no_host_files(sandbox, tmp_path):
    (tmp_path / "note").write_text("private")
    paths = [str(tmp_path / "note"), __file__, str(Path.home()), "/etc", "/proc", "/sys"]
    returns(sandbox, f"return [path for path in {paths} if os.path.exists(path)]", [])


def test_no_installed_packages(sandbox):
    body = "import glob; return glob.glob('/*/lib*/python*/*-packages/*')"
    returns(sandbox, body, [])


def test_no_environment(reuse, monkeypatch):
    monkeypatch.setenv("BENCHPROOF_MARK", "1")
    with Sandbox(reuse=reuse) as sandbox:
        returns(sandbox, "return 'BENCHPROOF_MARK' in os.environ", False)
        assert not any(c.environ() for c in psutil.Process().children() if c.name() == "bwrap")


def test_holds_only_its_own_socket(sandbox):
    body = "return len([fd for fd in range(3, 128) if not refusal(os.fstat, fd)]), sys.stdin.read()"
    returns(sandbox, body, (1, ""))


def test_only_tmp_is_writable(sandbox):
    body = """
    folders = ["/", "/dev", "/usr/lib", "/python/lib", "/program", "/tmp", "/dev/shm"]
    flags = {folder: os.statvfs(folder).f_flag for folder in folders}
    return [f for f in folders if not flags[f] & os.ST_RDONLY], bool(refusal(open, "/note", "w"))
    """
    returns(sandbox, body, (["/tmp", "/dev/shm"], True))


def test_no_privileges(sandbox):
    body = """
    libc, held = ctypes.CDLL(None), (ctypes.c_uint32 * 6)()
    libc.capget((ctypes.c_uint32 * 2)(0x20080522, 0), held)
    no_new_privileges, new_user_namespace = libc.prctl(39, 0, 0, 0, 0), libc.unshare(0x10000000)
    return os.getresuid(), any(held), no_new_privileges, new_user_namespace
    """
    returns(sandbox, body, ((65534,) * 3, False, 1, -1))


def test_sees_no_other_process(sandbox):
    body = """
    others = [pid for pid in range(2, 3000) if pid != os.getpid() and not refusal(os.getpgid, pid)]
    return others, os.getpgrp() == os.getpid(), refusal(os.setsid)
    """
    returns(sandbox, body, ([], True, "EPERM"))


@pytest.mark.parametrize(
    "body",
    [
        "while time.process_time() < 8: pass",
        "time.sleep(60)",
        "signal.signal(signal.SIGXCPU, signal.SIG_IGN); 7 ** 20_000_000",
        # Each child stays under the limit.
        """
        for _ in range(8):
            if os.fork() == 0:
                while time.process_time() < 0.2: pass
                os._exit(0)
            os.wait()
        """,
    ],
    ids=["loop", "sleep", "power", "children"],
)
def test_time(hasty, body):
    reason, message = fails(hasty, textwrap.dedent(body) + "\nreturn 'done'")
    assert (reason, message) == ("timed out", "f(): the code ran for over 0.4 s")
    returns(hasty, "return 1", 1)


def test_memory_of_one_process(sandbox):
    reason, message = fails(sandbox, "bytearray(300 << 20); return 'done'")
    assert reason == "invalid"
    assert "memory" in message


def test_memory_of_children_together(sandbox):
    body = """
    for _ in range(4):
        if os.fork() == 0:
            held = b"x" * (70 << 20)
            time.sleep(3)
            os._exit(0)
    os.wait()
    return "done"
    """
    assert fails(sandbox, body) == ("invalid", "the code used over 200 MiB of memory")


def test_no_memory_off_the_books(sandbox):
    body = """
    system_v = ctypes.CDLL(None).shmget(0, 4096, 0o1600)
    return refusal(os.memfd_create, "m"), refusal(mmap.mmap, -1, 4096), system_v
    """
    returns(sandbox, body, ("EPERM", "EPERM", -1))


def test_processes(sandbox):
    body = """
    for count in range(40):
        try:
            if os.fork() == 0:
                time.sleep(20)
                os._exit(0)
        except BlockingIOError:
            return 4 < count < 12
    """
    returns(sandbox, body, True)
    assert cells() == []


def test_threads_count_as_processes(sandbox):
    body = """
    threading.stack_size(1 << 18)
    for count in range(40):
        try:
            threading.Thread(target=time.sleep, args=[20]).start()
        except RuntimeError:
            return 4 < count < 12
    """
    returns(sandbox, body, True)


def test_disk(sandbox):
    body = """
    def write(name):
        with open(name, "wb") as file:
            file.write(bytes(3 << 20))
    return refusal(write, "a"), refusal(write, "/dev/shm/b")
    """
    returns(sandbox, body, (None, "ENOSPC"))


def test_number_of_files(sandbox):
    body = "[os.mkdir(str(n)) for n in range(5000)]; time.sleep(3); return 'done'"
    message = fails(sandbox, body)[1]
    assert "No space left" in message or "over 4096 files" in message


def test_output(sandbox, capfd):
    returns(sandbox, "print('x' * (20 << 20)); os.write(2, b'x' * 99999); return 1", 1)
    assert capfd.readouterr() == ("", "")
    too_large = ("invalid", "f(): the code sent more than 1 MiB as a result")
    assert fails(sandbox, "return 'x' * (2 << 20)") == too_large


def test_nothing_passes_between_samples(sandbox):
    body = """
    import builtins, math
    found = os.listdir("/tmp"), hasattr(math, "mark"), hasattr(builtins, "mark")
    math.mark = builtins.mark = open("/tmp/mark", "w")
    if os.fork() == 0:
        time.sleep(20)
        os._exit(0)
    return found
    """
    # More than once for each worker.
    for _ in range(len(os.sched_getaffinity(0)) + 1):
        returns(sandbox, body, ([], False, False))
        assert cells() == []


def test_the_tests_are_confined_too(sandbox):
    tests = f"""if True:
    import os
    assert f() == 1
    assert (os.getuid(), os.listdir("/tmp"), os.path.exists({__file__!r})) == (65534, [], False)
    """
    asyncio.run(sandbox.run_asserts(sources("open('/tmp/mark', 'w'); return 1"), tests))


def test_a_sandbox_that_dies_is_an_error_and_is_replaced(reuse):
    async def grade(sandbox):
        others = set(cells())
        tests = "assert f() == 1"
        task = asyncio.ensure_future(sandbox.run_asserts(sources("time.sleep(15)"), tests))
        await asyncio.to_thread(wait_until, lambda: len(set(cells()) - others) == 2)
        for server in {cell.parent() for cell in set(cells()) - others}:
            server.kill()
        await task

    with Sandbox(reuse=reuse) as sandbox:
        with pytest.raises(CallFailed, match="the sandbox failed"):
            asyncio.run(grade(sandbox))
        returns(sandbox, "return 1", 1)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill-9"])
def test_no_process_outlives_the_run(reuse, ending):
    script = f"""if True:
    import asyncio, signal
    from benchproof.graders.sandbox import Limits, Sandbox
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with Sandbox(Limits(seconds=200), reuse={reuse}) as sandbox:
        asyncio.run(sandbox.run_asserts({sources("os.fork(); time.sleep(200)")}, "assert f()"))
    """
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.DEVNULL) as run:
        try:
            wait_until(lambda: run.poll() is not None or count_cells(run.pid) == 3)
            started = psutil.Process(run.pid).children(recursive=True)
            run.send_signal(ending)
            run.wait(120)
        finally:
            run.kill()
    assert len(started) >= 5
    wait_until(lambda: not any(map(is_alive, started)))


def count_cells(parent):
    try:
        return len(cells(parent))
    except psutil.NoSuchProcess:
        return 0


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
