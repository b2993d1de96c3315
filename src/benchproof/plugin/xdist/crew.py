from benchproof.plugin.xdist.nodes import Nodes as Crew  # noqa: F401
