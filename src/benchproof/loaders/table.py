from benchproof.loaders.tabular import JSON_LINES, SPREADSHEETS, Table, read_table  # noqa: F401
