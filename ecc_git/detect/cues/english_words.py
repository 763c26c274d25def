"""What the words of an English directive say about how long it holds and whom it binds."""

from ecc_git.detect.cues.english_grammar import Frame
from ecc_git.detect.cues.patterns import either, pattern, terms
from ecc_git.detect.cues.vocabulary import CRAFT, IDENTIFIER, PRODUCT, TOOL

_PARTICLES = r"(?:(?:to|on|in|up|out|with|for|about|over|of|be|\w+ing|just|only|\w+ly)\ )*+"
# A verb with no object ("don't rebase, just merge") leaves nothing to be general about.
_LEADING_VERB = pattern(r"^(?:be\ (?=\w+ing)|only\ |just\ )?(?:\S+[,;]\ .*|\S+\ ?)")
_POINTING = pattern(
    rf"""{_PARTICLES}(?: it|this|that|these|those|them|both|option|number|\#?\d+|[a-d](?=\W*$)
    | the\ (?:first|second|third|last|other|same|old|previous|latter|former|rest|above) )\b(?!-|\ spaces?)"""
)
_PARTICULAR = pattern(
    rf"{_PARTICLES}(?:(?:the|an?|my|our|some|any\ (?:other|of)|another|all\ the|every\w+|two|three)\b|@|\W*$)"
)
# "The generated files" is a class of things, whatever its article.
_DEFINITE_CLASS = pattern(
    rf"{_PARTICLES}the\ (?:\w+ed\ \w+s|(?:\S+\ ){{1,2}}(?:folder|dir|directory|style|conventions?))\b"
)
_CHOOSING = pattern(r"(?:only\ |just\ |be\ )?(?:use|using|prefer|stick|rely)\b")
_CONTRAST = pattern(
    r"(?:\b(?:instead\ of|rather\ than|over)|(?:,|\ and)\ not|\ not(?=\ \S+$))\ (?P<other>.+)"
)
_ACROSS_A_CLASS = pattern(
    r"""\b(?: (?:for|in|on)\ (?:all|every\w*|any\w*|new)\b | for\ (?:\w+\ )?\w+(?:s|ing|ion|ment)\W*$
            | (?:every|any)where | only\b )"""
)
_PLURAL_ONLY = pattern(r"(?:[\w-]+\ ){1,2}\w+[^s\W]s\W*$")
_ROUTINE = either(
    """
    writing editing commit+ing pushing adding creating making changing modifying debugging testing naming
    deleting removing refactoring merging working opening installing deploying importing reviewing searching
    touching updating implementing applying defining using saying doing
    """
)
_RECURRING = pattern(
    rf"""\b(?: (?:when|before|after|while)\ {_ROUTINE}\b(?!\ (?:this|that|it|the|any\ changes)\b)
             | (?:when|before|after)\ you
               (?!(?:'?re|\ are)?\ (?:done|finish|start|continue|do\ th|\w+\ (?:this|that|it|the)\b))
             | if\ you(?:'?re|\ are)?\ (?:not\ sure|unsure|change|add|touch|modify|edit) | when\ in\ doubt
             | when\ i\ (?:say|ask|tell) | (?:when|where)(?:ever|ver)?\ possible | did\ ?n[o']?t\ ask )"""
)
THIS_TASK = pattern(
    r"""\b(?:this|these|those|it|them|above|below)\b | \b(?:line|step|phase|option)\ \d | \bthe\ (?:new|old)\b
      | \bexisting\b(?!.{0,12}(?:style|convention|pattern))"""
)
_PROGRAM_VERB = either(
    "show display hide render redirect appear open close load allow let send return sort crash output retry"
)
_PROGRAM_BEHAVIOUR = pattern(rf"(?:be\ )?{_PROGRAM_VERB}\b(?!\ me\b|\ an?\ (?:pr|pull|draft)|\ early)")
_PIECE_OF_CODE = terms("component class hook module")
_RUNTIME_CONDITION = pattern(r"\b(?:if|when)\ (?:the|an?)\ (?:\w+\ ){1,2}(?:is|are|fails|returns)\b")
_TO_ME = terms("(?:tell|ask|show|giv|send|agree)\\w*~(?:with~)?me saying")


def generality(verb_and_object: str, condition: str, frame: Frame) -> int:
    """The weight that the words add: a class of things, of the craft, in a situation that recurs."""
    words = f"{verb_and_object} {condition}".strip()
    target = _LEADING_VERB.sub("", verb_and_object, count=1)
    chooses = bool(_CHOOSING.match(verb_and_object))
    # "Add tests" is a task although its object is generic.
    generic = _is_generic(target) and (chooses or frame.weight > 0)
    names_a_means = chooses and (bool(IDENTIFIER.search(target)) or (generic and frame.objects))
    craft = names_a_means or bool(CRAFT.search(words) or _TO_ME.search(words))
    recurs = bool(_RECURRING.search(words))
    in_this_task = frame.weight < 2 and not recurs and THIS_TASK.search(words.partition(",")[0])
    tied_to_task = bool(_POINTING.match(target) or in_this_task)
    breadth = _breadth_of_choice(f"{target} {condition}".strip()) if chooses else 0
    return generic + craft + 2 * recurs + breadth - tied_to_task


def is_about_product(words: str) -> bool:
    """Whether the words say how the software should behave, and not how it should be made."""
    product, craft = len(PRODUCT.findall(words)), len(CRAFT.findall(words))
    if _PROGRAM_BEHAVIOUR.match(words):
        return product > 0 or craft == 0
    if _CHOOSING.match(words) and (craft or IDENTIFIER.search(words) or _PIECE_OF_CODE.search(words)):
        return False
    if _RUNTIME_CONDITION.search(words) and not craft:
        return True
    return product > 0 and (craft == 0 or product > craft + 1)


def is_particular(noun_phrase: str) -> bool:
    return bool(_PARTICULAR.match(noun_phrase))


def offers_alternative(verb_and_object: str) -> bool:
    return bool(_CHOOSING.match(verb_and_object)) and "instead" in verb_and_object.lower()


def _is_generic(target: str) -> bool:
    if _POINTING.match(target):
        return False
    return not is_particular(target) or bool(_DEFINITE_CLASS.match(target)) or target.lower() == "any"


def _breadth_of_choice(target: str) -> int:
    """A bare "use X" is a one-off unless it rules something out or covers a class of cases."""
    if contrast := _CONTRAST.search(target):
        other = contrast["other"]
        return 1 + (_is_generic(other) and bool(CRAFT.search(other)))
    is_style = _PLURAL_ONLY.match(target) and not TOOL.search(target)
    return int(bool(_ACROSS_A_CLASS.search(target) or is_style))
