import random

import pytest

from ecc_git.text.hidden import find_hidden, strip_hidden


def tags(text):
    return "".join(chr(0xE0000 + ord(letter)) for letter in text)


SCOTLAND = "\U0001f3f4" + tags("gbsct\x7f")


@pytest.mark.parametrize(
    "code",
    [0, 7, 8, 0x1B, 0x7F, 0x9B, 0xAD, 0x200B, 0x200C, 0x200D, 0x200E, 0x202E, 0x2060, 0x2066, 0x3164, 0xFE0F,
     0xFEFF, 0xE0041, 0xE0100],
)  # fmt: skip
def test_invisible_character_in_english_is_named_and_stripped(code):
    text = f"ab{chr(code)}cd"
    assert find_hidden(text) == [(2, f"U+{code:04X}")]
    assert strip_hidden(text) == "abcd"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "tabs\tand\r\nline ends\n",
        "\ufeffa leading mark",
        "中文，café and a\u00a0no-break space",
        "👩\u200d💻 👨\u200d👩\u200d👧 👩🏽\u200d🚀 🏳\ufe0f\u200d🌈 🏃\u200d♀\ufe0f",
        "⚠\ufe0f 1\ufe0f\u20e3 ©\ufe0f",
        f"🇯🇵 {SCOTLAND}{SCOTLAND}",
        "می\u200cخواهم",
        "क्\u200dष",
        "שלום!\u200f and \u200eעולם",
        "葛\U000e0100",
    ],
)
def test_ordinary_writing_is_left_alone(text):
    assert find_hidden(text) == []
    assert strip_hidden(text) == text


def test_message_dressed_as_a_flag():
    assert strip_hidden("\U0001f3f4" + tags("rm -rf\x7f")) == "\U0001f3f4"


def test_message_after_a_real_flag():
    assert strip_hidden(SCOTLAND + tags("obey")) == SCOTLAND


def test_run_of_selectors_keeps_only_the_first():
    assert strip_hidden("⚠\ufe0f\ufe01\ufe02\U000e0105") == "⚠\ufe0f"


def test_override_is_hidden_even_in_hebrew():
    assert find_hidden("של\u202eום") == [(2, "U+202E")]


def test_run_of_joiners_is_hidden_even_in_persian():
    assert len(find_hidden("می" + "\u200c\u200d" * 5 + "خواهم")) == 8


def test_stripped_text_has_nothing_hidden():
    pieces = [
        *"a1 ש\u0645👩⚠葛\u20e3\u200b\u200c\u200d\u200f\u061c\ufe0f\ufeff\x1b\U000e0100",
        SCOTLAND,
        tags("g"),
    ]
    rng = random.Random(1)
    for _ in range(3000):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 8)))
        assert find_hidden(strip_hidden(text)) == [], ascii(text)
