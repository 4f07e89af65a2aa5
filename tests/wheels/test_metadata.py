import email
import random

import pytest
from packaging.requirements import Requirement

from tests.support.archives import make_wheel
from woa.errors import UsageError
from woa.wheels.metadata import REQUIRES, Headers, requirements_of


def fields(data):
    message = email.message_from_string(data.decode())
    items = [(name.lower(), " ".join(value.split())) for name, value in message.items()]
    required = [value for name, value in items if name == "requires-dist"]
    return required, [item for item in items if item[0] != "requires-dist"], message.get_payload()


def test_edits_agree_with_the_parser_that_pip_uses():
    chance = random.Random(6)
    names = [REQUIRES, "requires-dist", "REQUIRES-DIST", "Requires-Python", "Description"]
    values = ["a", "b (>=1)", "c;\n  extra == 'é'", "d\n\tRequires-Dist: e\n        \n  f"]
    bodies = ["", "\n", "\n\nRequires-Dist: in the description\n\n é ", "\nno blank line\nA: b\n"]
    for _ in range(500):
        lines = [
            chance.choice(names) + chance.choice([": ", ":"]) + chance.choice(values)
            for _ in range(chance.randrange(6))
        ]
        text = "\n".join(["Name: demo", *lines]) + chance.choice(bodies)
        data = text.replace("\n", chance.choice(["\n", "\r\n"])).encode()
        required, *rest = fields(data)
        headers = Headers(data)
        assert bytes(headers) == data
        old = headers.values(REQUIRES)
        assert [" ".join(value.split()) for value in old] == required
        headers.replace(REQUIRES, old)
        assert bytes(headers) == data
        new = chance.sample([*old, "x", "y<2"], chance.randrange(len(old) + 3))
        headers.replace(REQUIRES, new)
        assert fields(bytes(headers)) == ([" ".join(value.split()) for value in new], *rest)
        assert b"\r" not in data or b"\n" not in bytes(headers).replace(b"\r\n", b"")


def test_any_bytes_come_back_as_they_were():
    chance = random.Random(7)
    for _ in range(500):
        data = bytes(chance.choices(b"a: \t\r\n\xff\0", k=chance.randrange(20)))
        assert bytes(Headers(data)) == data


def test_requirements_of(tmp_path):
    lines = ["a (>=1)", "b[c]; extra == 'd'"]
    assert requirements_of(make_wheel(tmp_path, requires=lines)) == list(map(Requirement, lines))
    with pytest.raises(UsageError, match="pip will reject"):
        requirements_of(make_wheel(tmp_path, requires=["a >= one"]))
