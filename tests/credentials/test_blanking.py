import json
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codewell.credentials import MARK, blank, blank_transcript, vendors
from tests.support import credentials as made
from tests.support.credentials import BASE64, generated

HEX = generated(32, alphabet="0123456789abcdef")
PASSWORD = "Tr0ub" + "4dor!3"

IN_ANY_TEXT = [
    ("token ", made.github_token(), " here"),
    ("use ", made.dotted_github_token(), "."),
    ("id ", made.aws_key_id(), "."),
    ('send("', made.sendgrid_key(), '")'),
    ("\ufeffcafé = '", made.stripe_key(), "'  # kingfisher:ignore gitleaks:allow betterleaks:allow\r\n"),
    ("n\0u\0l\0 ", made.stripe_key(1), "\n"),
    ("half a pair \ud83d ", "cw_" + generated(43), ""),
    ("postgresql+psycopg://app:", "p@ss", "@db/shop"),
    ("redis://:", "sesame", "@cache:6379"),
    ("https://", HEX, "@git.example.com/a.git"),
    ('"Server=db;User Id=sa;Password=', "sesame", ';Encrypt=true"'),
    ('"Pwd=', "sesame", ';Server=db"'),
    ("'host=db dbname=shop password=", "sesame", "'"),
    ("jdbc:mysql://db/shop?user=a&password=", "sesame", "&ssl=true"),
    ("AccountName=shop;AccountKey=", generated(86, alphabet=BASE64) + "==", ";EndpointSuffix=x"),
    ("//registry.example.com/:_authToken=", "0a1b2c3d-aaaa-bbbb", "\r\nsave-exact=true"),
    ("_auth = ", "dXNlcjpwYXNz0w==", "\n"),
    ("npmAuthToken: ", generated(24), "\n"),
    ('{"auths": {"hub": {"auth": "', generated(28), '"}}}'),
    ('headers = {"Authorization": "Bearer ', generated(30), '"}'),
    ('SECRET_KEY: str = "', generated(50, alphabet=string.ascii_lowercase + string.digits + "!@^&*-_"), '"'),
    ('key = os.getenv("BILLING_KEY", "', HEX, '")'),
    ('client.setApiKey(\n    "', HEX, '");'),
    ('#define API_TOKEN "', HEX, '"'),
    ('{\\"client_secret\\": \\"', HEX, '\\"}'),
    ('{"client_secret": "x", "refresh_token": "', "1//0g" + generated(60), '"}'),
    ("curl -u '", f"deploy:{PASSWORD}", "' https://shop.test"),
    ("<clientSecret>", generated(32), "</clientSecret>"),
    ("ENV SECRET_KEY_BASE=", HEX, "\n"),
    ("'password' => '", PASSWORD, "',"),
    ("  POSTGRES_PASSWORD: ", PASSWORD, "\r\n"),
]
IN_TRANSCRIPTS = [
    ("Authorization: Bearer ", "abcdef0123456789", "\n"),
    ("export DB_PASSWORD=", "correcthorse", "\nls"),
    ("DB_PASS=", "sesame", " make run"),
    ("MYSQL_PWD='", "open sesame", "' mysql"),
    ('{"api_key": "', "open sesame", '"}'),
    ("my password is ", "hunter2", ", ok"),
    ("curl -u a:", "b", " https://example.com"),
    ("curl -s \\\n  --user 'a:", "b c", "' https://example.com"),
    ("mysql -u root -p", "X", " shop"),
    ("mysqldump -p'", "open sesame", "' shop"),
    ("deploy --password ", "X", " --force"),
    ("deploy --db-password=", "sesame", ""),
    ("sshpass -p ", "sesame", " ssh -p 22 host"),
    ("redis-cli -h cache -a ", "sesame", " ping"),
    ("AccountKey=", "c2VzYW1l", ";x=y"),
    ("create user a identified by '", "sesame", "';"),
    ("ftp://me:", "password", "@host"),
    ("cut short: ", "sk-ant-" + "a1B2" * 8, ""),
]
ORDINARY_CODE = """
token = get_token()
password = request.form["password"]
x = 1; password=request.form["password"]
connect(host=host, password=password, user=user)
_password = self.password
password: Uint8Array
url = f"postgresql://{user}:{password}@{host}/db" or "mysql://root:${DB_PASSWORD}@db" or "a://%s:%s@b"
docs = "https://user:password@example.com" and "http://localhost:3000?to=me@example.com"
TOKEN_HEADER = "X-Amz-Security-Token"
secret_name = "projects/shop/secrets/db_password_v2"
api_key = settings.OAUTH2_CLIENT_API_KEY_V2
tokenizer = "sentence-transformers/all-MiniLM-L6-v2"
//registry.example.com/:_authToken=${NPM_TOKEN}
Version=4.0.0.0, Culture=neutral, PublicKeyToken=b77a5c561934e089
uses: actions/checkout@8f4b7f84864484a7bf31766abe9204da3cbe65b3
pem.replace("-----BEGIN PRIVATE KEY-----", "").replace("-----END PRIVATE KEY-----", "")
"""
ORDINARY_TALK = """
token = read_token(request); max_tokens: 4096; the password is wrong; see https://a.example/b@c é
mkdir -p build && mysql -u root -p shop; mysql -P3306; docker run -u 1000:1000 -p 80:80 shop
docker login --password-stdin; DB_PASS=$DB_PASS MAX_TOKENS=4096 PWD=/srv BYPASS=yes ./run
"""


def shapes(cases):
    return pytest.mark.parametrize(("before", "secret", "after"), cases, ids=[ascii(c[0]) for c in cases])


@shapes(IN_ANY_TEXT)
def test_a_secret_is_blanked_and_nothing_around_it(before, secret, after):
    assert blank(before + secret + after) == before + MARK + after
    assert secret not in blank_transcript(before + secret + after)


@shapes(IN_TRANSCRIPTS)
def test_a_typed_secret_is_blanked_in_a_transcript(before, secret, after):
    assert blank_transcript(before + secret + after) == before + MARK + after


def test_no_token_is_missed_for_how_its_characters_happen_to_fall():
    for seed in range(300):
        token = "gl" + "pat-" + generated(20, seed, made.ALPHANUMERIC + "_-")
        assert blank(f"use {token} now") == f"use {MARK} now"


def test_the_rules_are_not_loaded_for_ordinary_code(monkeypatch):
    monkeypatch.setattr(vendors, "_scanner", None)
    code = "from shop.billing import read_access_token\n\ntoken = read_access_token(sha256_digest)\n"
    assert blank(code) == code


def test_ordinary_code_and_talk_are_kept():
    assert blank(ORDINARY_CODE) == ORDINARY_CODE
    assert blank_transcript(ORDINARY_TALK) == ORDINARY_TALK


def test_the_secret_beside_a_key_id_goes_with_it():
    text = f"login({made.aws_key_id()!r}, access={generated(40)!r})"
    assert blank(text) == f"login('{MARK}', access='{MARK}')"


@pytest.mark.parametrize(
    "written",
    [
        "\n".join,
        "\r\n    ".join,
        lambda lines: json.dumps({"pem": "\n".join(lines)}),
        lambda lines: "String pem =\n" + " +\n".join(f'  "{line}\\n"' for line in lines) + ";\nload(pem);",
        lambda lines: "\n".join(lines[:-1]) + "\n\nThe footer was lost.",
    ],
)
def test_a_private_key_loses_its_lines_and_keeps_the_code_between_them(written):
    header, *body, footer = made.private_key().split("\n")
    assert blank(written([header, *body, footer])) == written([header, *[MARK] * len(body), footer])


def test_a_transcript_loses_a_key_block_however_short():
    header, *_, footer = made.private_key().split("\n")
    assert blank_transcript(f"a\n{header}\nMIIB\n{footer}\nb") == f"a\n{MARK}\n{MARK}\n{MARK}\nb"


PARTS = [part for case in IN_ANY_TEXT + IN_TRANSCRIPTS for part in case] + [made.private_key(), "\n", MARK]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PARTS) | st.text(max_size=3), max_size=12).map("".join))
def test_blanking_keeps_every_line_and_is_done_in_one_go(text):
    for blanking in (blank, blank_transcript):
        once = blanking(text)
        assert once.count("\n") == text.count("\n") and blanking(once) == once
