def test_one_shared_word_is_enough_for_a_short_prompt_but_not_for_a_long_one(world):
    def relevant(prompt):
        return world.json("context", "--prompt", prompt)["relevant"]

    world.add("queue", "Send the jobs through rabbitmq.", trigger="when scheduling emails")
    assert relevant("rabbitmq") == ["queue"]
    assert relevant("sketch a mascot for rabbitmq: violet fur, amber goggles, velvet cape, tiny banjo") == []
