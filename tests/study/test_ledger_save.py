def test_save_refuses_a_hand_edit_that_breaks_the_ledger(world):
    world.json("study", "start", "--goal", "understand", "--language", "en")
    (log,) = world.store.glob("projects/*/study/*/PROJECT_STUDY_LOG.md")
    text = log.read_text()
    log.write_text(text.replace("\n## 5.", "\n## Gone 5."))
    assert world.error("save")["code"] == "invalid"
    log.write_text(text + "\nA note of my own.\n")
    assert world.json("save")["commit"]
