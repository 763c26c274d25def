"""Judge an English sentence: find its directives, and weigh whether each outlasts the task at hand."""

import re
from typing import NamedTuple

from ecc_git.detect.cues import english_grammar as grammar
from ecc_git.detect.cues import markers
from ecc_git.detect.cues.english_grammar import NOT, Frame, clause_end, clause_starts, skip_preamble
from ecc_git.detect.cues.patterns import either, mask, pattern, terms
from ecc_git.detect.cues.specificity import is_specific
from ecc_git.detect.cues.verdict import RULE_WEIGHT, Directive, Reason, Verdict
from ecc_git.detect.cues.vocabulary import CRAFT, IDENTIFIER, MALFUNCTION, PRODUCT, TOOL

_ANY_WORK = either("write make change edit modify touch fix implement do run add break remove delete start")
# Limits on the present turn, which people add to a request without meaning them for the next.
_HOLD_OFF = pattern(
    rf"""{NOT}\ (?: {_ANY_WORK}\ (?:any\ |the\ )?(?:code|changes?|edits?|anything|files|other|too\ many)\b
                    (?!\ comments)
                  | (?:code|commit|push|implement)\W*$ | (?:stop|worry|bother)\b )
        | no\ (?:code|changes|edits)\W*$
        | only\ (?:give|show|tell|list|report|output|fix|change|update)\ (?!.*\b(?:when|if|after)\b)"""
)
_DANGLING_PRONOUN = pattern(r"\w+\ (?:it|this|that|them|these|those)\W*$")
# What is done to code by its authors, as against what code does when it runs.
_AUTHORED = terms(
    r"""
    be~(?:\w+~)?(?:written|named|edited|modified|committed|used|tested|documented|typed|imported|defined)
    (?:not|never|\w+n'?t)~be~(?:updated|changed|touched)
    """
)
# What a program handles as often as its authors do.
_EITHER_SIDE = terms("files commands? scripts? paths services endpoints tokens plans? queries log packages?")
# "I would prefer" chooses for the case at hand, where "I prefer" states a taste.
_WOULD = pattern(r"i(?:'d|\ would)\ (?:\w+\ )?(?:prefer|rather)")
_AT_RUN_TIME = terms("show~up appear automatically be~(?:shown|displayed|listed|hidden|rendered|visible)")
_ONE_PLACE = pattern(r"\b(?:in|of|on|from)\ (?:the|this|that)\b")
_QUANTIFIED = pattern(r"(?:all|every|each|any|new)\ ")
_PATH = pattern(r"\w/[\w/-]+\.\w")
_ASKS_POLITELY = pattern(markers.POLITE_REQUEST)
_TAG_QUESTION = pattern(r"\b(?:ok(?:ay)?|got\ it|understood|remember)\W*$")
_FACT = pattern(r"(?:\S+\ ){2}\S")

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
_THIS_TASK = pattern(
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


class _Clause(NamedTuple):
    """A sentence from `start` on. `masked` has the same offsets as `text`, and is what cues are sought in."""

    text: str
    masked: str
    start: int
    condition: str


def judge(sentence: str, bonus: int) -> list[Verdict]:
    """Return a verdict for each directive. `bonus` is weight that the rest of the message lends them."""
    masked = mask(sentence)
    starts = clause_starts(masked)
    asked_from = _question_start(masked, starts)
    verdicts = [Verdict("none", Reason.QUESTION)] if asked_from < len(masked) else []
    bonus += bool(markers.SETTING.search(masked))
    taken = 0
    for previous, start in zip([0, *starts], starts, strict=False):
        if not taken <= start < asked_from:
            continue
        condition = _condition(sentence, masked, previous, start) if previous >= taken else ""
        opening = skip_preamble(masked, start)
        if directive := _read(_Clause(sentence, masked, opening, condition)):
            verdicts.append(directive.verdict(masked[taken : directive.end], bonus))
            if verdicts[-1].kind != "none":
                taken = directive.end
        if taken <= opening and not condition and grammar.TASK.match(masked, opening):
            verdicts.append(Verdict("none", Reason.ONE_OFF, sets_task=True))
    return verdicts


def _question_start(masked: str, starts: list[int]) -> int:
    """Return the offset at which the sentence turns into a question, or its length if it never does."""
    for start in starts:
        opening = skip_preamble(masked, start)
        if grammar.QUESTION.match(masked, opening) and not _frame_at(masked, opening):
            return start
    only_in_form = any(cue.search(masked) for cue in (_ASKS_POLITELY, markers.REPEATED, _TAG_QUESTION))
    return 0 if masked.rstrip("!) ").endswith("?") and not only_in_form else len(masked)


def _condition(sentence: str, masked: str, previous: int, start: int) -> str:
    opening = skip_preamble(masked, previous)
    if opening < start and grammar.CONDITION.match(masked, opening):
        return sentence[opening:start].strip(" ,:;-")
    return ""


def _frame_at(masked: str, start: int) -> tuple[Frame, int] | None:
    for frame in grammar.FRAMES:
        if opening := frame.opening.match(masked, start):
            return frame, opening.end()
    return None


def _read(clause: _Clause) -> Directive | None:
    memo = grammar.MEMO.match(clause.masked, clause.start)
    if memo:
        clause = clause._replace(start=skip_preamble(clause.masked, memo.end()))
    framed = _frame_at(clause.masked, clause.start)
    norm = grammar.NORM.match(clause.masked, clause.start)
    # "Commit messages should be short" opens like a plain command and is none.
    if norm and (not framed or (framed[0].weight == 0 and _is_noun_phrase(norm["subject"]))):
        directive = _read_norm(clause, norm)
    elif framed:
        directive = _read_frame(clause, *framed)
    else:
        # "Keep in mind" gives background, where "remember" asks for memory.
        return _read_fact(clause, RULE_WEIGHT + ("in mind" not in memo[0].lower())) if memo else None
    return directive._replace(weight=directive.weight + 2) if memo else directive


def _is_noun_phrase(words: str) -> bool:
    _, *others = words.split()
    return not others or (len(others) <= 2 and not _is_particular(" ".join(others)))


def _read_frame(clause: _Clause, frame: Frame, body: int) -> Directive:
    end = clause_end(clause.masked, body)
    is_convention = frame.reason is Reason.CONVENTION
    if is_convention and (request := grammar.NEXT_REQUEST.search(clause.masked, body, end)):
        end = request.start()
    instruction = clause.text[clause.start : end]
    action = f"{frame.implied_verb} {clause.masked[body:end]}".strip()
    is_vague = _is_vague(f"{frame.implied_verb} {clause.text[body:end]}".strip())
    if _HOLD_OFF.match(clause.masked, clause.start, end) and not clause.condition:
        return Directive(instruction, end, is_vague, 0, frame.reason)
    condition = mask(clause.condition)
    weight = frame.weight + _generality(action, condition, frame)
    weight -= bool(_WOULD.match(clause.masked, clause.start))
    if is_convention and MALFUNCTION.search(clause.masked, body):
        # "We moved to bun and now it crashes" gives the background of a bug.
        weight -= 2
    objects = frame.objects or bool(_CHOOSING.match(action) and "instead" in action.lower())
    about_product = _is_about_product(f"{action} {condition}")
    return Directive(instruction, end, is_vague, weight, frame.reason, objects, about_product)


def _read_norm(clause: _Clause, norm: re.Match[str]) -> Directive:
    end = clause_end(clause.masked, norm.end())
    subject, words = norm["subject"], clause.masked[clause.start : end]
    located = bool(norm["place"] and IDENTIFIER.search(words))
    authored = located or bool(norm["ban"] or _AUTHORED.search(words) or TOOL.search(words))
    generic = not (_is_particular(subject) or _THIS_TASK.search(subject) or _ONE_PLACE.search(subject))
    names_code = CRAFT.search(_EITHER_SIDE.sub("", subject)) or _PATH.search(words)
    of_craft = authored or (generic and bool(names_code))
    firm = not norm["need"] or bool(_QUANTIFIED.match(subject))
    weight = of_craft + generic + firm + bool(norm["ban"] or markers.UNIVERSAL.search(words))
    in_doubt = bool(_AT_RUN_TIME.search(words)) or not (of_craft or markers.STANDING.search(clause.masked))
    about_product = not located and (in_doubt or bool(PRODUCT.search(subject)) or _is_about_product(words))
    instruction = clause.text[clause.start : end]
    return Directive(instruction, end, _is_vague(instruction), weight, about_product=about_product)


def _read_fact(clause: _Clause, weight: int) -> Directive | None:
    end = clause_end(clause.masked, clause.start)
    words = clause.masked[clause.start : end]
    if not _FACT.match(words):
        return None
    fact = clause.text[clause.start : end]
    return Directive(fact, end, _is_vague(fact), weight, about_product=_is_about_product(words))


def _is_vague(action: str) -> bool:
    """Tell whether a verb and its object name nothing to act on."""
    return not is_specific(action) or bool(_DANGLING_PRONOUN.match(action))


def _generality(verb_and_object: str, condition: str, frame: Frame) -> int:
    """Weigh how general the words are: a class of things, a matter of the craft, a situation that recurs."""
    words = f"{verb_and_object} {condition}".strip()
    target = _LEADING_VERB.sub("", verb_and_object, count=1)
    chooses = bool(_CHOOSING.match(verb_and_object))
    # "Add tests" is a task although its object is generic.
    generic = _is_generic(target) and (chooses or frame.weight > 0)
    names_a_means = chooses and (bool(IDENTIFIER.search(target)) or (generic and frame.objects))
    craft = names_a_means or bool(CRAFT.search(words) or _TO_ME.search(words))
    recurs = bool(_RECURRING.search(words))
    in_this_task = frame.weight < 2 and not recurs and _THIS_TASK.search(words.partition(",")[0])
    tied_to_task = bool(_POINTING.match(target) or in_this_task)
    breadth = _breadth_of_choice(f"{target} {condition}".strip()) if chooses else 0
    return generic + craft + 2 * recurs + breadth - tied_to_task


def _is_about_product(words: str) -> bool:
    """Tell whether the words say how the software should behave, and not how it should be made."""
    product, craft = len(PRODUCT.findall(words)), len(CRAFT.findall(words))
    if _PROGRAM_BEHAVIOUR.match(words):
        return product > 0 or craft == 0
    if _CHOOSING.match(words) and (craft or IDENTIFIER.search(words) or _PIECE_OF_CODE.search(words)):
        return False
    if _RUNTIME_CONDITION.search(words) and not craft:
        return True
    return product > 0 and (craft == 0 or product > craft + 1)


def _is_particular(noun_phrase: str) -> bool:
    return bool(_PARTICULAR.match(noun_phrase))


def _is_generic(target: str) -> bool:
    if _POINTING.match(target):
        return False
    return not _is_particular(target) or bool(_DEFINITE_CLASS.match(target)) or target.lower() == "any"


def _breadth_of_choice(target: str) -> int:
    """Weigh a "use X", which is a one-off unless it rules something out or covers a class of cases."""
    if contrast := _CONTRAST.search(target):
        other = contrast["other"]
        return 1 + (_is_generic(other) and bool(CRAFT.search(other)))
    is_style = _PLURAL_ONLY.match(target) and not TOOL.search(target)
    return int(bool(_ACROSS_A_CLASS.search(target) or is_style))
