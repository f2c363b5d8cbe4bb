"""A seccomp filter that closes the ways around a local sandbox's limits.

It is assembled here because libseccomp would have to be in every sandbox image.
"""

import errno
import struct

#: The kernel's audit numbers of x86-64 and AArch64. The tables below are in this order.
ARCHITECTURES = (0xC000003E, 0xC00000B7)
REFUSED = {
    # These would take more CPUs, or starve the supervisor.
    "sched_setaffinity": (203, 122),
    "sched_setattr": (314, 274),
    "sched_setscheduler": (144, 119),
    "setpriority": (141, 140),
    # These hold memory that belongs to no process and no folder.
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "msgget": (68, 186),
    "semget": (64, 190),
    "shmget": (29, 194),
    # These reach the server's keyring, or parts of the kernel that no calculation needs.
    "add_key": (248, 217),
    "keyctl": (250, 219),
    "request_key": (249, 218),
    "bpf": (321, 280),
    "io_uring_setup": (425, 425),
    "perf_event_open": (298, 241),
    "userfaultfd": (323, 282),
}
#: Refused for process 1 only: a user may lower the limits of any process that it owns.
PRLIMIT = (302, 261)

LOAD, IF_EQUAL, IF_AT_LEAST, RETURN = 0x20, 0x15, 0x35, 0x06
NUMBER, ARCHITECTURE, FIRST_ARGUMENT = 0, 4, 16
X32_CALLS = 0x40000000


def _step(code: int, value: int, skip_if_false: int = 0) -> bytes:
    return struct.pack("<HBBI", code, 0, skip_if_false, value)


def program() -> bytes:
    """Classic BPF. A refused call fails with EPERM, as does every call of another architecture."""
    allow, refuse = _step(RETURN, 0x7FFF0000), _step(RETURN, 0x00050000 | errno.EPERM)
    steps = [_step(LOAD, ARCHITECTURE)]
    for column, architecture in enumerate(ARCHITECTURES):
        rules = [_step(LOAD, NUMBER), _step(IF_AT_LEAST, X32_CALLS, 1), refuse]
        for numbers in REFUSED.values():
            rules += [_step(IF_EQUAL, numbers[column], 1), refuse]
        supervisor = [_step(LOAD, FIRST_ARGUMENT), _step(IF_EQUAL, 1, 1), refuse]
        rules += [_step(IF_EQUAL, PRLIMIT[column], len(supervisor)), *supervisor, allow]
        steps += [_step(IF_EQUAL, architecture, len(rules)), *rules]
    return b"".join([*steps, refuse])
