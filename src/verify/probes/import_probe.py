"""Tries a project's imports, in Python 2.7 or later: import_probe.py STATEMENTS FAILURES.

Each line of STATEMENTS is one. FAILURES gets a line of JSON before each, which names it should it crash, and one after.
"""
import json
import sys
import traceback


def try_imports(statements, failures):
    # type: (str, str) -> None
    def note(number, error):
        # type: (int, str) -> None
        with open(failures, "a") as file:
            file.write(json.dumps({"number": number, "error": error}) + "\n")

    with open(statements) as file:
        lines = file.read().splitlines()
    for number, line in enumerate(lines):
        note(number, "it ended Python")
        try:
            exec(line, {})
            note(number, "")
        except (Exception, SystemExit):
            traceback.print_exc()
            note(number, " ".join(traceback.format_exception_only(*sys.exc_info()[:2])[-1].split()))


if __name__ == "__main__":
    try_imports(*sys.argv[1:])
