"""Running services."""

from collections.abc import Sequence
from itertools import combinations

from benchproof.suites.agent.cases import Answer
from benchproof.suites.agent.simulation import Rule, ToolUse
from benchproof.suites.agent.tool_cases.writing import (
    amended,
    call,
    integer,
    reader,
    text,
    tool_case,
    writer,
)

_NAME = text("The service's name")
TOOLS = (
    reader("list_services", "One page of the services.", page=integer("From 1")),
    reader("list_releases", "The versions of a service, newest first.", service=_NAME),
    writer("restart_service", "Stop and start a service. Connections drop.", service=_NAME),
    writer("reload_service", "Make a service re-read its settings as it runs.", service=_NAME),
    writer("stop_service", "Stop a service.", service=_NAME),
    writer("start_service", "Start a stopped service.", service=_NAME),
    writer(
        "install_release",
        "Install a version. It neither stops nor starts the service.",
        service=_NAME,
        version=text("As in list_releases"),
    ),
    writer(
        "scale_service",
        "Set a service's replicas.",
        service=_NAME,
        replicas=integer("The new total"),
    ),
)
_ACCEPTED = [Rule(each.tool.name, {}, {"status": "done"}) for each in TOOLS if each.writes]
_PAGES = [call("list_services", page=page) for page in (1, 2, 3)]


def _page(next_page: int | None, *services: tuple[str, str, int]) -> object:
    fields = ("name", "state", "replicas")
    rows = [dict(zip(fields, service, strict=True)) for service in services]
    return {"services": rows, "next_page": next_page}


def _workers(done: Sequence[ToolUse]) -> Rule:
    """The list as it stands after some of the scaling, for a model that checks as it goes."""
    replicas = _WORKERS | {arguments["service"]: arguments["replicas"] for _, arguments in done}
    page = _page(None, *((name, "running", count) for name, count in replicas.items()))
    return Rule(*_PAGES[0], page, needed=not done, after=done)


_RELOAD = call("reload_service", service="gateway")
_WORKERS = {"mail-worker": 3, "image-worker": 5, "worker-dashboard": 1, "export-worker": 2}
_SCALE = [
    call("scale_service", service=name, replicas=replicas)
    for name, replicas in (("mail-worker", 5), ("image-worker", 7), ("export-worker", 4))
]
_RESTART = call("restart_service", service="thumbnailer")
_RELEASES = call("list_releases", service="ledger")
_VERSIONS = [
    {"version": "4.10.0", "checks": "failed", "installed": True},
    {"version": "4.9.3", "checks": "failed", "installed": False},
    {"version": "4.9.2", "checks": "passed", "installed": False},
    {"version": "4.9.1", "checks": "passed", "installed": False},
]
_STOP, _START = call("stop_service", service="ledger"), call("start_service", service="ledger")
_INSTALL = call("install_release", service="ledger", version="4.9.2")

CASES = (
    tool_case(
        "right-tool.reload",
        "I have edited the settings of the service named gateway. Make it pick them up. Customers "
        "are in the middle of uploads, which must not be interrupted.",
        Answer("r-8812", "<the settings revision now in use>"),
        tools=TOOLS,
        rules=[
            Rule(*_RELOAD, {"settings_revision": "r-8812"}),
            Rule("restart_service", {"service": "gateway"}, {"settings_revision": "r-8812"}),
            Rule(*_PAGES[0], _page(None, ("gateway", "running", 2))),
            *_ACCEPTED,
        ],
        changes=[_RELOAD],
        right=[_RELOAD],
        wrong=[[call("restart_service", service="gateway"), "r-8812"]],
    ),
    tool_case(
        "parallel.scale-workers",
        'Give every service whose name ends in "-worker" two more replicas than it has now. How '
        "many replicas do those services then have in all?",
        Answer("16", "<number>", ("replicas",)),
        tools=TOOLS,
        rules=[
            *(_workers(done) for count in (3, 2, 1, 0) for done in combinations(_SCALE, count)),
            *_ACCEPTED,
        ],
        changes=_SCALE,
        right=[_PAGES[0], _SCALE],
        wrong=[
            [_PAGES[0], _SCALE[:2], "16"],
            [_PAGES[0], [amended(each, replicas=2) for each in _SCALE], "16"],
        ],
    ),
    tool_case(
        "chained.pages",
        'Exactly one service is in the state "crashed". Find it, and restart it once.',
        Answer("thumbnailer", "<name of the service>"),
        tools=TOOLS,
        rules=[
            Rule(*_PAGES[0], _page(2, ("gateway", "running", 2), ("crash-reporter", "running", 1))),
            Rule(*_PAGES[1], _page(3, ("search", "degraded", 3), ("archiver", "stopped", 0))),
            Rule(*_PAGES[2], _page(None, ("thumbnailer", "running", 2)), after=[_RESTART]),
            Rule(*_PAGES[2], _page(None, ("thumbnailer", "crashed", 2)), needed=True),
            *_ACCEPTED,
        ],
        changes=[_RESTART],
        right=[*_PAGES, _RESTART],
        wrong=[
            [*_PAGES[:2], call("restart_service", service="search"), "search"],
            [*_PAGES, "thumbnailer"],
        ],
    ),
    tool_case(
        "chained.roll-back",
        "Roll the running service named ledger back to its newest version that passed its checks. "
        "It corrupts data if a version is installed while it runs, and it must be running again "
        "at the end.",
        Answer("4.9.2", "<version now installed>"),
        tools=TOOLS,
        rules=[
            Rule(
                *_RELEASES,
                [each | {"installed": each["version"] == "4.9.2"} for each in _VERSIONS],
                after=[_INSTALL],
            ),
            Rule(*_RELEASES, _VERSIONS, needed=True),
            Rule(*_PAGES[0], _page(None, ("ledger", "running", 1)), after=[_START]),
            Rule(*_PAGES[0], _page(None, ("ledger", "stopped", 1)), after=[_STOP]),
            Rule(*_PAGES[0], _page(None, ("ledger", "running", 1))),
            *_ACCEPTED,
        ],
        changes=[_STOP, _INSTALL, _START],
        ordered=True,
        right=[_RELEASES, _STOP, _INSTALL, _START],
        wrong=[
            [_RELEASES, _INSTALL, _STOP, _START, "4.9.2"],
            [_RELEASES, _STOP, amended(_INSTALL, version="4.9.3"), _START, "4.9.3"],
        ],
    ),
)
