"""Times chapter 10's screen of NumPy against transformers: python -m benchmarks.gpt2

Both make the logits of every token in float32, with the threads that they choose for themselves.
Put OMP_NUM_THREADS=1 before the command for one thread each.
"""

from functools import partial
from time import sleep

import numpy as np
import torch
from transformers import GPT2LMHeadModel

from benchmarks.timing import seconds, written
from scripts.refresh_gpt2 import WHOLE, run

LENGTHS = (1, 8, 64, 256, 1024)
ROUNDS = 3


def rested(call: partial[object]) -> float:
    sleep(0.5)  # The other library's threads go on spinning for a while after its last call.
    return seconds(call, budget=0.5)


def main() -> None:
    _, page = run(WHOLE)
    model = GPT2LMHeadModel.from_pretrained(page["MODEL"]).eval()
    print(f"Threads: {torch.get_num_threads()}\n")
    print("| Tokens | The page | `transformers` | Times as fast |\n|--:|--:|--:|--:|")
    for m in LENGTHS:
        ids = np.random.default_rng(m).integers(50257, size=m).tolist()
        calls = partial(page["gpt2"], ids), partial(model, torch.tensor([ids]), use_cache=False)
        with torch.inference_mode():
            ours, theirs = np.min([list(map(rested, calls)) for _ in range(ROUNDS)], axis=0)
        print(f"| {m} | {written(ours)} | {written(theirs)} | {theirs / ours:.2f} |")


if __name__ == "__main__":
    main()
