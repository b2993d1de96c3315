"""Server-sent events, out of bytes that arrive in any pieces."""


class Events:
    def __init__(self) -> None:
        self._unfinished: list[bytes] = []
        self._data: list[bytes] = []

    def feed(self, piece: bytes) -> list[bytes]:
        """The data of each event that this piece completes. Comments and names are dropped."""
        self._unfinished.append(piece)
        if b"\n" not in piece:
            return []
        *lines, rest = b"".join(self._unfinished).split(b"\n")
        self._unfinished = [rest] if rest else []
        events, data = [], self._data
        for line in lines:
            if line.startswith(b"data:"):
                data.append(line[5:].strip())
            elif line in (b"", b"\r"):
                if event := b"\n".join(data):
                    events.append(event)
                data.clear()
            elif line.startswith(b"error:"):
                # Not in the standard; llama-server's older builds send it.
                data.append(b'{"error":%b}' % line[6:])
        return events

    def end(self) -> list[bytes]:
        """A last event that lacks its blank line."""
        return self.feed(b"\n\n")
