import pytest

from woa.formats.bazelversion import BazelVersion, read_bazelversion


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("4.2.1\n", BazelVersion("4.2.1")),
        ("# why\r\n  6.5.0 # this\r\n", BazelVersion("6.5.0")),
        ("7.x", BazelVersion("7")),
        ("7.0.0rc2", BazelVersion("7.0.0rc2")),
        ("8.0.0-pre.20240101.1", BazelVersion("8.0.0-pre.20240101.1")),
        ("some-one/5.1.0", BazelVersion("5.1.0", "some-one")),
        ("latest", BazelVersion()),
        ("0123456789abcdef0123456789abcdef01234567", BazelVersion()),
        ("", BazelVersion()),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_forms(text, expected, encoding, tmp_path):
    (tmp_path / ".bazelversion").write_bytes(text.encode(encoding))
    assert read_bazelversion(tmp_path / ".bazelversion") == expected


def test_a_missing_file_names_nothing(tmp_path):
    assert read_bazelversion(tmp_path / ".bazelversion") == BazelVersion()
