"""Judge an English sentence: find its directives, and weigh whether each outlasts the task at hand."""

from dataclasses import dataclass, replace

from ecc_git.learning.detect import markers
from ecc_git.learning.detect.checks import is_specific
from ecc_git.learning.detect.english_clauses import (
    CONDITION,
    POLITE_REQUEST,
    QUESTION,
    clause_end,
    clause_starts,
    skip_preamble,
)
from ecc_git.learning.detect.english_frames import FRAMES, MEMO, NORM, Frame
from ecc_git.learning.detect.patterns import either, mask, pattern, terms
from ecc_git.learning.detect.rewording import english_instruction
from ecc_git.learning.detect.verdict import RULE_WEIGHT, Reason, Verdict
from ecc_git.learning.detect.vocabulary import CRAFT, IDENTIFIER, MALFUNCTION, PRODUCT, TOOL

_PARTICLES = r"(?:(?:to|on|in|up|out|with|for|about|over|of|be|\w+ing|just|only|\w+ly)\ )*+"
_POINTING = pattern(
    rf"{_PARTICLES}(?:it|this|that|these|those|them|both|option|number|\#?\d+|[a-d](?=\W*$)"
    r"|the\ (?:first|second|third|last|other|same|old|previous|latter|former|rest|above))\b(?!-|\ spaces?)"
)
_PARTICULAR = pattern(
    rf"{_PARTICLES}(?:(?:the|a|an|my|our|some|any\ (?:other|of)|another|me|all\ the|existing)\b|@|\W*$)"
)
_CONTRAST = terms(r"instead~of rather~than (?<=,~)not (?<=and~)not over not(?=~\S+$) only")
_CHOOSING = pattern(r"(?:only\ )?(?:use|prefer|stick|rely)")
_FOR_A_CLASS = pattern(
    r"\b(?:for|in|on)\ (?:all|every|any|new)\b|\bfor\ (?:\w+\ )?\w+(?:s|ing|ion|ment)\W*$|\beverywhere|\banywhere"
)
_HABIT = pattern(
    r"""\b(?: (?:when|before|after|while)\ (?:\w+ing\b|you(?!(?:'?re|\ are)?\ (?:done|finish|start|continue|do\ th)))
            | if\ you(?:'?re|\ are)?\ (?:not\ sure|unsure|change|add|touch|modify|edit) | when\ in\ doubt
            | when\ i\ (?:say|ask) | (?:when|where|if)(?:ever)?\ possible | did\ ?n[o']?t\ ask )"""
)
_THIS_TASK = pattern(r"\b(?:this|these|those|it|them|above|below)\b|\bline\ \d|\b(?:step|phase|option)\ \d")
# Limits on the present turn, which people add to a request without meaning them for the next.
_HOLD_OFF = pattern(
    r"""Do\ not\ (?: (?:write|make|change|edit|modify|touch|fix|implement|do|run|add|break|remove|delete|start)
                     \ (?:any\ |the\ )?(?:code|changes?|edits?|anything|files|other|existing|too\ many)\b(?!\ comments)
                   | (?:code|commit|push|implement|stop|bother)\W*$ )"""
)
_PROGRAM_BEHAVIOUR = pattern(
    rf"""(?:be\ )?{either("show display hide render redirect appear open close load allow let send return sort")}
         \b(?!\ me\b|\ an?\ (?:pr|pull|draft)|\ early|\ imports)"""
)
_AUTHORED = terms(
    "be~(?:\\w+~)?(?:written|named|edited|modified|committed|used|tested|documented|typed|imported|defined|prefixed)"
    " (?:not|never|n'?t)~be~(?:updated|changed|touched)"
)
_ASKS_POLITELY = pattern(POLITE_REQUEST)
_FACT = pattern(r"(?:\S+\ ){2}\S")


@dataclass(frozen=True)
class _Directive:
    instruction: str
    weight: int
    reason: Reason
    objects: bool
    about_product: bool
    end: int


def judge(sentence: str, *, bonus: int = 0) -> list[Verdict]:
    """Return a verdict for each directive. `bonus` is weight that the rest of the message lends them."""
    masked = mask(sentence)
    starts = clause_starts(masked)
    asked_from = _question_start(masked, starts)
    verdicts = [Verdict("none", Reason.QUESTION)] if asked_from < len(masked) else []
    done = 0
    for previous, start in zip([0, *starts], starts, strict=False):
        if not done <= start < asked_from:
            continue
        condition = _condition(sentence, masked, previous, start) if previous >= done else ""
        if directive := _read(sentence, masked, start, condition):
            scope = masked[min(done, start) : directive.end]
            verdicts.append(_weigh(directive, scope, bonus))
            done = directive.end if verdicts[-1].kind == "rule" else max(done, start)
    return verdicts


def _question_start(masked: str, starts: list[int]) -> int:
    """Where the sentence turns into a question; its length if it never does."""
    for start in starts:
        opening = skip_preamble(masked, start)
        if QUESTION.match(masked, opening) and not _frame_at(masked, opening):
            return start
    pleads = _ASKS_POLITELY.search(masked) or markers.REPEATED.search(masked)
    if masked.rstrip("!) ").endswith("?") and not pleads:
        return starts[-1] if masked.rstrip("?!) ").lower().endswith(("ok", "okay")) else 0
    return len(masked)


def _condition(sentence: str, masked: str, previous: int, start: int) -> str:
    opening = skip_preamble(masked, previous)
    if opening < start and CONDITION.match(masked, opening):
        return sentence[opening:start].strip(" ,:;-")
    return ""


def _frame_at(masked: str, start: int) -> tuple[Frame, int] | None:
    for frame in FRAMES:
        if opening := frame.opening.match(masked, start):
            return frame, opening.end()
    return None


def _read(sentence: str, masked: str, start: int, condition: str) -> _Directive | None:
    start = skip_preamble(masked, start)
    if memo := MEMO.match(masked, start):
        start = skip_preamble(masked, memo.end())
    norm = _read_norm(sentence, masked, start, condition)
    framed = _read_frame(sentence, masked, start, condition)
    # "Commit messages should be short" opens like a command and is none.
    directive = max(filter(None, (norm, framed)), key=lambda found: found.weight, default=None)
    if not memo:
        return directive
    if directive:
        return replace(directive, weight=directive.weight + 2)
    return _read_fact(sentence, masked, start)


def _read_frame(sentence: str, masked: str, start: int, condition: str) -> _Directive | None:
    if not (found := _frame_at(masked, start)):
        return None
    frame, body = found
    end = clause_end(masked, body)
    instruction = english_instruction(frame.template, sentence[body:end], condition)
    verb_and_object = masked[body:end] if _ends_before_verb(frame) else f"use {masked[body:end]}"
    words = f"{verb_and_object} {mask(condition)}".strip()
    weight = frame.weight + _generality(verb_and_object, words, frame)
    if frame.reason is Reason.CONVENTION and MALFUNCTION.search(masked, body):
        weight -= 2
    if _HOLD_OFF.match(instruction):
        return _Directive(instruction, 0, frame.reason, False, False, end)
    objects = frame.objects or bool(_CHOOSING.match(words) and "instead" in words)
    return _Directive(instruction, weight, frame.reason, objects, _is_about_product(words), end)


def _ends_before_verb(frame: Frame) -> bool:
    return frame.template.partition("{")[0] in ("", "Do not ", "Never ", "Always ")


def _generality(verb_and_object: str, words: str, frame: Frame) -> int:
    """The weight that the words add: a class of things, of the craft, in a situation that recurs."""
    target = verb_and_object.removeprefix("be ").removeprefix("only ").partition(" ")[2]
    pointing = bool(_POINTING.match(target))
    generic = not pointing and not _PARTICULAR.match(target)
    chooses = bool(_CHOOSING.match(verb_and_object))
    craft = bool(CRAFT.search(words)) or (chooses and bool(IDENTIFIER.search(target)))
    if frame.template == "Do not {}" and chooses and generic:
        craft = True
    scoped = chooses and bool(_CONTRAST.search(words) or _FOR_A_CLASS.search(words))
    recurs = bool(_HABIT.search(words))
    if frame.weight == 0 and not chooses:
        # "Add tests" is a task although its object is generic.
        generic = False
    tied_to_task = pointing or (frame.weight < 2 and bool(_THIS_TASK.search(words)) and not recurs)
    return generic + craft + scoped + 2 * recurs - tied_to_task


def _is_about_product(words: str) -> bool:
    product = len(PRODUCT.findall(words))
    if _PROGRAM_BEHAVIOUR.match(words):
        return product > 0 or not CRAFT.search(words)
    craft = len(CRAFT.findall(words)) + bool(_CHOOSING.match(words) and IDENTIFIER.search(words))
    return product > 0 and (craft == 0 or product > craft + 1)


def _read_norm(sentence: str, masked: str, start: int, condition: str) -> _Directive | None:
    if not (norm := NORM.match(masked, start)):
        return None
    end = clause_end(masked, norm.end())
    subject, words = norm["subject"], masked[start:end]
    if _THIS_TASK.search(subject) or _frame_weight(masked, start) > 0:
        return None
    of_craft = bool(CRAFT.search(subject) or _AUTHORED.search(words) or TOOL.search(words))
    about_product = not of_craft or bool(PRODUCT.search(subject)) or _is_about_product(words)
    generic = not _PARTICULAR.match(subject) and (
        subject.rstrip().endswith("s") or not IDENTIFIER.search(subject)
    )
    firm = not (norm["modal"] or "").lower().startswith(("need", "ha"))
    weight = of_craft + generic + firm + bool(markers.UNIVERSAL.search(words))
    instruction = english_instruction("{}", sentence[start:end], condition)
    return _Directive(instruction, weight, Reason.CONVENTION, False, about_product, end)


def _frame_weight(masked: str, start: int) -> int:
    found = _frame_at(masked, start)
    return found[0].weight if found else 0


def _read_fact(sentence: str, masked: str, start: int) -> _Directive | None:
    end = clause_end(masked, start)
    words = masked[start:end]
    if not _FACT.match(words):
        return None
    instruction = english_instruction("Remember that {}", sentence[start:end], "")
    return _Directive(instruction, RULE_WEIGHT, Reason.CONVENTION, False, _is_about_product(words), end)


def _weigh(directive: _Directive, scope: str, bonus: int) -> Verdict:
    """Decide on a directive, given the words around it that say how long it holds."""
    standing = bool(markers.STANDING.search(scope))
    repeated = bool(markers.REPEATED.search(scope))
    weight = directive.weight + 3 * standing + bool(markers.PROJECT_WIDE.search(scope)) + repeated + bonus
    instruction = directive.instruction
    if directive.about_product:
        return Verdict("none", Reason.PRODUCT, instruction, repeated)
    if not is_specific(instruction):
        return Verdict("correction" if directive.objects else "none", Reason.VAGUE, "", repeated)
    if markers.is_one_off(scope):
        return Verdict("none", Reason.ONE_OFF, instruction, repeated)
    if weight >= RULE_WEIGHT:
        return Verdict("rule", Reason.GENERAL if standing else directive.reason, instruction, repeated)
    if directive.objects:
        return Verdict("correction", Reason.CORRECTION, instruction, repeated)
    return Verdict("none", Reason.ONE_OFF, instruction, repeated)
