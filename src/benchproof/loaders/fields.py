from benchproof.loaders.row_values import check_keys, check_plain, is_number  # noqa: F401
