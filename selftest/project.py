"""Runs benchproof as its users do: in a process and a folder of its own."""

import json
import os
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from jsonschema import Draft202012Validator

from benchproof.records.bundle import Bundle
from benchproof.records.raw import read_rows

ROOT = Path(__file__).parents[1]
SCHEMAS = {
    name: Draft202012Validator(
        json.loads((ROOT / f"src/benchproof/records/schemas/{name}.schema.json").read_text())
    )
    for name in ("manifest", "row")
}
# A terminal in which no message wraps, so that a test can look for a whole one.
WIDE = "600"
TEAMS = {
    "type": "choice",
    "instructions": "Which team should handle this?",
    "criteria": {"billing": "refund or invoice", "tech": "crash or error"},
}


def read_raw(path):
    """A file's rows as JSON, with what they share in its place."""
    return [row.to_json() for row in read_rows(path)]


def ticket(id, state="I need a refund", label="billing", **more):
    """A decision row. The mock backend answers billing to "refund", and tech to "crash"."""
    labels = {"labels": {"team": label}} if label else {}
    return {"id": id, "state": state, "questions": {"team": TEAMS}, **labels, **more}


@dataclass
class Result:
    """Reading `manifest` or `rows` also checks them against the published schemas."""

    code: int
    output: str
    bundles: list

    @property
    def bundle(self):
        assert len(self.bundles) == 1, self.output
        return self.bundles[0]

    @cached_property
    def manifest(self):
        manifest = self.bundle.read_manifest()
        SCHEMAS["manifest"].validate(manifest)
        return manifest

    @cached_property
    def rows(self):
        rows = read_raw(self.bundle.raw_path)
        for line in self.bundle.raw_path.read_bytes().split(b"\n")[:-1][:200]:
            SCHEMAS["row"].validate(json.loads(line))
        return rows

    @property
    def by_id(self):
        return {row["id"]: row for row in self.rows}

    @property
    def outcomes(self):
        return {row["id"]: row["outcome"] for row in self.rows}

    @property
    def suite(self):
        [suite] = self.manifest["suites"].values()
        return suite

    def metric(self, name):
        return self.suite["metrics"][name]["value"]


class Project:
    """A user's folder. It has no public data unless `env` names some."""

    def __init__(self, folder):
        self.folder = folder
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(("BENCH_", "PYTEST_"))}
        self.env |= {"BENCHPROOF_DATA": str(folder / "data"), "COLUMNS": WIDE}

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text))
        return path

    def write_rows(self, name, rows):
        return self.write(name, "".join(json.dumps(row) + "\n" for row in rows))

    def benchproof(self, *arguments, **options):
        return self._python("-m", "benchproof", *arguments, **options)

    def run(self, *arguments, **options):
        return self.benchproof("run", *arguments, **options)

    def guest(self, tests, *arguments, conftest="", **options):
        """The project's own tests, with benchproof opted into and no other plugin unless named."""
        self.write(
            "conftest.py", 'pytest_plugins = ["benchproof.plugin"]\n' + textwrap.dedent(conftest)
        )
        imports = (
            "import asyncio, pytest\nfrom benchproof import *\nfrom benchproof.graders import *\n"
            f"TEAMS = {TEAMS!r}\n"
        )
        self.write("test_own.py", imports + textwrap.dedent(tests))
        return self._python("-m", "pytest", "--disable-plugin-autoload", *arguments, **options)

    def start(self, *arguments, **options):
        """`benchproof` in the background, for a test that interrupts it."""
        command = [sys.executable, "-m", "benchproof", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(command, cwd=self.folder, env=self.env, **pipes | options)

    def _python(self, *arguments, stdin="", timeout=600, **options):
        before = self._written()
        done = subprocess.run(
            [sys.executable, *map(str, arguments)],
            cwd=self.folder,
            env=self.env,
            input=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=timeout,
            **options,
        )
        changed = [bundle for bundle, when in self._written().items() if before.get(bundle) != when]
        return Result(done.returncode, done.stdout, changed)

    def _written(self):
        bundles = Bundle.all_in(self.folder / "results")
        return {bundle: bundle.manifest_path.stat().st_mtime_ns for bundle in bundles}
