"""Runs the named unittest modules or classes for ctest.

unittest counts a skipped test as a success. This exits with SKIPPED if any test or subtest was skipped and none
failed, so that ctest shows the suite as skipped.
"""
import sys
import unittest

SKIPPED = 77  # The SKIP_RETURN_CODE in CMakeLists.txt.


def main():
    result = unittest.main(module=None, exit=False).result
    # tools/dev looks for these lines in ctest's log.
    for test, reason in result.skipped:
        print(f"skipped: {test.id()}: {reason}")
    if not result.wasSuccessful():
        return 1
    if result.skipped:
        return SKIPPED
    if result.testsRun == 0:
        print("the suite has no tests")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
