import pytest


@pytest.mark.parametrize("confidences", [(0.4, 0.9), (0.9, 0.4)])
def test_when_two_machines_restate_a_confidence_the_lower_one_holds(machines, confidences):
    one, other = machines
    one.add("uv", "Use uv.", "--confidence", 0.6)
    one.json("sync")
    other.json("sync")
    for machine, confidence in zip(machines, confidences, strict=True):
        machine.json("instinct", "edit", "uv", "--confidence", confidence)
    for machine in (one, other, one):
        assert not machine.json("sync")["conflicts"]
    assert [machine.instincts()["uv"]["confidence"] for machine in machines] == [0.4, 0.4]
