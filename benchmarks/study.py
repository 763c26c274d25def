"""One save on a ledger of 500 questions, and how that grows: python -m benchmarks.study"""

import json

from benchmarks.machine import Machine, Prose, report, scratch
from ecc_git.study import markup
from ecc_git.study import vocabulary as words
from ecc_git.study.markup.edit import Edit


def grow(machine: Machine, count: int) -> None:
    """Copies the first question by hand, since saving each through the command takes minutes."""
    folder, prose = machine.store / machine.json("study", "status")["path"], Prose()
    log, qa = (markup.read((folder / name).read_text()) for name in (words.LOG, words.QA))
    edits = {words.LOG: Edit(log), words.QA: Edit(qa)}
    for row in log.rows("transactions"):
        edits[words.LOG].remove_row(row)
    for number in range(1, 2 * count + 4):  # a question takes two saves
        edits[words.LOG].append_row("transactions", log.rows("transactions")[-1] | {"id": f"TX-{number:04}"})
    for number in range(2, count + 1):
        name, title = f"Q-{number:03}", prose(6)
        for sheet in (log, qa):
            edits[sheet.file].append_row(
                "questions", sheet.rows("questions")[0] | {"id": name, "summary": title}
            )
        fields = qa.blocks("Q")[0].fields | {"question": prose(15), "answer": prose(80)}
        edits[words.QA].put_block(name, fields, title)
    last = {"last_question_id": f"Q-{count:03}", "last_transaction_id": f"TX-{2 * count + 3:04}"}
    edits[words.LOG].set_values("current", last)
    edits[words.LOG].set_values("maintenance", {"last_transaction_id": last["last_transaction_id"]})
    edits[words.QA].set_values("maintenance", last)
    for name, edit in edits.items():
        edit.set_front(last)
        (folder / name).write_text(edit.text())
    machine.run("git", "-C", machine.store, "commit", "-qam", "add questions")


def measure(count: int) -> float:
    with scratch() as machine:
        (machine.project / "main.py").write_text("print()\n")
        answer = {"answer": Prose()(80), "evidence": "main.py:1", "verdict": "correct"}

        def save(operation: str, fields: dict[str, str]) -> None:
            machine.run("ecc-git", "study", operation, "--from-json", "-", stdin=json.dumps(fields))

        save("start", {"goal": "understand"})
        save("teach", {"summary": "One line.", "question": "What is printed?"})
        save("recall", {"text": "An empty line."})
        save("answer", answer)
        grow(machine, count)
        machine.settle()
        turns = [("ask", {"question": "Why?"}), ("answer", answer)]
        return machine.ratio(lambda number: save(*turns[number % 2]), runs=10)


if __name__ == "__main__":
    ratios = {count: measure(count) for count in (10, 500, 2000)}
    for count, ratio in ratios.items():
        report(f"study save, {count} questions (× python -c pass)", ratio, 60 if count == 500 else None)
    early, late = (ratios[500] - ratios[10]) / 490, (ratios[2000] - ratios[500]) / 1500
    report("cost of a question past 500, over one before (1 is linear)", late / early)
