RULES = (
    "Never use pip, use uv.",
    "Never push to main.",
    "Never push to main.",
    "Always run the linter before you commit.",
)


def test_review_walks_high_first_and_takes_each_answer(world):
    world.hear(*RULES)
    done = world.run("review", stdin="s\nwhat\na\nr\ns\n", terminal=True)
    assert "[1/3] Never push to main." in done.out
    assert "10 = 5 + 5" in done.out
    assert "+## Action" in done.out
    assert [instinct["action"] for instinct in world.instincts().values()] == ["Never push to main."]
    assert len(world.json("proposals")["proposals"]) == 1


def test_the_reviewer_changes_text_domain_and_scope(world):
    world.hear("Don't add try blocks to internal functions.")
    world.run("review", stdin="e\nLet errors rise.\n\nerrors\nglobal\na\n", terminal=True)
    (instinct,) = world.instincts().values()
    assert (instinct["action"], instinct["domain"], instinct["scope"]) == (
        "Let errors rise.",
        "errors",
        "global",
    )


def test_yes_applies_the_high_ones_alone(world):
    world.hear(*RULES)
    world.run("review", stdin="y\n", terminal=True)
    assert len(world.instincts()) == 1


def test_without_a_terminal_it_says_what_to_use(world):
    world.hear(*RULES)
    assert "apply" in world.error("review")["hint"]


def test_an_unknown_id_among_several_applies_none(world):
    (proposal,) = world.hear(RULES[0])
    assert world.error("apply", proposal["id"], "zzz")["code"] == "not-found"
    assert world.instincts() == {}
