from benchproof.plugin.fast_path import FastPath as Express  # noqa: F401
