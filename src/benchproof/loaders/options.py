from benchproof.loaders.conventions import check_case_options  # noqa: F401
