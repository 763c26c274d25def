import pytest


@pytest.fixture
def facts(store):
    """Saves global facts by id, in one commit."""

    def save(created="2026-01-09T12:00:00Z", trust=0.5, **texts):
        for name, text in texts.items():
            header = f"id: {name}\ncategory: general\ncreated: {created}\ntrust: {trust}"
            store.write(f"global/memory/facts/general/{name}.md", f"---\n{header}\n---\n\n{text}\n")
        store.json("save")
        return store.git("rev-parse", "HEAD")

    return save


@pytest.fixture
def found(store):
    return lambda *arguments: [result["id"] for result in store.json("search", *arguments)["results"]]
