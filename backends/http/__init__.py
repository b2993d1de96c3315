"""The transport of every served model: JSON and event streams, keys, retries and faults."""

from benchproof.backends.http.client import Answer, Client
from benchproof.backends.http.faults import Broken, ErrorInReply, Refused

__all__ = ["Answer", "Broken", "Client", "ErrorInReply", "Refused"]
