"""Plain types that everything else builds on. It names no suite and no backend."""
