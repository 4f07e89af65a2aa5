import json
import re
import tomllib

import pytest
from jsonschema import Draft7Validator

from scripts import make_schema
from tests.support.cli import ROOT, woa_here
from woa.recipes.load import BUILT_IN

SCHEMA = json.loads(make_schema.FILE.read_text())


def errors(text):
    return [error.message for error in Draft7Validator(SCHEMA).iter_errors(tomllib.loads(text))]


def test_the_shipped_schema_is_that_of_todays_model():
    """After a change of the model, run scripts/make_schema.py."""
    Draft7Validator.check_schema(SCHEMA)
    assert woa_here("recipes", "--schema").out == make_schema.text()


def test_the_built_in_recipes_and_the_manuals_fit_it():
    texts = [file.read_text() for file in BUILT_IN.glob("*.toml")]
    texts += re.findall(r"(?s)```toml\n(.*?)```", (ROOT / "docs/recipes.md").read_text())
    assert len(texts) > 8 and [error for text in texts for error in errors(text)] == []


@pytest.mark.parametrize(
    "text", ["[cmake]\noption = []", 'target = "arm"', 'uses = "../zlib"', "[stages]\nbuidl = []"]
)
def test_it_finds_a_mistake(text):
    assert len(errors(text)) == 1
