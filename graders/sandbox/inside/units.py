"""Runs `unittest` tests, and stops at the first that fails."""

import unittest
from collections.abc import Callable
from typing import Any, NoReturn


class Units:
    """Whichever runner the tests start, its failures come here, so none can be passed over."""

    def __init__(self, scope: dict[str, Any], fail: Callable[[BaseException], NoReturn]) -> None:
        self._scope = scope
        self._started: set[str] = set()
        self.result = unittest.TestResult()

        def add_failure(_: object, __: object, raised: Any) -> None:
            fail(raised[1])

        replaced: dict[str, Callable[..., object]] = {
            "startTest": self._noting(unittest.TestResult.startTest),
            "addFailure": add_failure,
            "addError": add_failure,
            "addSubTest": lambda _, __, ___, raised: raised and fail(raised[1]),
            "addUnexpectedSuccess": lambda *_: fail(AssertionError("it was expected to fail")),
        }
        for name, method in replaced.items():
            setattr(unittest.TestResult, name, method)
        unittest.main = self.run_the_rest  # type: ignore[assignment]

    def _noting(self, start: Callable[[Any, Any], None]) -> Callable[[Any, Any], None]:
        def start_test(result: unittest.TestResult, test: unittest.TestCase) -> None:
            self._started.add(test.id())
            start(result, test)

        return start_test

    def run_the_rest(self, *_: object, **__: object) -> "Units":
        """It stands in for `unittest.main`, and so has its `result`."""
        classes = [
            each
            for each in self._scope.values()
            if issubclass(type(each), type)
            if issubclass(each, unittest.TestCase) and each.__module__ == self._scope["__name__"]
        ]
        suites = map(unittest.defaultTestLoader.loadTestsFromTestCase, classes)
        tests: list[Any] = [test for suite in suites for test in suite]
        waiting = [test for test in tests if test.id() not in self._started]
        unittest.TestSuite(waiting).run(self.result)
        return self
