"""Build the detector's patterns, and prepare text for them."""

import re
from typing import cast

_MOST_WORDS, _MOST_CHINESE_CHARACTERS = 25, 30
_HAN = re.compile(r"[一-鿿]")
_LATIN_WORD = re.compile(r"[A-Za-z][\w./-]*", re.ASCII)
LITERAL = re.compile(r'`[^`]{1,300}`|"[^"]{1,120}"|“[^“”]{1,120}”|「[^「」]{1,120}」')
# One character for one, so that offsets in the folded text hold in the original.
_FOLDED = str.maketrans(
    "’‘後從現開遠總統記務須許準別請們這個項專倉庫碼測試註釋寫變數換為還說過麼嗎對錯誤應該規範約歡習慣"
    "時暫檔資夾頁鈕顯點擊戶應覆復運執裝賴導義類軟經調刪問題報敗沒給讓並當將儘盡優節簡訊號誌確認彈視圖選單",
    "''后从现开远总统记务须许准别请们这个项专仓库码测试注释写变数换为还说过么吗对错误应该规范约欢习惯"
    "时暂档资夹页钮显点击户应复复运执装赖导义类软经调删问题报败没给让并当将尽尽优节简讯号志确认弹视图选单",
)


def either(alternatives: str) -> str:
    """Make a regex group of the alternatives, which white space separates. `~` stands for a literal space."""
    return "(?:" + "|".join(alternatives.split()).replace("~", r"\ ") + ")"


class _Lazy:
    """A pattern that compiles on first use. All patterns together take 0.3 s, and most commands need few."""

    def __init__(self, source: str) -> None:
        self.pattern = source

    def __getattr__(self, name: str) -> object:
        # ASCII, so that \b also falls between a Chinese character and a Latin word.
        found = getattr(re.compile(self.pattern, re.IGNORECASE | re.VERBOSE | re.ASCII), name)
        setattr(self, name, found)
        return found


def pattern(source: str) -> re.Pattern[str]:
    return cast(re.Pattern[str], _Lazy(source))


def terms(english: str, chinese: str = "") -> re.Pattern[str]:
    """Match any of the English terms as whole words, or any of the Chinese ones."""
    return pattern(rf"\b{either(english)}\b" + (f"|{either(chinese)}" if chinese else ""))


def fold(text: str) -> str:
    """Straighten apostrophes and simplify the traditional characters that cues use, keeping offsets."""
    return text.translate(_FOLDED)


def mask(text: str) -> str:
    """Fold, and blank out code and quotations, whose words are mentioned and not meant."""
    return LITERAL.sub(lambda span: "`" + "_" * (len(span[0]) - 2) + "`", fold(text))


def is_chinese(text: str) -> bool:
    prose = LITERAL.sub("", text)
    characters = len(_HAN.findall(prose))
    return characters > 0 and characters >= len(_LATIN_WORD.findall(prose)) * 0.6


def is_long(sentence: str) -> bool:
    """Tell whether a sentence is too long to propose. A long one is mostly about the task at hand."""
    if is_chinese(sentence):
        return sum(not character.isascii() for character in sentence) > _MOST_CHINESE_CHARACTERS
    return len(sentence.split()) > _MOST_WORDS
