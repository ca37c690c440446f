"""The downloader against a loopback server that misbehaves."""
import signal
import subprocess

import pytest

from support import server as faults
from support.downloads import NVIDIA, SIZE, Published
from support.machine import BUILD, write
from support.server import Server, cut, stall, status, together
from support.waiting import wait_until

FETCH = BUILD / "doubles" / "fetch"


@pytest.fixture
def mirror(machine):
    return machine.folder / "mirror 100%"


@pytest.fixture
def part(mirror):
    return Published(mirror)


@pytest.fixture
def server(machine, mirror):
    with Server(mirror) as server:
        machine.env["CUDAENV_MIRROR"] = server.url
        yield server


@pytest.fixture
def start(machine):
    """Starts a download in the background."""
    started = []

    def start(words):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen([FETCH, "files", *words], env=machine.environment(), **pipes))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


def fetch(machine, part, env=None, **described):
    assert machine.spawn(FETCH, "files", *part.words(**described), env=env).stdout == f"0 {part.sha256}\n"


def refusal(machine, words, env=None):
    result = machine.spawn(FETCH, "files", *words, status=1, env=env)
    assert result.stdout == ""
    return result.stderr


def cached(machine, part, **described):
    return int(machine.spawn(FETCH, "cached", *part.words(**described)).stdout)


@pytest.mark.parametrize("kind", ["sha256", "md5", ""])
def test_a_file_is_downloaded_once(machine, server, part, kind):
    fetch(machine, part, kind=kind)
    fetch(machine, part, kind=kind)
    assert server.paths() == ["/redist/part.tar.xz"]
    assert cached(machine, part, kind=kind) == SIZE


def test_four_are_fetched_at_once(server, mirror, start):
    parts = [Published(mirror, f"{number}.zip") for number in range(7)]
    server.misbehave("*", stall(10), forever=True)
    process = start([word for part in parts for word in part.words()])
    wait_until(lambda: len(server.requests) == 4)
    server.release()
    assert sorted(process.communicate()[0].splitlines()) == [f"{i} {part.sha256}" for i, part in enumerate(parts)]


@pytest.mark.parametrize("size", [SIZE, 0], ids=["known size", "unknown size"])
@pytest.mark.parametrize(
    "troubles, offsets",
    [
        ([status(503), status(429, Retry_After=86400)], [0, 0, 0]),
        ([faults.reset], [0, 0]),
        ([cut(1000), cut(500)], [0, 1000, 1500]),
        ([stall(1000)], [0, 1000]),
        ([cut(1000), faults.ignore_range], [0, 1000]),
        ([cut(1000), faults.wrong_range], [0, 1000, 0]),
        ([cut(1000), status(416)], [0, 1000, 0]),
        ([cut(1000), faults.corrupt], [0, 1000, 0]),
        ([faults.no_length], [0]),
    ],
    ids=["busy", "reset", "cut", "stall", "no ranges", "wrong range", "416", "damaged", "no length"],
)
def test_a_download_survives(machine, server, part, troubles, offsets, size):
    server.misbehave("*", *troubles)
    fetch(machine, part, size=size, env={"CUDAENV_TIMEOUT": 2})
    assert server.offsets() == offsets


def test_a_cut_is_noticed_when_the_server_gives_no_length(machine, server, part):
    server.misbehave("*", together(faults.no_length, cut(1000)))
    fetch(machine, part, kind="")
    assert server.offsets() == [0, 1000]


def test_a_link_that_keeps_breaking_is_tried_for_as_long_as_bytes_arrive(machine, server, part):
    server.misbehave("*", cut(SIZE // 10), forever=True)
    fetch(machine, part)
    assert len(server.requests) == 10


def test_a_server_that_never_gets_further_is_given_up(machine, server, part):
    server.misbehave("*", together(faults.ignore_range, cut(1000)), forever=True)
    assert "run the command again" in refusal(machine, part.words(), env={"CUDAENV_TIMEOUT": 1})


@pytest.mark.parametrize("code, message", [(404, "CUDAENV_MIRROR lacks it"), (403, "status 403")])
def test_a_clear_no_is_final(machine, server, part, code, message):
    server.misbehave("*", status(code))
    assert message in refusal(machine, part.words())
    assert len(server.requests) == 1


def test_one_failure_stops_the_other_downloads(machine, server, mirror, part):
    server.misbehave("*.xz", stall(10))
    server.misbehave("*.zip", status(404))
    words = part.words() + Published(mirror, "gone.zip").words()
    assert "gone.zip" in refusal(machine, words, env={"CUDAENV_TIMEOUT": 3600})


def test_an_unreachable_host_is_named_without_its_password(machine, mirror, part):
    with Server(mirror) as gone:
        machine.env["CUDAENV_MIRROR"] = gone.url.replace("//", "//me:secret@")
    said = refusal(machine, part.words())
    assert f"cannot download {gone.url.replace('//', '//****@')}/redist/part.tar.xz" in said and "secret" not in said


@pytest.mark.parametrize("how, exit_status", [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_the_next_run_resumes(machine, server, part, start, how, exit_status):
    server.misbehave("*", stall(4000))
    process = start(part.words())
    wait_until(lambda: cached(machine, part) == 4000)
    process.send_signal(how)
    assert process.wait() == exit_status
    fetch(machine, part)
    assert server.offsets() == [0, 4000]


def test_a_wrong_checksum_is_tried_twice_and_never_used(machine, server, part):
    server.misbehave("*", faults.corrupt, forever=True)
    assert f"expected: sha256 {part.sha256}" in refusal(machine, part.words())
    assert server.offsets() == [0, 0]
    assert cached(machine, part) == 0


def test_a_file_that_was_damaged_in_the_cache_is_fetched_again(machine, server, part):
    fetch(machine, part)
    next(machine.store.rglob("part.tar.xz")).write_bytes(bytes(SIZE))
    fetch(machine, part)
    assert server.offsets() == [0, 0]


@pytest.mark.parametrize("kind, kept", [("", 0), ("md5", SIZE)])
def test_a_file_that_proves_unusable_is_kept_only_if_a_checksum_vouches_for_it(machine, server, part, kind, kept):
    assert "rejected part.tar.xz" in machine.spawn(FETCH, "reject", *part.words(kind), status=1).stderr
    assert cached(machine, part, kind=kind) == kept


@pytest.mark.parametrize("troubles, has", [([], SIZE), ([faults.no_length], "more")])
def test_more_bytes_than_published_are_refused(machine, server, part, troubles, has):
    server.misbehave("*", *troubles)
    assert f"should have 10 bytes, but has {has}" in refusal(machine, part.words(size=10))


@pytest.mark.parametrize(
    "path, kind, digest, message",
    [
        ("/a.zip", "md5", "../" * 10 + "ab", "malformed"),
        ("/a.zip", "crc", "00", "not a kind of checksum"),
        ("/%2e%2e/a.zip", "", "", "not a plain address"),
    ],
)
def test_a_malformed_description_is_refused_before_any_request(machine, server, path, kind, digest, message):
    assert message in refusal(machine, [NVIDIA + path, kind, digest, 0])
    assert server.requests == []


def test_two_processes_share_one_download(machine, server, part, start):
    server.misbehave("*", stall(10))
    first = start(part.words())
    wait_until(lambda: server.requests)
    second = start(part.words())
    assert "Waiting for another download" in second.stderr.readline()
    server.release()
    assert first.communicate()[0] == second.communicate()[0] == f"0 {part.sha256}\n"
    assert len(server.requests) == 1


def test_cache_clean_frees_all_but_a_running_download(machine, server, mirror, part, start):
    assert machine.run("cache", "clean").stdout == "there was nothing to free\n"
    small = Published(mirror, "small.zip", 500)
    fetch(machine, small)
    server.misbehave("*", stall(300))
    process = start(part.words())
    wait_until(lambda: cached(machine, part) == 300)
    freed, kept = machine.run("cache", "clean").stdout.splitlines()
    assert freed.startswith("freed 500 ") and kept.startswith("kept 300 ")
    server.release()
    assert process.communicate()[0] == f"0 {part.sha256}\n"
    assert cached(machine, small) == 0


def test_a_redirect_is_followed_also_when_resuming(machine, server, mirror, part):
    with Server(mirror) as other:
        server.misbehave("*", faults.redirect(f"{other.url}/redist/part.tar.xz"), forever=True)
        other.misbehave("*", cut(1000))
        fetch(machine, part)
    assert other.offsets() == [0, 1000]


def test_a_redirect_to_a_local_file_or_in_a_circle_is_refused(machine, server, part):
    server.misbehave("*", faults.redirect("/redist/part.tar.xz"), forever=True)
    assert "redirects" in refusal(machine, part.words())
    server.misbehave("*", faults.redirect(part.path.as_uri()))
    assert "less secure" in refusal(machine, part.words())


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "CURL_CA_BUNDLE"])
def test_https_needs_a_trusted_certificate_and_never_falls_back_to_http(machine, server, mirror, part, variable):
    certificate = faults.self_signed_certificate(machine.folder)
    with Server(mirror, certificate) as secure:
        machine.env["CUDAENV_MIRROR"] = secure.url
        assert "SSL_CERT_FILE" in refusal(machine, part.words())
        assert secure.requests == []
        machine.env[variable] = certificate
        secure.misbehave("*", faults.redirect(f"{server.url}/redist/part.tar.xz"))
        assert "less secure" in refusal(machine, part.words())
        fetch(machine, part)
    assert server.requests == []


def test_the_proxy_variables_are_honoured(machine, server, mirror, part):
    with Server(mirror) as proxy:
        fetch(machine, part, env={"http_proxy": proxy.url})
        fetch(machine, part, kind="md5", env={"http_proxy": proxy.url, "no_proxy": "127.0.0.1"})
    assert [request.target for request in proxy.requests] == [f"{server.url}/redist/part.tar.xz"]
    assert len(server.requests) == 1


@pytest.mark.parametrize("form", ["http", "encoded folder", "plain folder"])
def test_every_kind_of_mirror_serves_files_manifests_and_listings(machine, server, mirror, part, form):
    forms = {"http": server.url + "/", "encoded folder": mirror.as_uri(), "plain folder": f"file://{mirror}"}
    machine.env["CUDAENV_MIRROR"] = forms[form]
    write(mirror / "redist/index.json", "{}")
    assert machine.spawn(FETCH, "text", f"{NVIDIA}/redist/index.json").stdout == "{}"
    assert "part.tar.xz" in machine.spawn(FETCH, "text", f"{NVIDIA}/redist/").stdout
    for absent in ("absent.json", "absent/"):
        machine.spawn(FETCH, "text", f"{NVIDIA}/{absent}", status=3)
    assert not machine.store.exists()
    fetch(machine, part)


def test_a_manifest_that_was_cut_is_fetched_whole(machine, server, mirror):
    write(mirror / "index.json", "0123456789")
    server.misbehave("*", cut(4))
    assert machine.spawn(FETCH, "text", f"{NVIDIA}/index.json").stdout == "0123456789"


@pytest.mark.parametrize("value", ["/srv/mirror", "file://relative", "https://", "file:///no/such/folder"])
def test_a_mistaken_mirror_is_named(machine, value):
    result = machine.spawn(FETCH, "text", f"{NVIDIA}/index.json", status=1, env={"CUDAENV_MIRROR": value})
    assert "CUDAENV_MIRROR" in result.stderr
