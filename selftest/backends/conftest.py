from selftest.scripted_server import server

__all__ = ["server"]
