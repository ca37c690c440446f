from support import wine


def test_the_unit_tests_pass_on_windows(windows):
    assert "All tests passed" in windows.spawn(wine.BUILD / "bin/unit-tests.exe").stdout
