"""Random secrets, in each form that people give them, stay out of all that woa writes."""

import random
import string

import pytest

from tests.support.cli import woa
from tests.support.server import Server
from tests.support.small_project import SmallProject, killed_woa
from woa.system.redact import redact, redact_words

FORMS = [
    "--remote_cache=https://me:{password}@cache.example.org/a",
    "--bes_backend=grpcs://me:{password}@10.0.0.1:443",
    "https://{token}@example.org/r.git",
    "https://example.org/f.zip?private_token={token}",
    "https://example.org/f.zip?a=1&api_key={token}&b=2",
    "https://example.org/f.zip?X-Amz-Signature={token}#part",
    "--remote_header=Authorization=token {token}",
    "--remote_header=x-buildbuddy-api-key={password}",
    "--bes_header=authorization=Bearer {token}",
    "--action_env=GITHUB_TOKEN={password}",
    "--password={password}",
]
ECHO = ["sh", "-c", 'echo "$@"; echo "$MIRROR $API_TOKEN" >&2; [ ! -e ../fail ]', "sh"]


class Secrets:
    """Makes secrets. Each starts and ends with a run of letters, by which a leak is found."""

    def __init__(self, seed):
        self.chance, self.parts = random.Random(seed), []

    def _part(self):
        self.parts.append("".join(self.chance.choices(string.ascii_letters + "0123456789", k=10)))
        return self.parts[-1]

    def fill(self, form):
        odd = "".join(self.chance.choices("'/\"@:#?%&$;=!\\()é", k=self.chance.randrange(4)))
        token = self._part() + self.chance.choice(["", "-", "_", ".", "%2F"]) + self._part()
        return form.format(password=self._part() + odd + self._part(), token=token)

    def leaked_in(self, text):
        return [line for line in text.splitlines() if any(part in line for part in self.parts)]


@pytest.mark.parametrize("form", FORMS)
def test_an_argument_is_masked_and_so_is_its_echo(form, monkeypatch):
    secrets = Secrets(form)
    for _ in range(200):
        monkeypatch.setattr("woa.system.redact._known", {})
        word = secrets.fill(form)
        (shown,) = redact_words([word])
        assert secrets.leaked_in(f"{shown}\n{redact(f'got {word!r} and {word}.')}") == []
        assert shown.startswith(form[:8])
        secrets.parts.clear()


@pytest.mark.parametrize(
    "text",
    [
        "https://example.org/a@b/c?version=1&author=me",
        "https://registry.example.org:8443/@scope/name",
        "ssh://me@kit:22",
        "git+https://example.org/r.git@v1.0#egg=r",
        "error: expected ';' before the token 'key'",
    ],
)
def test_what_is_no_secret_stays(text):
    assert redact(text) == text


def everything_written(project, home, outcomes):
    files = [*home.rglob("*"), *project.folder.glob("dist/*")]
    texts = [f"{path}\n" + path.read_bytes().decode("latin-1") for path in files if path.is_file()]
    return "\n".join([*texts, *(outcome.out + outcome.err for outcome in outcomes)])


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_no_file_or_stream_of_a_run_holds_one(tmp_path, home, seed):
    secrets = Secrets(seed)
    flags = ["--", *map(secrets.fill, FORMS)]
    settings = {
        "build.commands": [[*ECHO, secrets.fill(secrets.chance.choice(FORMS))]],
        "env.MIRROR": secrets.fill("https://me:{password}@example.org/simple"),
        "env.API_TOKEN": secrets.fill("{password}"),
    }
    project = SmallProject(tmp_path / "project", "copy", settings=settings)
    plain = ["build", project.folder, "-o", project.folder / "dist"]
    outcomes = [
        killed_woa(secrets.chance.randrange(30, 90), *plain, *flags),
        woa(*plain, "--dry-run", *flags),
        woa(*plain, "--dry-run", "--json", *flags),
        woa(*plain, "--json", *flags),
        woa("status", project.folder, "--json"),
    ]
    (project.tree.parent / "fail").touch()
    outcomes += [woa(*plain, *json, *flags, code=1) for json in ([], ["--json"])]

    written = everything_written(project, home, outcomes)
    assert "--remote_header=Authorization=***" in written
    assert secrets.leaked_in(written) == []


@pytest.mark.slow
@pytest.mark.parametrize("key", ["url", "archive"])
@pytest.mark.parametrize("seed", range(2))
def test_nor_does_one_of_a_fetch_that_fails(tmp_path, home, seed, key):
    secrets = Secrets(seed)
    project = SmallProject(tmp_path / "project", key)
    with Server(tmp_path) as server:
        # Any other character in the password would make its first half the name of a host.
        login = secrets.fill("me:{token}'{token}@")
        url = server.url("absent").replace("//", f"//{login}") + secrets.fill("?api_key={token}")
        hashed = "0" * 64 if key == "archive" else None
        project.set({f"sources.main.{key}": url, "sources.main.sha256": hashed})
        outcome = woa(*project.build_arguments(), env={"no_proxy": "127.0.0.1"}, code=1)
    assert server.requests
    assert secrets.leaked_in(everything_written(project, home, [outcome])) == []
