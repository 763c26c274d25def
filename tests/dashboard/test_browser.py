import pytest

from tests.support import studying
from tests.support.world import instinct_text

PANELS = ["Overview", "Lessons", "Timeline", "Relapses", "Memory", "Tasks", "Studies", "Audit"]
NARROW = {"viewport": {"width": 375, "height": 700}}
MARKUP = "</script><!--<script><img src=x onerror=document.title=1><b>{{7*7}}</b>"


def tour(page):
    """The text of each panel with its rows open. None may be wider than the screen."""
    texts = {}
    for number, name in enumerate(PANELS, 1):
        page.keyboard.press(str(number))
        assert page.inner_text("h1") == name
        page.evaluate("document.querySelectorAll('details').forEach(row => row.open = true)")
        page.locator("details:not(:has(.detail))").first.wait_for(state="detached")
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), name
        assert page.locator("main img, main b, main script").count() == 0
        texts[name] = page.text_content("main")
    return texts


def test_every_panel_shows_its_data_on_a_narrow_screen(visit, shop):
    page = visit(shop, **NARROW)
    texts = tour(page)
    assert "run the linter" in texts["Overview"]
    assert "guard: deny" in texts["Lessons"]
    assert "+Use uv, never pip." in texts["Timeline"]
    assert all(words in texts["Relapses"] for words in ("1 × shown and ignored", "1 × not shown", "1 × deny"))
    assert "of 9,000 bytes" in texts["Memory"] and "port 8080" in texts["Memory"]
    assert "came up 8 times" in texts["Tasks"]
    status = shop.json("study", "status")
    page.keyboard.press("7")
    assert page.locator(".node").count() == len(status["nodes"]) + len(status["scenarios"]) > 1
    assert not any(word in text for text in texts.values() for word in ("undefined", "NaN"))


def test_each_empty_panel_names_a_command(visit, world):
    page = visit(world, **NARROW)
    for number in range(1, len(PANELS) + 1):
        page.keyboard.press(str(number))
        assert page.inner_text(".command").startswith("ecc-git ")


def test_search_and_filters_by_keyboard(visit, shop):
    page = visit(shop)
    page.keyboard.type("/TESTING")
    assert page.inner_text("[role=status]") == "2 of 5 lessons"
    for key in ("Tab", "Tab", "Tab", "ArrowDown"):
        page.keyboard.press(key)
    assert page.inner_text("[role=status]") == "1 of 5 lessons"
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert page.inner_text(".detail code") == "ecc-git why no-snapshots"
    assert page.locator(".course circle").count() == 3
    page.go_back()
    page.get_by_role("heading", name="Overview").wait_for()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_theme_follows_the_system_until_it_is_switched(visit, world, scheme):
    page = visit(world, color_scheme=scheme)
    is_dark = "parseInt(getComputedStyle(document.body).backgroundColor.slice(4)) < 128"
    assert page.evaluate(is_dark) == (scheme == "dark")
    page.press("#theme", "Enter")
    assert page.evaluate(is_dark) != (scheme == "dark")


def test_hostile_text_stays_text(visit, store):
    studying.add_program(store)
    studying.save(store, "start", goal=MARKUP, language="en")
    store.add("constructor", f"Print {MARKUP} {'x' * 300}", trigger=MARKUP)
    store.json("memory", "add", f"The banner is {MARKUP}", "--force")
    store.report(f"Always greet with {MARKUP}")
    store.git("commit", "--allow-empty", "--no-verify", "-m", f"{MARKUP} \x1b[31m \u202eabc")
    texts = tour(visit(store, **NARROW))
    assert all(MARKUP in texts[name] for name in ("Overview", "Lessons", "Timeline", "Memory"))
    assert "onerror" in texts["Studies"]
    assert "[U+001B][31m [U+202E]abc" in texts["Timeline"]


def test_a_long_list_comes_a_page_at_a_time(visit, store):
    for number in range(120):
        store.write(f"global/instincts/rule-{number}.md", instinct_text(f"rule-{number}"))
    store.json("save")
    page = visit(store)
    page.keyboard.press("2")
    assert page.locator("details").count() == 50
    page.press(".more", "Enter")
    assert page.locator("details").count() == 100
    page.keyboard.type("/rule-119")
    assert page.locator("details").count() == 1


def test_a_graph_with_cycles_gives_each_node_its_own_place(visit, world):
    edges = [{"source": a, "target": b} for a, b in ("ab", "ba", "bb", "bc", "ac")]
    graph = {"nodes": [{"id": name} for name in "abcd"], "edges": edges}
    places = visit(world).evaluate("graph => [...layout(graph).places.values()].map(String)", graph)
    assert len(set(places)) == 4
