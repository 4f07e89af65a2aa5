import json

from woa.engine.facts import FIXED_WHEEL, SOURCES, TOOLS, Facts


def test_facts_read_a_record_of_the_first_release():
    stored = '{"wheel": "a.whl", "sources.a.b": {"commit": "c"}, "tools.zig": {"version": "1"}}'
    facts = Facts(json.loads(stored))
    assert (facts[FIXED_WHEEL], facts[SOURCES["a.b"]]["commit"]) == ("a.whl", "c")
    assert facts.group(SOURCES) == {"a.b": {"commit": "c"}}
    assert facts.get(TOOLS["bazel"]) is None
