"""No push sends a secret, and the command that a refusal names leads to a clean push."""

import re
import subprocess

import pytest

from tests.support.world import instinct_text

KEY = "ghp_" + "Zk3Qw9Lm2Xv8Rt5Yb7Nc1Pd4Fg6Hj0Sa9Ue3"
NOTE = f"café\r\n密钥{KEY}\r\n"


def commit(machine, path, data, message="by hand"):
    machine.write(path, data)
    machine.git("add", ".")
    machine.git("commit", "--no-verify", "-m", message)
    return machine.git("rev-parse", "HEAD")


def holds(repository, secret=KEY):
    everything = ["git", "--git-dir", repository, "cat-file", "--batch-all-objects", "--batch"]
    objects = subprocess.run(everything, capture_output=True, check=True).stdout
    return secret.encode() in objects.replace(b"\0", b"")


def follow_refusal(machine, remote, culprit, *command, secret=KEY):
    error = machine.error(*command or ["sync"], "--yes")
    assert (error["code"], culprit[:7] in error["message"], secret in str(error)) == ("invalid", True, False)
    assert not holds(remote, secret)
    machine.json(*re.search(r"`ecc-git (.*?)`", error["hint"])[1].split(), "--yes")
    assert machine.git("rev-parse", "main", cwd=remote) == machine.git("rev-parse", "HEAD")
    assert not holds(remote, secret)
    assert not holds(machine.store / ".git", secret)


FILES = {
    "windows-1252": ("global/instincts/b.md", instinct_text("b", f"Café\xa0{KEY}").encode("cp1252")),
    "utf-16": ("global/instincts/b.md", NOTE.encode("utf-16")),
    "utf-16-be-unmarked": ("notes.txt", NOTE.encode("utf-16-be")),
    "utf-16-appended": ("notes.txt", b"odd" + KEY.encode("utf-16-le")),
    "utf-32": ("notes.txt", NOTE.encode("utf-32")),
    "binary": ("picture.png", b"\x89PNG\0\xff" + KEY.encode() + b"\0"),
    "oversized": ("global/instincts/b.md", b"word\n" * 220_000 + KEY.encode()),
    "path": (f"files/{KEY}/a.txt", b"harmless"),
}


@pytest.mark.parametrize("kind", FILES)
def test_any_file_is_scanned_and_can_be_cleaned(pair, remote, kind):
    follow_refusal(pair[0], remote, commit(pair[0], *FILES[kind]))


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "cp1252"])
def test_a_typed_secret_is_purged_from_other_encodings(pair, remote, encoding):
    one, _ = pair
    commit(one, "notes.txt", f"café {KEY} end".encode(encoding))
    one.json("purge", "--yes", stdin=KEY)
    assert one.json("sync")["pushed"]
    assert (one.store / "notes.txt").read_bytes().decode(encoding) == "café redacted end"


def test_a_message_is_scanned_and_other_machines_follow_the_cleaning(pair, remote):
    one, two = pair
    two.add("theirs")
    two.json("sync")
    follow_refusal(one, remote, commit(one, "notes.txt", "harmless", f"note\n\nuse {KEY}"))
    two.json("sync", "--yes")
    assert (two.store / "notes.txt").exists()
    assert "theirs" in one.instincts()


@pytest.mark.parametrize("secret", ["x7Kq2m", "x7Kq2mVb91Lp"])
def test_a_password_in_an_earlier_commit_stops_the_first_sync(world, remote, secret):
    world.add("a")
    culprit = commit(world, "notes.txt", f"postgres://admin:{secret}@db.internal/shop\n")
    commit(world, "notes.txt", "gone")
    follow_refusal(world, remote, culprit, "sync", "--remote", remote, secret=secret)


def test_what_only_a_merge_commit_adds_is_scanned(pair, remote):
    one, _ = pair
    one.git("switch", "-c", "side")
    commit(one, "side.txt", "harmless")
    one.git("switch", "main")
    one.git("merge", "--no-ff", "--no-commit", "side")
    follow_refusal(one, remote, commit(one, "notes.txt", KEY))


def test_pushing_a_purge_does_not_send_another_secret(pair, remote):
    one, _ = pair
    one.add("door", "Use Zebra7Quilt9Mango.")
    one.json("sync")
    commit(one, "notes.txt", KEY)
    one.json("purge", "--yes", stdin="Zebra7Quilt9Mango")
    follow_refusal(one, remote, one.git("rev-parse", "HEAD~"), "purge", "--push")


def test_marking_a_line_as_harmless_covers_its_earlier_versions(pair):
    one, _ = pair
    commit(one, "notes.txt", f"{KEY}\n")
    assert "ecc-git:allow-secret" in one.error("sync")["hint"]
    commit(one, "notes.txt", f"{KEY} ecc-git:allow-secret\n")
    assert one.json("sync")["pushed"]
