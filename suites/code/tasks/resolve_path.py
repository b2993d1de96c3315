from hypothesis import strategies as st

from benchproof.suites.code.strategies import joined
from benchproof.suites.code.task import Slip, Task, call

SPEC = """
Resolve a path in a file system with symbolic links. `directories`, `files` and the keys of `links`
are distinct absolute paths in plain form, such as `/a/b`. The root `/` is a directory and is not
listed; every entry's parent is the root or a listed directory. `links` maps each link to its
target. `path` and the targets are non-empty, and may hold `.`, `..` and repeated slashes.

To walk a text from a current directory: start at the root if it begins with `/`. Split it at
slashes and drop the empty parts; if it ends with `/`, add a last part `.`. For each part in order:
1. If the current place is a file, fail with "ENOTDIR".
2. `.` stays. `..` goes to the current directory's parent; the root is its own parent.
3. Any other part names an entry of the current directory; if there is none, fail with "ENOENT". For
   a file or a directory, go there. For a link, walk its target from the current directory, and go
   on from where that ends.

At most 6 links are followed in the whole resolution, counting every time one is followed. Needing a
seventh fails with "ELOOP". If `follow` is false and the last part of `path` itself (after adding
any `.`) names a link, that link is not followed or counted, and is the result.

Walk `path` from the root. Return the plain absolute path of the place where it ends, or the first
failure.
"""


def resolve_path(
    directories: list[str], files: list[str], links: dict[str, str], path: str, follow: bool
) -> str:
    def parts(text: str) -> list[str]:
        return [part for part in text.split("/") if part] + ["."] * text.endswith("/")

    place, pending, followed = "", parts(path), 0
    while pending:
        part = pending.pop(0)
        entry = f"{place}/{part}"
        if place in files:
            return "ENOTDIR"
        if part == "..":
            place = place.rpartition("/")[0]
        elif entry in links and (follow or pending):
            followed += 1
            if followed > 6:
                return "ELOOP"
            place = "" if links[entry].startswith("/") else place
            pending = parts(links[entry]) + pending
        elif entry in (*directories, *files, *links):
            place = entry
        elif part != ".":
            return "ENOENT"
    return place or "/"


@st.composite
def _inputs(draw: st.DrawFn) -> tuple[object, ...]:
    directories = ["/a", "/b", "/a/a", "/a/b", "/b/a"]
    targets = [
        "..",
        ".",
        "/a",
        "/b/a/",
        "../a",
        "a",
        "/a//b",
        "../x",
        "y/..",
        "/a/x",
        "f",
        "/f/",
        "y",
    ]
    links = {
        f"{parent}/{name}": draw(st.sampled_from(targets))
        for parent in ["", *directories]
        for name in "xy"
    }
    path = draw(joined(["a", "b", "x", "x", "y", "..", "..", "."], 2, 5, "/"))
    path = (
        draw(st.sampled_from(["", "/"])) + path + draw(st.sampled_from(["", "", "/", "/f", "/x"]))
    )
    return directories, ["/f", "/a/f", "/b/f", "/a/a/f"], links, path, draw(st.booleans())


TASK = Task(
    reference=resolve_path,
    topic="simulation",
    tier="moderate",
    spec=SPEC,
    written=[
        call(["/a", "/a/b"], ["/a/f"], {"/l": "a/b"}, "/l/../f", True, gives="/a/f"),
        call([], [], {}, "..//../.", True, gives="/"),
        call([], [], {}, "/no/..", True, gives="ENOENT"),
        call([], ["/f"], {}, "f/..", True, gives="ENOTDIR"),
        call([], ["/f"], {"/l": "f/"}, "l", True, gives="ENOTDIR"),
        call([], [], {"/l": "no"}, "l", False, gives="/l"),
        call(["/a"], [], {"/l": "m", "/m": "a"}, "l/", False, gives="/a"),
        call(["/a"], ["/f", "/a/f"], {"/a/l": "f", "/a/m": "/f"}, "a/l", True, gives="/a/f"),
        call(["/a"], ["/f", "/a/f"], {"/a/l": "f", "/a/m": "/f"}, "a/m", True, gives="/f"),
        call([], [], {"/l": "l"}, "l", True, gives="ELOOP"),
        call([], [], {"/l": "."}, "l/l/l/l/l/l", True, gives="/"),
        call([], [], {"/l": "."}, "l/l/l/l/l/l/l", True, gives="ELOOP"),
        call([], [], {"/l": "."}, "l/l/l/l/l/l/l", False, gives="/l"),
    ],
    inputs=_inputs(),
    slips=(
        Slip("ignores a trailing slash", ' + ["."] * text.endswith("/")', ""),
        Slip("stops one link early", "followed > 6", "followed >= 6"),
    ),
)
