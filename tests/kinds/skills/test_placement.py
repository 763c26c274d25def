import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ecc_git.core.errors import EccError
from ecc_git.kinds.skills.edit import take_out
from ecc_git.kinds.skills.placement import NEW_SECTION, add_rule, fitting_section, replace_rule

SKILL = """---
name: tidy
---
# Tidy

## Naming
Short names.

## When NOT to simplify
* Don't add error handling for impossible cases
* Don't inline long expressions

```md
## Testing
- inside a fence
```

## Examples
- error handling, testing
"""


@pytest.mark.parametrize(
    ("rule", "section"),
    [
        ("Do not add error handling to internal functions.", "When NOT to simplify"),
        ("Name booleans is_x.", "Naming"),
        ("Run the tests.", NEW_SECTION),
    ],
)
def test_the_fitting_section_is_never_in_a_fence_or_among_examples(rule, section):
    assert fitting_section(SKILL, rule) == section


def test_it_takes_the_lists_marker_and_tone():
    new = add_rule(SKILL, "Do not add try blocks.", "When NOT to simplify").text
    assert new == SKILL.replace("expressions\n", "expressions\n* Don't add try blocks\n")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("## A\r\n1. One.\r\n2. Two.", "## A\r\n1. One.\r\n2. Two.\r\n3. New."),
        ("## A\n- one\n\n- two\n  - inner\n\n## B\n", "## A\n- one\n\n- two\n  - inner\n\n- new\n\n## B\n"),
        ("## A\nProse.\n### Sub\n- x\n", "## A\nProse.\n\n- New.\n### Sub\n- x\n"),
        ("# T\ntext\n", "# T\ntext\n\n## A\n\n- New.\n"),
        ("", "## A\n\n- New."),
        ("text\n```\nopen\n", "text\n\n- New.\n```\nopen\n"),
    ],
)
def test_every_other_byte_stays(before, after):
    assert add_rule(before, "New.", "A").text == after


def test_a_replacement_keeps_the_marker_and_the_rest_of_a_paragraph():
    assert replace_rule("- Use npm\n- x\n", "Use pnpm.", "use npm.").text == "- Use pnpm\n- x\n"
    assert (
        replace_rule("Keep tests green. Use npm. Ship weekly.", "Use pnpm.", "Use npm").text
        == "Keep tests green. Use pnpm. Ship weekly."
    )


def test_text_in_a_fence_is_never_replaced():
    with pytest.raises(EccError, match="nowhere"):
        replace_rule("```\nUse npm\n```\n", "Use pnpm.", "Use npm")


_PIECES = [
    "# T",
    "## A",
    "## B",
    "### C",
    "B\n---",
    "- a",
    "* b.",
    "  - c",
    "1. d",
    "- [x] e",
    "-",
    "",
    "",
    "  ",
    "text",
    "```",
    "> q",
    "---",
    "<!--",
    "-->",
    "| x |\n|-|",
    "    code",
    "é\x0c",
]
_documents = st.builds(
    lambda start, lines, newline, end: start + newline.join("\n".join(lines).split("\n")) + end * newline,
    st.sampled_from(["", "", "\ufeff", "---\nname: x\n---\n"]),
    st.lists(st.sampled_from(_PIECES), max_size=12),
    st.sampled_from(["\n", "\r\n"]),
    st.integers(0, 2),
)


@settings(max_examples=400)
@given(
    _documents,
    st.lists(st.sampled_from(["A", "B", "C", "New", "replace", 0, 1, 2]), max_size=9),
    st.randoms(),
)
def test_reverting_all_edits_in_any_order_gives_back_the_same_bytes(original, steps, chance):
    text, standing = original, []
    for number, step in enumerate(steps):
        if isinstance(step, int):
            text = take_out(text, standing.pop(step % len(standing))) if standing else text
            continue
        try:
            rule = f"Rule {number}."
            placed = (
                replace_rule(text, rule, "text")
                if step == "replace"
                else add_rule(text, rule, step, standing)
            )
        except EccError:
            continue
        text, standing = placed.text, [*standing, placed.patch]
    chance.shuffle(standing)
    for patch in standing:
        text = take_out(text, patch)
    assert text == original


GUIDE = """## When to Use
- Making charts and reports
## Code Style
- Keep functions short
## Git Workflow
- Branch for each change
## Architecture
- `api/` holds the handlers
## Best Practices
- Keep it simple
"""


@pytest.mark.parametrize(
    ("rule", "domain", "section"),
    [
        ("Label the axes of charts.", "general", "Best Practices"),
        ("Never commit to main.", "git", "Git Workflow"),
    ],
)
def test_the_domain_leads_to_its_section_and_a_trigger_list_takes_no_rule(rule, domain, section):
    assert fitting_section(GUIDE, rule, "", domain) == section


def test_a_rule_does_not_join_a_list_of_folders():
    assert "handlers\n\n- Version the API.\n" in add_rule(GUIDE, "Version the API.", "Architecture").text
