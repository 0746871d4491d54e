"""Assignment 7: PyTorch and logits."""

from fwdcourse.questions.a07_pytorch_logits import (
    labels,
    losses,
    modules,
    probes,
    running,
    timing,
    weights,
)

QUESTIONS = [
    labels.PREDICT_BINARY,
    labels.SHARE_CORRECT,
    losses.WEIGHTED_LOSS,
    losses.LOSS_AND_PROBABILITIES,
    modules.MAKE_MLP,
    weights.LOAD_KERNELS,
    running.ROWS_AGREE,
    weights.BINARY_HEAD,
    running.LOGITS_OF,
    timing.SECONDS_PER_PASS,
]


def warm_up() -> None:
    """Import PyTorch and the probes now, so that processes forked later need not."""
    probes.load()
