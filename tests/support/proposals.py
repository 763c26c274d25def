"""Reading the inbox."""


def waiting(world):
    return [proposal["summary"] for proposal in world.json("proposals")["proposals"]]
