"""Assignment 7: PyTorch and logits."""

from fwdcourse.questions.a07_pytorch_logits import labels, losses, modules, running, timing, weights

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
