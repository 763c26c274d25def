"""Work that must not be repeated for each waiting session, or for a transcript that has not changed."""

import pytest

from ecc_git.core import files
from ecc_git.hosts import transcripts
from ecc_git.proposals import inbox
from ecc_git.sessions import observations
from ecc_git.upkeep import steps
from ecc_git.upkeep.daily import notes

UV, MAIN = "Never use pip, use uv.", "Never push to main."
TOOLS = ["gulp", "bower", "grunt", "tslint", "enzyme", "karma", "moment", "lodash"]


def calls_of(monkeypatch, module, name):
    calls, real = [], getattr(module, name)

    def counted(*arguments, **options):
        calls.append(arguments)
        return real(*arguments, **options)

    monkeypatch.setattr(module, name, counted)
    return calls


def log_sessions(world, tools):
    world.json("config", "set", "observer.enabled", "false")
    for tool in tools:
        world.prompt(f"Fix the {tool} exporter.", session=tool)
        world.prompt(f"Never use {tool}.", session=tool)


def upkeep_sessions(world):
    return world.git("log", "--grep=upkeep", "--format=%(trailers:key=Session,valueonly)").split()


def rescan(world, *flags, since="30d"):
    return world.json("propose", "--since", since, *flags)


@pytest.fixture
def reads(monkeypatch):
    return calls_of(monkeypatch, transcripts, "read_events")


def test_waiting_sessions_share_the_log_the_inbox_and_the_note(store, monkeypatch):
    log_sessions(store, TOOLS)
    scans = calls_of(monkeypatch, observations, "lines_from")
    edits, judged = calls_of(monkeypatch, inbox, "editing"), calls_of(monkeypatch, notes, "_parts")
    assert len(store.json("observer", "run")["proposals"]) == len(TOOLS)
    assert max(len(scans), len(edits), len(judged)) < len(TOOLS)
    assert sorted(upkeep_sessions(store)) == sorted(TOOLS)


def test_a_pass_that_dies_within_a_group_loses_nothing_and_counts_nothing_twice(store, monkeypatch):
    log_sessions(store, TOOLS[:4])
    real = steps.run

    def dying(round_, *rest):
        if round_.session.name == TOOLS[2]:
            raise KeyboardInterrupt
        return real(round_, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(steps, "run", dying)
        store.run("observer", "run")
    assert store.json("observer", "run")["sessions"] == 2
    assert [p["score"] for p in store.json("proposals")["proposals"]] == [5] * 4
    assert sorted(upkeep_sessions(store)) == sorted(TOOLS[:4])


def test_a_rescan_reads_only_the_transcript_that_grew(store, reads):
    store.session(UV, "no, the other file")
    store.session("hello", session="s2")
    first = rescan(store)
    assert (rescan(store), len(reads)) == (first, 2)
    grown = store.session("hello", MAIN, session="s2")
    assert len(rescan(store)["proposals"]) == 2
    assert reads[2:] == [(grown,)]


def test_a_rescan_offers_nothing_that_was_decided(store, reads):
    store.session(UV)
    (proposal,) = rescan(store)["proposals"]
    store.json("reject", proposal["id"])
    assert (rescan(store)["proposals"], len(reads)) == ([], 1)


def test_explaining_dry_runs_and_named_transcripts_read_it_all(store, reads):
    path = store.session(UV)
    rescan(store)
    assert [message["text"] for message in rescan(store, "--explain")["messages"]] == [UV]
    assert rescan(store, "--dry-run")["proposals"] == store.json("propose", path)["proposals"]
    assert len(reads) == 4


def test_a_longer_span_reads_the_prompts_that_a_shorter_one_left_out(store):
    store.session(UV, *["hello"] * 5, MAIN)
    assert len(rescan(store, since="2026-01-05T10:03:00Z")["proposals"]) == 1
    assert len(rescan(store)["proposals"]) == 2
    assert len(rescan(store, since="2026-01-05T10:03:00Z")["proposals"]) == 1


def test_a_model_that_is_turned_on_later_gets_each_message_once(world, model, reads):
    world.session("Add an export.")
    rescan(world, "--no-model")
    assert len(rescan(world, "--request")["requests"]) == 1
    assert [rescan(world)["model"]["calls"] for _ in range(2)] == [1, 0]
    assert len(reads) == 2


@pytest.mark.parametrize("state", ["scanned.json", "proposals/*.json", "messages/*/*.json"])
@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[: len(b) // 2], lambda b: bytes(len(b))])
def test_after_damage_to_the_state_the_transcript_is_read_again(store, reads, state, damage):
    store.session(UV)
    first = rescan(store)
    for path in (store.store / ".git/ecc").glob(state):
        path.write_bytes(damage(files.read_bytes(path)))
    assert (rescan(store), rescan(store), len(reads)) == (first, first, 2)
