"""Runs math-verify in a process of its own, since an answer such as 9^9^9^9 may never finish."""

import asyncio
import json
import signal
import subprocess
import sys
import threading
from pathlib import Path

from benchproof.core.chat import Reply
from benchproof.core.errors import BenchError, WrongAnswer
from benchproof.graders.reply import answer_text, clip, ending, grading


class Judge:
    """`seconds` is processor time, so a busy machine changes no verdict."""

    def __init__(self, seconds: float = 10) -> None:
        self._seconds = seconds
        self._turn = threading.Lock()
        self._process: subprocess.Popen[str] | None = None

    async def assert_equal(self, reply: Reply | str, gold: str) -> None:
        __tracebackhide__ = True
        with grading("math", gold, gold=gold) as facts:
            text = answer_text(reply)
            answer, is_right = await asyncio.to_thread(self._ask, gold, text)
            if answer is None:
                facts["reading"] = "unread"
                raise WrongAnswer("no answer", f"math-verify finds no answer; {ending(text)}")
            facts |= {
                "answer": clip(answer),
                "reading": "marked" if "\\boxed" in text else "inferred",
            }
            if not is_right:
                raise WrongAnswer("mismatch", "math-verify finds them unequal")

    def _ask(self, gold: str, text: str) -> tuple[str | None, bool]:
        with self._turn:
            worker = [sys.executable, "-P", str(Path(__file__).with_name("worker.py"))]
            self._process = process = self._process or subprocess.Popen(
                [*worker, str(self._seconds)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
                start_new_session=True,
            )
            assert process.stdin
            assert process.stdout
            print(json.dumps([gold, text]), file=process.stdin, flush=True)
            if line := process.stdout.readline():
                answer, is_right = json.loads(line)
                return answer, is_right
            status = process.wait()
            self.close()
        if status == -signal.SIGPROF:
            raise BenchError(f"math-verify reached no verdict in {self._seconds:g} seconds")
        raise BenchError(f"math-verify stopped with status {status}, and gave no verdict")

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with process:
                process.kill()
