import hashlib

import pytest

from metricfuse import InputError
from metricfuse.io.download import fetch

CONTENT = bytes(range(256)) * 1000
CHECKSUM = f"sha256:{hashlib.sha256(CONTENT).hexdigest()}"
GOOD = (200, CONTENT, len(CONTENT))
TRUNCATED = (200, CONTENT[:999], len(CONTENT))
CORRUPT = (200, CONTENT[::-1], len(CONTENT))
BUSY = (503, b"", 0)


@pytest.fixture(autouse=True)
def no_pause_between_retries(monkeypatch):
    monkeypatch.setattr("pooch.core.time.sleep", lambda _: None)


def files_in(folder):
    return [path.name for path in folder.rglob("*") if path.is_file()]


def test_a_download_shows_progress_and_is_not_repeated(server, tmp_path, capsys):
    server.replies = [GOOD]
    for _ in range(2):
        assert fetch("set/a.bin", server.url, CHECKSUM, tmp_path).read_bytes() == CONTENT
    assert server.requests == 1
    assert "100%" in capsys.readouterr().err


def test_bad_replies_are_retried(server, tmp_path):
    server.replies = [TRUNCATED, CORRUPT, BUSY, GOOD]
    assert fetch("a.bin", server.url, CHECKSUM, tmp_path).read_bytes() == CONTENT
    assert files_in(tmp_path) == ["a.bin"]


@pytest.mark.parametrize(
    ("reply", "checksum", "cause"),
    [
        (TRUNCATED, CHECKSUM, "cut short"),
        (TRUNCATED, None, "cut short"),
        (CORRUPT, CHECKSUM, "does not match the checksum"),
        (BUSY, CHECKSUM, "503"),
    ],
)
def test_a_reply_that_stays_bad_leaves_no_file(server, tmp_path, reply, checksum, cause):
    server.replies = [reply]
    with pytest.raises(InputError, match=cause):
        fetch("a.bin", server.url, checksum, tmp_path)
    assert server.requests == 4
    assert files_in(tmp_path) == []


def test_without_a_network_the_error_says_what_to_fetch_and_where_to_put_it(server, tmp_path):
    server.shutdown()
    server.server_close()
    with pytest.raises(InputError, match="no connection") as raised:
        fetch("set/a.bin", server.url, CHECKSUM, tmp_path)
    target = tmp_path / "set/a.bin"
    assert f"Download {server.url}\nand save it as {target}" in str(raised.value)

    target.write_bytes(b"something else")
    with pytest.raises(InputError, match=r"The copy at .* does not match"):
        fetch("set/a.bin", server.url, CHECKSUM, tmp_path)
    assert target.read_bytes() == b"something else"

    target.write_bytes(CONTENT)
    assert fetch("set/a.bin", server.url, CHECKSUM, tmp_path) == target


def test_a_mirror_goes_through_the_same_check_and_never_the_network(server, tmp_path):
    mirror, downloads = tmp_path / "my mirror", tmp_path / "downloads"
    mirror.mkdir()
    with pytest.raises(InputError, match="my mirror: there is no such file"):
        fetch("a.bin", server.url, CHECKSUM, downloads, mirror)
    (mirror / "a.bin").write_bytes(CONTENT[:-1])
    with pytest.raises(InputError, match="my mirror: it does not match the checksum"):
        fetch("a.bin", server.url, CHECKSUM, downloads, mirror)
    assert files_in(downloads) == []
    (mirror / "a.bin").write_bytes(CONTENT)
    assert fetch("a.bin", server.url, CHECKSUM, downloads, mirror).read_bytes() == CONTENT
    assert server.requests == 0
