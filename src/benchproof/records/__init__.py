"""The evidence bundle: `RUN_ID.manifest.json`, and one row a case in `RUN_ID.raw`."""

FORMAT = 1
