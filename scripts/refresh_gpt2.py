"""Runs chapter 10's code on the published GPT-2, and keeps what it shows: make gpt2

The book's build never runs a `python` block in a `kept` container. This does, page by page, and
writes what each prints into the `text` block after it. It also writes the interactive figure's
data, which are the model's results and none of its weights.
"""

import json
import re
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

import numpy as np

import fwdlib as fw

ROOT = Path(__file__).parents[1]
PORTING, WHOLE = (ROOT / "chapters/10-gpt2" / name for name in ("porting.md", "whole.md"))
FIGURE = ROOT / "_ext/interactive/gpt2.json"
CELL = re.compile(r"(:::\{container\} kept\n```python\n(.*?)```\n)(?:```text\n.*?```\n)?", re.S)
PROMPTS = [
    "One, two, three, four,",
    "The cat sat on the",
    "The capital of France is",
    "When Mary and John went to the shop, John gave a drink to",
]


def run(page):
    """The page's text with fresh outputs, and the names that its code defined."""
    names = {"__name__": "__main__"}

    def with_output(cell):
        with redirect_stdout(StringIO()) as printed:
            exec(cell[2], names)
        return cell[1] + (printed.getvalue() and f"```text\n{printed.getvalue()}```\n")

    return CELL.sub(with_output, page.read_text("utf-8")), names


def followed(prompt, names):
    """What the whole pass, whose `names` are given, makes of the last token after each block."""
    norm, attend, tokenizer = names["norm"], names["attend"], names["tokenizer"]
    ids, streams, shares = tokenizer.encode(prompt).ids, [], []

    def watched_norm(A, name):
        if not name.endswith("ln_2"):
            streams.append(A[-1])
        return norm(A, name)

    def watched_attend(Q, K, V, mask):
        shares.append(attend(Q, K, np.eye(len(Q)), mask)[-1])
        return attend(Q, K, V, mask)

    names.update(norm=watched_norm, attend=watched_attend)
    names["gpt2"](ids)
    names.update(norm=norm, attend=attend)
    P = fw.softmax(norm(np.array(streams), "ln_f") @ names["w"]["wte.weight"].T)
    return {
        "label": prompt,
        "tokens": [tokenizer.decode([i]) for i in ids],
        "guesses": [
            [[tokenizer.decode([int(i)]), round(float(p[i]), 3)] for i in np.argsort(-p)[:5]]
            for p in P
        ],
        "shares": np.reshape(shares, (len(P) - 1, -1, len(ids))).round(2).tolist(),
    }


def figure(names):
    return {"prompts": [followed(prompt, names) for prompt in PROMPTS]}


def main():
    for page in PORTING, WHOLE:
        text, names = run(page)
        page.write_text(text, "utf-8")
    FIGURE.write_text(json.dumps(figure(names), separators=(",", ":")) + "\n", "utf-8")


if __name__ == "__main__":
    main()
