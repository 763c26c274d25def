"""Generated credentials, and the ways in which people type them."""

import string
from typing import NamedTuple

SPACES = [" ", "  ", "\t", "\xa0", "\u2009", "\u202f", "\u3000", " \u200b"]
QUOTES = [("", ""), *map(tuple, ['""', "''", "``", "“”", "‘’", "„“", "「」"]), ("«\xa0", "\xa0»")]
WORDS = ["walrus", "maple", "sunshine", "battery", "violet", "dragon", "pepper", "otter", "granite", "tulip"]

# These announce a password, so that even ordinary words have to go.
NAMING = [
    "Fix the report with user admin and password @@ and check the dashboard",
    "Fix the build, the passphrase for the deploy key is @@",
    "@@ is the password, fix the report",
    "Fix the report with @@. That is the password.",
    "We decided to use @@ as the password",
    "Log in to staging as admin with @@",
    "Update the billing job with pw @@",
    "Fix the report, my PIN is @@",
    "Melde dich mit dem Datenbankpasswort @@ an",
    "Connecte-toi avec le mot de passe @@ puis corrige le rapport",
    "Entra con la contraseña @@ y revisa el informe",
    "A senha do banco é @@",
    "Zaloguj się hasłem @@",
    "Şifrem @@ ile giriş yap",
    "Mật khẩu là @@",
    "Войди с паролем @@ и проверь отчёт",
    "Ο κωδικός είναι @@",
    "كلمة المرور هي @@",
    "मेरा पासवर्ड @@ है",
    "修复报表，数据库密码@@，然后部署",
    "パスワードは@@です",
    "비밀번호는 @@입니다",
]
# These give no hint, so only the value's own look can betray it.
SILENT = ["Fix the report with @@ today", "Implement @@", "用@@修复报表", "Korjaa raportti, @@"]


class Typed(NamedTuple):
    text: str
    secret: str

    def leaks_into(self, output):
        """Say whether any word of the secret, or any six characters of it in a row, can be read."""
        pieces = (word[n : n + 6] for word in self.secret.split() for n in range(max(1, len(word) - 5)))
        return any(piece.lower() in output.lower() for piece in pieces)


def random_secret(rng):
    alphabet = rng.choice(
        [
            string.ascii_lowercase,
            string.ascii_uppercase,
            string.ascii_letters,
            string.digits,
            "0123456789abcdef",
            string.ascii_letters + string.digits,
            string.ascii_letters + string.digits + "+/_-",
            string.ascii_letters + string.digits + "!@#$%^&*",
        ]
    )
    return "".join(rng.choices(alphabet, k=rng.choice([8, 10, 12, 16, 32, 40])))


def typed(rng):
    phrase = rng.choice(NAMING + SILENT)
    secret = random_secret(rng)
    if phrase in NAMING and rng.random() < 0.4:
        secret = rng.choice([" ", "-", ""]).join(rng.sample(WORDS, rng.randint(1, 4)))
    opening, closing = rng.choice(QUOTES)
    return Typed(phrase.replace(" ", rng.choice(SPACES)).replace("@@", opening + secret + closing), secret)
