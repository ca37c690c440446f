"""Reads what `doctor` reports, on either system."""
import json


def findings(machine, *spec, hooked=True, **options):
    """Runs it under `exec`, which applies the selection as the hook does. Checks the order and the exit status."""
    prefix = ("exec", *spec, "--", machine.program) if hooked else ()
    result = machine.run(*prefix, "doctor", "--json", status=None, **options)
    assert result.stdout, result.stderr
    found = json.loads(result.stdout)["findings"]
    severities = [finding["severity"] for finding in found]
    assert severities == sorted(severities, key=["error", "warning", "note"].index)
    assert result.returncode == int("error" in severities)
    assert all(finding["cause"] and finding["fix"] for finding in found)
    return found


def codes(found):
    return [finding["code"] for finding in found]


def sole(found, code, severity):
    """The one finding that there must be, as its cause and its fix in one text."""
    assert [(finding["code"], finding["severity"]) for finding in found] == [(code, severity)], found
    return f"{found[0]['cause']} => {found[0]['fix']}"


def among(found, code):
    return [finding for finding in found if finding["code"] == code]
