import json
import random
import subprocess
import sys

import pytest

from ecc_git.records.document import render
from ecc_git.records.validate import text_faults
from ecc_git.text.phrases import one_line
from ecc_git.text.quotes import cleaned
from ecc_git.text.secrets import ALLOW_MARKER, find_secrets, redact
from tests.support.credentials import QUOTES, SPACES

# Values are put together from parts so that no scanner takes this file for a leak.
NOISE = "q7Zk" + "2mXv9Lp4" + "Tb8Rw3Nc" + "6Yd1Hs5G" + "j0FaUe2K"
WORD = "hunter" + "2abc"
GITHUB = "ghp" + "_" + NOISE
BEGIN, END = (f"-----{edge} RSA PRIVATE" + " KEY-----" for edge in ("BEGIN", "END"))
KEY_LINES = f"{NOISE}+{NOISE[:27]}\n{NOISE[::-1]}/{NOISE[:27]}\nAb3=="

TOKENS = [
    ("GitHub token", GITHUB),
    ("GitHub token", "github" + f"_pat_11{NOISE[:20]}_{NOISE}"),
    ("GitLab token", "glpat" + "-" + NOISE[:20]),
    ("AWS access key", "AK" + "IA" + NOISE[:16].upper()),
    ("Slack token", "xox" + "b-1234567890-" + NOISE[:24]),
    ("Slack webhook", "hooks.slack" + ".com/services/T0123ABCD/B0123ABCD/" + NOISE[:24]),
    ("Stripe key", "sk" + "_live_" + NOISE[:24]),
    ("OpenAI key", "sk" + "-proj-" + NOISE),
    ("Anthropic key", "sk" + "-ant-api03-" + NOISE),
    ("Google key", "AI" + "za" + NOISE[:35]),
    ("npm token", "npm" + "_" + NOISE),
    ("PyPI token", "pypi" + "-AgEIcHlwaS5vcmc" + NOISE),
    ("Hugging Face token", "hf" + "_" + NOISE[:34]),
    ("JSON Web Token", "ey" + f"J{NOISE[:17]}.ey" + f"J{NOISE}.{NOISE}"),
]

# A text with @@ where the value goes, and the value.
SETTINGS = [
    ('API_KEY="@@"', WORD),
    ("export API_KEY='@@' && make", "abcdefgh"),
    ("API_KEY=@@", "123e4567-e89b-12d3-a456-426614174000"),
    ('{"user": "ann", "password": "@@"}', "swordfish"),
    ('{"password":"@@"}', "correct horse battery staple"),
    ("AWS_SECRET_ACCESS_KEY=@@\nAWS_REGION=eu-west-1", f"/{NOISE[:20]}/{NOISE[:18]}"),
    ("aws_secret_access_key = @@", NOISE),
    ("A=1\nDB_PASS=@@\nB=2", "swordfish"),
    ("PGPASSWORD=@@ psql", "p&ss;w0rd!"),
    ("SECRET_KEY_BASE=@@", NOISE.lower()),
    ("MAPS_KEY=@@", NOISE),
    ("db:\n  password: @@\n  port: 5432", WORD),
    ("POSTGRES_PASSWORD: @@\n", "swordfish"),
    ("clientSecret: '@@',", NOISE),
    ('api_key: str = "@@"', NOISE),
    ('os.environ["API_TOKEN"] = "@@"', NOISE),
    ("**Password:** `@@`", WORD),
    ("API key: @@", NOISE),
    ("<password>@@</password>", "swordfish"),
    ("Server=db;Password=@@;User Id=sa", WORD),
    ("https://example.org/v1?access_token=@@&page=2", NOISE),
    ("//registry.example.com/:_authToken=@@", NOISE),
    ("curl -H 'X-Api-Key: @@' example.org", NOISE),
    ('curl -H "Authorization: Bearer @@" example.org', NOISE),
    ("Authorization: Basic @@", "YW5uOmh1" + "bnRlcjI="),
    ('{"Authorization": "token @@"}', NOISE),
    ("postgres://ann:@@@db.example.org/app", "swordfish"),
    ("redis://:@@@cache:6379", "p@ss" + "w0rd"),
    ("login --password @@ --verbose", "swordfish"),
    ("login --password=@@ now", "swordfish"),
    ("deploy --api-key @@ production", NOISE),
    ("curl -u ann:@@ example.org", WORD),
    ("mysql -u root -p@@ app", WORD),
    ("sshpass -p '@@' ssh host", WORD),
    ("my password is @@.", WORD),
    ("The password for the staging db is @@, keep it", WORD),
    ("the api key is @@", NOISE),
    ("数据库密码是@@，不要提交", WORD),
    ("密码：@@", "80417" + "263"),
    ("İİİ password=@@ ok", WORD),
    ('PASSWORD="@@', WORD),
]

HARMLESS = [
    "Check auth before touching the token refresh logic.",
    "auth: use the shared middleware; token: short-lived",
    "auth: OAuth2 with PKCE",
    "The token is expired, the password is required and the secret is base64-encoded.",
    "The password is case-sensitive.",
    "Use Bearer authentication or Basic authentication, with a Bearer token.",
    "Authorization: Bearer YOUR_ACCESS_TOKEN",
    "Authorization: Bearer ${TOKEN}",
    "TOKEN=${TOKEN} API_KEY=$OPENAI_KEY PASSWORD=$(pass show db) SECRET=%SECRET%",
    "API_KEY=<your-key>",
    "API_KEY=your-api-key-here",
    'API_KEY="..."',
    "API_KEY=\nPASSWORD=\nPORT=8080",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    'api_key = os.environ["X"]',
    "const apiKey = process.env.S3_KEY;",
    "password: string; token: Uint8Array; secret: Optional[str]",
    "connect(password=db_password, token=self.token2)",
    "password = getpass()",
    'password: "Password is required"',
    "if password == other1234:",
    "max_tokens=100000 token_count: 12345678 tokenizer=cl100k_base",
    "Never use the --password flag; --password exposes it. Use --password-stdin instead.",
    "commit 3f786850e387550fdab836ed7e6dc881de23001b",
    "id: 123e4567-e89b-12d3-a456-426614174000",
    "cache_key: 3f786850e387550fdab836ed7e6dc881de23001b",
    "PRIVATE_KEY=/home/ann/.ssh/id_ed25519 PWD=/srv/app2 TOKEN_FILE=run/token1",
    "private_key: ~/.ssh/id_ed25519",
    "src/auth/token.py:120:4 and tests/auth.ts:33",
    "postgres://user:password@localhost:5432/db https://example.org:8443/@ann git@example.org:a/b.git",
    "https://x-access-token:${TOKEN}@example.org",
    "docker run -u 1000:1000 mysql -p3306:3306 && curl example.org",
    "task-runner-configuration-v2 and sk-learn-pipeline-for-beginners",
    "ghp" + "_" + "x" * 36,
    f"A key file starts with {BEGIN} and ends with {END}.",
    f"{BEGIN}\n...\n{END}",
    "密码是必填项，密码为空时报错，密码用bcrypt加密",
    "tests pass: 120/120",
    "socks5://<username>:<password>@proxy-host1 or the --password options",
]


@pytest.mark.parametrize(("label", "token"), TOKENS, ids=[label for label, _ in TOKENS])
@pytest.mark.parametrize("before", ["", "use ", "TOKEN=", "line\\n", "令牌", "-", "q%3D"])
def test_token_is_found_by_its_shape(before, label, token):
    assert find_secrets(f"{before}{token} now") == [(len(before), len(before + token), label)]


@pytest.mark.parametrize(("template", "value"), SETTINGS, ids=[ascii(text) for text, _ in SETTINGS])
@pytest.mark.parametrize("escapes", [0, 1, 2])
def test_only_the_value_is_redacted(template, value, escapes):
    for _ in range(escapes):
        template = json.dumps(template, ensure_ascii=False)
    assert redact(template.replace("@@", value, 1)) == template.replace("@@", "[REDACTED]", 1)


@pytest.mark.parametrize("text", HARMLESS, ids=range(len(HARMLESS)))
def test_no_false_alarm(text):
    assert find_secrets(text) == []
    assert find_secrets(json.dumps(text)) == []


@pytest.mark.parametrize(
    "key",
    [
        f"{BEGIN}\n{KEY_LINES}\n{END}",
        f"{BEGIN}\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0F\n\n{KEY_LINES}\n{END}",
        f"{BEGIN}\n{KEY_LINES}",
        f"{KEY_LINES}\n{END}",
    ],
    ids=["whole", "encrypted", "end cut off", "start cut off"],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\\n", "\\r\\n"])
def test_private_key(key, newline):
    text = f"Here:\n{key}\nand then prose".replace("\n", newline)
    assert redact(text) == f"Here:{newline}[REDACTED]{newline}and then prose"


def test_private_key_with_line_numbers():
    lines = f"{BEGIN}\n{KEY_LINES}\n{END}".splitlines()
    assert redact("\n".join(f"  {n}\t{line}" for n, line in enumerate(lines, 1))) == "  1\t[REDACTED]"


def test_quote_inside_a_password():
    assert redact(json.dumps({"password": f'ab"{WORD}'})) == '{"password": "[REDACTED]"}'


def test_redaction_ignores_the_allow_marker():
    assert redact(f"{GITHUB} # {ALLOW_MARKER}") == f"[REDACTED] # {ALLOW_MARKER}"


def test_findings_are_ordered_and_redaction_is_final():
    pieces = [
        *(token for _, token in TOKENS),
        *(part for template, _ in SETTINGS for part in template.split("@@")),
        *(NOISE, WORD, BEGIN, END, KEY_LINES, "[REDACTED]", *"\"'\\ \n=:@"),
    ]
    rng = random.Random(1)
    for _ in range(2000):
        text = "ok " + "".join(rng.choices(pieces, k=rng.randint(1, 6)))
        edges = [edge for start, end, _ in find_secrets(text) for edge in (start, end)]
        assert edges == sorted(edges)
        assert redact(text).startswith("ok ")
        assert find_secrets(redact(text)) == []


@pytest.mark.parametrize("module", ["secrets", "hidden"])
def test_import_loads_nothing_beyond_re(module):
    script = (
        f"import re, sys; before = set(sys.modules); import ecc_git.text.{module};"
        "print([name for name in set(sys.modules) - before if not name.startswith('ecc_git')])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


@pytest.mark.parametrize("space", SPACES, ids=ascii)
@pytest.mark.parametrize("quotes", QUOTES, ids=ascii)
@pytest.mark.parametrize("phrase", ["use password:", "the password is", "API_KEY =", "密码："])
def test_any_space_or_quote_may_surround_a_secret(phrase, quotes, space):
    assert WORD not in cleaned(f"{phrase}{space}{quotes[0]}{WORD}{quotes[1]}{space}today")


def test_the_validator_accepts_whatever_was_cleaned():
    rng = random.Random(17)
    for _ in range(1500):
        template, value = rng.choice(SETTINGS)
        opening, closing = rng.choice(QUOTES)
        text = template.replace("@@", opening + value + closing, 1)
        text = "".join(rng.choice([*SPACES, "\n"]) if c == " " and rng.random() < 0.4 else c for c in text)
        safe = cleaned(text + rng.choice(["", ".", " # it's so", ": yes"]))
        record = render(
            {"action": one_line(safe), "topics": [one_line(safe)]}, f"{safe}\n\n> {one_line(safe)}\n"
        )
        assert not list(text_faults(record)), ascii(text)


@pytest.mark.parametrize(
    "text",
    [
        "unzip --password=mypassword a.zip",
        "login(password='testpass123')",
        'adminPassword = "StrongPass123!"',
        "run -e API_KEY=abc123 image",
        "Authorization: Bearer token123",
        "The log level for a bad password is `INFO`.",
        "DB_USER=shop\nDB_PASSWORD=shop",
        'password: "Demo1234!@"',
        "this.#password = this.#digest2(given);",
        "export DEPLOY_KEY=sk-ant-api03-...",
        "Authorization: Bearer ey" + "JhbGciOiJIUzI1NiIs...",
        "Auth: store.NewCredentialParamsWithOAuth2RefreshUnion{",
        "$credential = $client->v2beta->credentials->create(",
    ],
)
def test_an_example_is_accepted(text):
    assert find_secrets(text) == []


@pytest.mark.parametrize(
    "value", ["admin123", "secret8317", f"test-{NOISE[:10]}", f"{WORD}...", f"sk-{NOISE}...", "Xk29{fLq7"]
)
def test_a_value_that_only_resembles_an_example_is_refused(value):
    assert find_secrets(f"login --password={value}")


def test_a_weak_password_is_still_redacted_from_captured_text():
    assert redact("login --password=secret123") == "login --password=[REDACTED]"
