"""The judge's process: a gold and a reply on each line in, an answer and a verdict out."""

import json
import logging
import resource
import signal
import sys

_MOST_BYTES = 4 * 2**30


def main(seconds: float) -> None:
    from math_verify import ExprExtractionConfig, LatexExtractionConfig, parse, verify

    logging.disable()
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (_MOST_BYTES, _MOST_BYTES))
    box_first = [LatexExtractionConfig(boxed_match_priority=0), ExprExtractionConfig()]
    for line in sys.stdin:
        gold, text = json.loads(line)
        # The signal ends the process. math-verify's own limits would call the answer wrong.
        signal.setitimer(signal.ITIMER_PROF, seconds)
        expected = parse(f"$\\boxed{{{gold}}}$", box_first, parsing_timeout=None)
        found = parse(text, box_first, parsing_timeout=None)
        is_right = verify(expected, found, timeout_seconds=None)
        print(json.dumps([str(found[-1]) if found else None, bool(is_right)]), flush=True)


if __name__ == "__main__":
    main(float(sys.argv[1]))
