from benchproof.loaders.gold_tables import read_gold_table as read_grid  # noqa: F401
