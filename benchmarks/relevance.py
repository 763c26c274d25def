"""The right instinct for a prompt, and silence otherwise: python -m benchmarks.relevance [--tuning-only]

The prompts are model-written and model-labelled. Tune on the even rows alone.
"""

import sys

from benchmarks.machine import DATA, report, rows, scratch


def main() -> None:
    prompts = rows("instinct-store.prompts.jsonl")
    splits = {"tuning": prompts[::2]} | ({} if "--tuning-only" in sys.argv else {"held-out": prompts[1::2]})
    with scratch() as machine:
        machine.json("import", DATA / "instinct-store", "--scope", "global")
        for split, cases in splits.items():
            shown = [
                (set(c["relevant"]), machine.json("context", "--prompt", c["prompt"])["relevant"])
                for c in cases
            ]
            hits = [not wanted.isdisjoint(got[:5]) for wanted, got in shown if wanted]
            silent = [not got for wanted, got in shown if not wanted]
            for name, results, target in (
                ("right instinct in the top 5", hits, 0.65),
                ("silence", silent, 0.85),
            ):
                label = f"{name}, {split} rows ({sum(results)} of {len(results)})"
                report(label, sum(results) / len(results), target, at_least=True)


if __name__ == "__main__":
    main()
