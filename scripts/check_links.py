"""A build hook: without its four links, the package would be built with no suites or backends."""

from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CheckLinks(BuildHookInterface):
    def initialize(self, version, build_data):
        for name in ("backends", "fixtures", "graders", "suites"):
            if not Path(self.root, "src/benchproof", name).is_dir():
                raise OSError(
                    f"src/benchproof/{name} should be a symbolic link to a folder. Clone again "
                    "with `git clone -c core.symlinks=true`, on a file system that has links."
                )
