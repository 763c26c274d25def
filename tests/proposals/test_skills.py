import pytest

from ecc_git.kinds.opening import open_workspace
from ecc_git.kinds.skills.generate import Step
from ecc_git.proposals.skills import SkillDraft, name_after, propose_skill


def proposed(world, topic):
    with world.inside():
        workspace = open_workspace(None)
        draft = SkillDraft(key="k", reason="Seen.", scope="global", topic=topic, steps=[Step("Tag it.")])
        return propose_skill(workspace, draft)


def test_a_draft_is_named_after_its_topic_and_rendered(store):
    proposal = proposed(store, "Ship a release")
    assert proposal.rule == "Add the skill ship-a-release"
    assert "1. Tag it." in proposal.whole_files.files["global/skills/ship-a-release/SKILL.md"]


@pytest.mark.parametrize("is_stored", [True, False])
def test_a_name_in_use_gets_a_number_and_the_proposal_keeps_its_id(store, is_stored):
    before = proposed(store, "release")
    folder = store.store / "global/skills" if is_stored else store.home / ".claude/skills"
    store.write(folder / "release/SKILL.md", "---\nname: release\ndescription: Ships it\n---\n\n# Release\n")
    if is_stored:
        store.json("save")
    after = proposed(store, "release")
    assert (after.rule, after.id) == ("Add the skill release-2", before.id)


def test_topics_in_another_script_get_distinct_ascii_names():
    names = {name_after(topic, "procedure") for topic in ("发布", "回滚")}
    assert len(names) == 2 and all(name.isascii() and name.startswith("procedure-") for name in names)
