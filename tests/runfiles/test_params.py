import os
import random

import pytest

from woa.errors import UsageError
from woa.runfiles.params import ParamsEntry, locate, read_params


@pytest.fixture
def parsed(tmp_path):
    def parse(data):
        (tmp_path / "params").write_bytes(data)
        return list(read_params(tmp_path / "params"))

    return parse


def test_the_zippers_grammar(parsed):
    assert parsed(b"a=b\nempty=\nbare/path\n a b = c=d \n'q'=\"r\"") == [
        (b"a", b"b"),
        (b"empty", b""),
        (b"bare/path", b"bare/path"),
        (b" a b ", b" c=d "),
        (b"'q'", b'"r"'),
    ]


def test_every_way_of_saving_gives_the_same_entries(parsed):
    chance = random.Random(2)

    def word():
        # U+0085 and U+2028 end a line for str.splitlines, and not for the zipper.
        return "ab" + "".join(chance.choices("ab /.#\\é日\x85\u2028\x0c", k=chance.randrange(9)))

    for _ in range(200):
        entries = [(word(), chance.choice(["", word(), f"{word()}={word()}"])) for _ in range(5)]
        lines = [f"{name}={source}" for name, source in entries]
        for _ in range(chance.randrange(3)):
            lines.insert(chance.randint(1, len(lines)), chance.choice(["", " \t"]))
        end = chance.choice(["\n", "\r\n", "\r"])
        text = chance.choice(["", "\ufeff"]) + end.join(lines) + chance.choice(["", end])
        wide = ["utf-16-le", "utf-16-be"] if text.startswith("\ufeff") else []
        data = text.encode(chance.choice(["utf-8", *wide]))
        assert parsed(data) == [(name.encode(), source.encode()) for name, source in entries]


def test_random_bytes_parse_or_are_refused(parsed):
    chance, refused = random.Random(3), 0
    for _ in range(200):
        try:
            entries = parsed(bytes(chance.choices(b"a=\n\r\0\xff\xfe\xd8", k=chance.randrange(9))))
        except UsageError:
            refused += 1
        else:
            assert all(entry.name and b"=" not in entry.name for entry in entries)
    assert 0 < refused < 200


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"a=b\n=c\n", "line 2: there is no name"),
        (b"\n\n", "no entries"),
        (b"PK\3\4\0\0\0", "not text"),
        (b"a" * 100_000, "longer than"),
    ],
    ids=["no name", "blank", "binary", "endless"],
)
def test_refusals(parsed, data, message):
    with pytest.raises(UsageError, match=message):
        parsed(data)


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8"])
def test_finds_an_accented_file_in_either_encoding(tmp_path, encoding):
    (tmp_path / "café").write_text("abc")
    assert locate(ParamsEntry(b"name", "café".encode(encoding)), tmp_path).size == 3


def test_a_pipe_is_no_input(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert not locate(ParamsEntry(b"name", b"pipe"), tmp_path).mode
