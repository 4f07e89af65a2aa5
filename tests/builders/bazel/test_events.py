import json
import random
from pathlib import Path

import pytest

from tests.support.recordings import TROUBLE, lay_out
from woa.builders.bazel.events import Events, canonical_label


def read(file):
    events = Events(file)
    return events, {ending.label: ending for ending in events.new_outcomes()}


@pytest.mark.parametrize("recording", ["trouble-4", "trouble-7"])
def test_every_way_to_end(recording, tmp_path):
    events, endings = read(lay_out(recording, tmp_path / "a b%20é"))
    assert {label: ending.status for label, ending in endings.items()} == TROUBLE
    assert (events.finished, events.waiting, events.stray_faults) == (True, set(), [])
    (log,) = endings["//trouble:shards"].logs
    assert log == tmp_path / "a b%20é/out/trouble/shards/shard_2_of_2/test.log"
    assert 15 <= endings["//trouble:hangs"].seconds < 30


@pytest.mark.parametrize("recording", ["interrupted-4", "interrupted-7"])
def test_an_interrupted_test_has_not_failed(recording, tmp_path):
    events, endings = read(lay_out(recording, tmp_path))
    verdicts = {label: e.status for label, e in endings.items() if e.status != "not-run"}
    assert verdicts == {"//tests:dot_test": "passed", "//trouble:fails": "failed"}
    assert "//trouble:hangs" in {*events.waiting, *endings}


def test_tests_behind_a_build_failure_are_left_waiting(tmp_path):
    events, endings = read(lay_out("stopped-early", tmp_path))
    assert endings["//trouble:unbuildable"].status == "failed-to-build"
    assert events.waiting == {"//tests:dll_test", "//trouble:fails"}


def test_the_file_may_grow_by_any_pieces(tmp_path):
    whole = lay_out("trouble-4", tmp_path)
    data, chance = whole.read_bytes().replace(b"\n", b"\r\n"), random.Random(5)
    events, seen = Events(tmp_path / "growing"), []
    assert not list(events.new_outcomes())
    with (tmp_path / "growing").open("wb", buffering=0) as file:
        while data:
            data = data[file.write(data[: chance.randint(1, 400)]) :]
            seen += events.new_outcomes()
    assert seen == list(read(whole)[1].values())


def test_lost_and_damaged_lines_never_make_a_pass(tmp_path):
    file, chance = lay_out("trouble-4", tmp_path), random.Random(7)
    lines = file.read_text().splitlines()
    for _ in range(60):
        harmed = [chance.choice([*[line] * 6, line[:40], "", "[]", '{"id":3}']) for line in lines]
        file.write_text("\n".join(harmed) + "\n")
        assert all(ending.status == TROUBLE[label] for label, ending in read(file)[1].items())


@pytest.mark.parametrize(
    ("uri", "path"),
    [
        ("file:///C:/woa/a%20b/test.log", "C:/woa/a b/test.log"),
        ("file:///home/zoÃ«/test.log", "/home/zoë/test.log"),
        ("file:///home/zo%C3%83%C2%AB/test.log", "/home/zoë/test.log"),
        ("file:///home/zoë/test.log", "/home/zoë/test.log"),
    ],
)
def test_log_addresses(uri, path, tmp_path):
    summary = {"overallStatus": "FLAKY", "failed": [{"uri": uri}, {"uri": "bytestream://x"}]}
    events = [
        {"id": {"targetConfigured": {"label": "@@//a:b"}}, "configured": {"testSize": "SMALL"}},
        {"id": {"testSummary": {"label": "@@//a:b"}}, "testSummary": summary},
    ]
    (tmp_path / "events").write_text("".join(json.dumps(event) + "\n" for event in events))
    assert read(tmp_path / "events")[1]["//a:b"].logs == [Path(path)]


def test_labels_have_one_spelling():
    assert set(map(canonical_label, ["//a/b", "//a/b:b", "@//a/b", "@@//a/b:b"])) == {"//a/b:b"}
    assert canonical_label("@other//a") == "@other//a:a"
