def test_one_shared_word_is_enough_for_a_short_prompt_but_not_for_a_long_one(world):
    def relevant(prompt):
        return world.json("context", "--prompt", prompt)["relevant"]

    world.add("queue", "Send the jobs through rabbitmq.", trigger="when scheduling emails")
    assert relevant("rabbitmq") == ["queue"]
    assert relevant("sketch a mascot for rabbitmq: violet fur, amber goggles, velvet cape, tiny banjo") == []


def test_the_boilerplate_of_an_error_draws_nothing(world):
    world.add(
        "toast", "Show the error object in the main toast.", trigger="when a runtime exception is caught"
    )
    assert world.json("context", "--prompt", "runtime error: exception in main")["relevant"] == []
    assert world.json("context", "--prompt", "the toast hides the error")["relevant"] == ["toast"]


def test_a_question_about_another_language_draws_nothing_from_a_typescript_store(world):
    world.add("merge", "Merge the columns by key.", trigger="when merging table columns")
    prompt = "merge two pandas frames"
    assert world.json("context", "--prompt", prompt)["relevant"] == ["merge"]
    for number in range(5):
        world.add(f"ts{number}", f"Test React hook {number} with vitest.", trigger="when writing TypeScript")
    assert world.json("context", "--prompt", prompt)["relevant"] == []


def test_only_a_close_match_is_given_as_an_order(world):
    world.add("queue", "Send the jobs through rabbitmq.", trigger="when scheduling emails")
    assert "- When relevant, when scheduling" in world.prompt("rabbitmq")
    assert "- Apply, when scheduling" in world.prompt("schedule the emails as jobs", session="s2")


def test_a_lesson_on_another_language_is_not_drawn_from_a_small_store(world):
    world.add(
        "types",
        "Use import type for TypeScript types.",
        "--confidence",
        "0.5",
        trigger="when importing modules",
    )
    assert "import type" not in world.prompt("Why does importing modules fail in my Python script?")
    assert "import type" in world.prompt("Why does importing modules fail in my TypeScript script?")
