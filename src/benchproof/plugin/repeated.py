from benchproof.plugin.arguments import check_repeats  # noqa: F401
