import json
import random
import tracemalloc

from woa.builders.meson.log import read_log


def test_any_output_keeps_its_end(tmp_path):
    rng, file = random.Random(14), tmp_path / "log.json"
    for _ in range(200):
        outputs = ["".join(rng.choices('a"\\\n é', k=rng.choice([0, 9, 300]))) for _ in range(3)]
        lines = [json.dumps({"stdout": text, "result": "OK"}) + "\n" for text in outputs]
        file.write_text("".join(lines) + lines[0][: rng.randrange(len(lines[0]))])
        entries = read_log(file, rng.randrange(60, 90))
        assert [entry["result"] for entry in entries] == ["OK"] * 3
        assert [entry["stdout"][-9:] for entry in entries] == [text[-9:] for text in outputs]


def test_a_flood_takes_little_memory(tmp_path):
    file = tmp_path / "log.json"
    file.write_text(json.dumps({"stdout": "x" * 40_000_000 + "the end"}) + "\n")
    tracemalloc.start()
    (entry,) = read_log(file)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert entry["stdout"].endswith("the end") and peak < 10_000_000
