"""The system calls that a sandbox refuses, as the BPF program that bubblewrap loads."""

import errno
import struct

# Each machine's place in the pairs of call numbers below, and its AUDIT_ARCH.
MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}

_REFUSED: dict[str, tuple[int, int | None]] = {
    # The network, and names or descriptors that could outlive a cell.
    "socket": (41, 198),
    "bind": (49, 200),
    "sendmsg": (46, 211),
    "sendmmsg": (307, 269),
    # Other state that could.
    "shmget": (29, 194),
    "semget": (64, 190),
    "msgget": (68, 186),
    "mq_open": (240, 180),
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "utimensat": (280, 88),
    "utime": (132, None),
    "utimes": (235, None),
    "futimesat": (261, None),
    # Memory that is counted against no process.
    "memfd_create": (319, 279),
    "setsockopt": (54, 208),
    "splice": (275, 76),
    "vmsplice": (278, 75),
    "io_setup": (206, 0),
    "inotify_init": (253, None),
    "inotify_init1": (294, 26),
    "fanotify_init": (300, 262),
    # Leaving the session by which a sample is watched, or giving way forever to other work.
    "setsid": (112, 157),
    "setpriority": (141, 140),
    "sched_setscheduler": (144, 119),
    "sched_setattr": (314, 274),
    # Other processes, and the kernel.
    "ptrace": (101, 117),
    "process_vm_readv": (310, 270),
    "process_vm_writev": (311, 271),
    "perf_event_open": (298, 241),
    "bpf": (321, 280),
    "userfaultfd": (323, 282),
    "syslog": (103, 116),
}
_NEW_USER, _SHARED_ANONYMOUS, _ALL = 0x10000000, 0x21, 0xFFFFFFFF
# Call numbers, an argument, a mask, a value, and whether the call is refused if they match.
_REFUSED_BY_ARGUMENT = {
    "clone": ((56, 220), 0, _NEW_USER, _NEW_USER, True),
    "unshare": ((272, 97), 0, _NEW_USER, _NEW_USER, True),
    # Such pages stay allocated after they are unmapped.
    "mmap": ((9, 222), 3, _SHARED_ANONYMOUS, _SHARED_ANONYMOUS, True),
    # Only AF_UNIX, and only the caller's own limits.
    "socketpair": ((53, 199), 0, _ALL, 1, False),
    "prlimit64": ((302, 261), 0, _ALL, 0, False),
}
# Calls from Linux 5.1 on (io_uring, clone3, ...) seem not to exist, and libc uses older ones.
_FIRST_RECENT, _PIDFD_OPEN = 424, 434

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER_AT, _ARCH_AT, _ARGUMENTS_AT = 0, 4, 16
_ALLOW, _ERRNO = 0x7FFF0000, 0x50000


def program(machine: str) -> bytes:
    column, arch = MACHINES[machine]
    allow = _step(_RETURN, _ALLOW)
    refuse, absent = (_step(_RETURN, _ERRNO | code) for code in (errno.EPERM, errno.ENOSYS))
    steps = [_step(_LOAD, _ARCH_AT), _step(_IF_EQUAL, arch, 1, 0), absent]
    steps += [_step(_LOAD, _NUMBER_AT), _step(_IF_EQUAL, _PIDFD_OPEN, 0, 1), allow]
    steps += [_step(_IF_AT_LEAST, _FIRST_RECENT, 0, 1), absent]
    for numbers in _REFUSED.values():
        if (number := numbers[column]) is not None:
            steps += [_step(_IF_EQUAL, number, 0, 1), refuse]
    for numbers, argument, mask, value, if_matched in _REFUSED_BY_ARGUMENT.values():
        test = [
            _step(_LOAD, _ARGUMENTS_AT + 8 * argument),
            _step(_AND, mask),
            _step(_IF_EQUAL, value, 0, 1),
            *((refuse, allow) if if_matched else (allow, refuse)),
        ]
        steps += [_step(_IF_EQUAL, numbers[column], 0, len(test)), *test]
    return b"".join([*steps, allow])


def _step(code: int, operand: int, skip_if_so: int = 0, skip_if_not: int = 0) -> bytes:
    return struct.pack("HBBI", code, skip_if_so, skip_if_not, operand)
