"""Random secrets, in each form that people give them, stay out of all that woa writes."""

import json
import random
import re
import shlex
import string
from itertools import chain
from pathlib import Path

import pytest

from tests.support.cli import woa, woa_here
from tests.support.server import Server
from tests.support.small_project import SmallProject, killed_woa
from woa.system.host import this_host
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
    "-Dapi_token={password}",
    "-DDB_PASSWORD:STRING={password}",
    "-Dsub:clientSecret={password}",
    "-DTOKEN_FOR_CI={password}",
    '-DCMAKE_C_FLAGS=-DAPIKEY=\\"{token}\\" -O2',
    "/DPassword={password}",
    "/p:SigningKey={password}",
    "/password:{password}",
    "--define=db_pass={password}",
    "--action_env=npm_config__auth={password}",
    "--//tools:access-key={password}",
    "--with-password={password}",
    "mysql_pwd:={password}",
    "https_proxy=me:{password}@proxy:8080",
    "Private-Token: {password}",
    "Cookie: a=1; session={token}",
    '{{"api_key": "{token}"}}',
]
# An option and its value as two arguments.
PAIRS = [
    ("-D", "Api_Token={password}"),
    ("--define", "secret={password}"),
    ("--with-password", "{password}"),
    ("-passphrase", "-x{token}"),
    ("--user", "me:{password}"),
    ("-H", "api-key: {password}"),
]
# What a tool may print of a secret that woa has never seen.
LINES = [
    "cc -Dapi_token={token} -c a.c",
    "DB_PASSWORD:STRING={token}",
    "+ login --password {token} --verbose",
    "['login', '--token', '{token}']",
    'api-token = "{token} {token}"',
    '  "clientSecret": "{token}",',
    '{{\\"password\\":\\"{token}\\"}}',
    "$env:Api_Key = '{token}'",
    "db_password: 1{token}",
    "> authorization: Bearer {token}",
    "no such file: /tmp/https:/me:{token}@example.org/a.whl",
]
BAD_TOML = [
    "[env]\nAPI_TOKEN = {password} {token}",
    "[env]\napi_token {token}",
    '[env]\nPassword = "{token} {token}\n',
    "[env]\nPassword = \u201c{token} {token}\u201d",
    '[env]\npassword = "{token}\\x{token}"',
    '[env]\npassword = "{token}\\b{token}"',
    '[env]\npassword = ["{token}"]',
    '[env]\nprivate_key = """\n{token}\n{token}\\q"""',
    '[cmake]\noptions = ["-Dtoken={token} {token}" "b"]',
    '[cmake]\noptions = "-Dtoken={token} {token}"',
    '[cmake]\noptions = [\n"--password",\n{token}]',
    "[sources.main]\nurl = me:{token}@example.org/r.git",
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


def in_any_case(form, chance):
    """The same, with the names in another letter case. Bazel's own flags have only one."""
    change = chance.choice([str, str.lower, str.upper, str.title])
    names = r"(?<![{A-Za-z])[\w-]*(?:token|secret|pass|key|pwd|auth|cookie)[\w-]*+(?!})"
    return re.sub(names, lambda name: change(name[0]), form, flags=re.I)


@pytest.mark.parametrize("form", [*FORMS, *PAIRS], ids=str)
def test_an_argument_is_masked_and_so_is_its_echo(form, monkeypatch):
    secrets = Secrets(str(form))
    for _ in range(60):
        monkeypatch.setattr("woa.system.redact._known", {})
        forms = [form] if isinstance(form, str) else form
        words = [secrets.fill(in_any_case(each, secrets.chance)) for each in forms]
        shown = " ".join(redact_words(words))
        echo = redact(f"got {words!r}, {json.dumps(words)} and {shlex.join(words)} {words[-1]}.")
        assert secrets.leaked_in(f"{shown}\n{echo}") == []
        assert shown.startswith(words[0][:8])
        secrets.parts.clear()


@pytest.mark.parametrize("form", LINES)
def test_a_line_is_masked_by_its_names_alone(form, monkeypatch):
    secrets = Secrets(form)
    monkeypatch.setattr("woa.system.redact._known", {})
    for _ in range(50):
        assert secrets.leaked_in(redact(secrets.fill(in_any_case(form, secrets.chance)))) == []


@pytest.mark.parametrize("form", BAD_TOML)
def test_a_recipe_that_cannot_be_read_shows_none(tmp_path, form):
    secrets = Secrets(form)
    for _ in range(5):
        (tmp_path / "woa.toml").write_text(secrets.fill(form), "utf-8")
        outcome = woa_here("build", tmp_path, "--json", code=2)
        assert secrets.leaked_in(outcome.out + outcome.err) == []


@pytest.mark.parametrize("start", [[], ["build"], ["build", "sample"], ["audit"], ["build", "-j"]])
def test_nor_does_a_usage_error(tmp_path, monkeypatch, start):
    monkeypatch.chdir(tmp_path)
    secrets = Secrets(str(start))
    for forms in [*zip(FORMS), *PAIRS]:
        monkeypatch.setattr("woa.system.redact._known", {})
        outcome = woa_here(*start, *map(secrets.fill, forms), code=2)
        assert secrets.leaked_in(outcome.out + outcome.err) == []


def test_the_tool_gets_the_true_value_and_a_new_one_runs_it_again(tmp_path, home):
    project = SmallProject(tmp_path / "project", "path")
    script = 'echo "$1"; echo "$1" > pkg/got.txt'
    project.set({"configure.command": ["sh", "-c", script, "sh", "{db-password}"]})
    for secret in ("first-0ne", "second-0ne"):
        project.set({"vars.db-password": secret})
        assert project.build()["got.txt"] == f"{secret}\n"
        records = [*project.workspace.glob("[lr]*/**/*.*"), Path(project.report["manifest"])]
        assert [path for path in records if secret.encode() in path.read_bytes()] == []


@pytest.mark.parametrize(
    "text",
    [
        "https://example.org/a@b/c?version=1&author=me",
        "https://registry.example.org:8443/@scope/name",
        "ssh://me@kit:22",
        "git+https://example.org/r.git@v1.0#egg=r",
        "error: expected ';' before the token 'key'",
        "token.c:12:30: error: unexpected token: ')'",
        "   12 | if (token==END) token = next_token(1234567);",
        "PASS: parse_token",
        "parse_token: OK",
        "Token::kind_of_2",
        "PWD=/home/me OLDPWD=/home TOKEN_FILE=/run/t max_tokens=4096 TOKENIZER=bpe",
        "-DUSE_API_KEY=ON --enable-token //src:all -Rpass=inline --cache_key=abc",
        "//tensorflow/token:lexer_test_2 PASSED",
    ],
)
def test_what_is_no_secret_stays(text):
    assert redact(text) == text


def everything_written(project, home, outcomes):
    files = [*home.rglob("*"), *project.folder.glob("dist/*")]
    texts = [f"{path}\n" + path.read_bytes().decode("latin-1") for path in files if path.is_file()]
    return "\n".join([*texts, *(outcome.out + outcome.err for outcome in outcomes)])


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_no_file_or_stream_of_a_run_holds_one(tmp_path, home, seed):
    secrets = Secrets(seed)
    flags = ["--", *map(secrets.fill, [*FORMS, *chain(*PAIRS)])]
    settings = {
        "build.commands": [[*ECHO, secrets.fill(secrets.chance.choice(FORMS[:-1]))]],
        "env.MIRROR": secrets.fill("https://me:{password}@example.org/simple"),
        "env.API_TOKEN": secrets.fill("{password}"),
        "target": this_host().name,
        "env.db_password": secrets.fill("{password}"),
        "test.commands": [[*ECHO, secrets.fill("-Dtoken={password}")]],
    }
    project = SmallProject(tmp_path / "project", "copy", settings=settings)
    plain = ["build", project.folder, "-o", project.folder / "dist"]
    outcomes = [
        killed_woa(secrets.chance.randrange(30, 90), *plain, *flags),
        woa(*plain, "--dry-run", *flags),
        woa(*plain, "--dry-run", "--json", *flags),
        woa(*plain, "--json", *flags),
        woa("test", project.folder, "--device", "local", "--junit", home / "j.xml", *flags),
        woa("status", project.folder, "--json"),
    ]
    (project.tree.parent / "fail").touch()
    outcomes += [woa(*plain, *form, *flags, code=1) for form in ([], ["--json"])]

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
