"""Chapter 10's own code, and the outputs that the book keeps, against the published model."""

import copy
import json
import re

import numpy as np
import pytest
import torch
from huggingface_hub import hf_hub_download

from fwdcourse.questions.a10_gpt2.published import MODEL
from scripts.refresh_gpt2 import FIGURE, PORTING, PROMPTS, WHOLE, figure, run
from tests.questions.course import cells_of

pytestmark = pytest.mark.xdist_group("gpt2")
COUNTING = "One, two, three, four, five, six, seven, eight, nine,"
PARAGRAPH = (
    "The lighthouse keeper climbed the stairs at dusk, as she had for thirty years, and found that "
    "somebody had already lit the lamp. There were no footprints on the sand, and the only boat "
    "was still tied up where she had left it that morning. She put the kettle on and waited."
)
DECIMAL = re.compile(r"\d+\.\d+")


@pytest.fixture(scope="module", autouse=True)
def downloaded():
    try:
        for name in "config.json", "tokenizer.json", "model.safetensors":
            hf_hub_download(MODEL, name)
    except OSError as error:
        pytest.skip(f"{MODEL} could not be downloaded ({type(error).__name__})")


@pytest.fixture(scope="module")
def porting():
    return run(PORTING)


@pytest.fixture(scope="module")
def whole():
    return run(WHOLE)


def assert_same_but_for_rounding(fresh, kept, allowed):
    assert DECIMAL.split(fresh) == DECIMAL.split(kept), "Run `make gpt2`."
    numbers = [[float(number) for number in DECIMAL.findall(text)] for text in (fresh, kept)]
    np.testing.assert_allclose(*numbers, atol=allowed)


def test_the_kept_outputs_are_what_the_code_prints(porting, whole):
    for page, (fresh, _) in {PORTING: porting, WHOLE: whole}.items():
        assert_same_but_for_rounding(fresh, page.read_text("utf-8"), 0.00015)
    assert f"```text\n{COUNTING}\n```" in whole[0]


def test_the_figure_shows_the_models_results(whole):
    kept = json.loads(FIGURE.read_bytes())
    assert_same_but_for_rounding(json.dumps(figure(whole[1])), json.dumps(kept), 0.0101)


def largest_gap(prompt, page, model, dtype):
    ids = page["tokenizer"].encode(prompt).ids
    with torch.inference_mode():
        theirs = model(torch.tensor([ids])).logits[0].numpy()
    ours = page["gpt2"](ids)
    assert (ours.shape, ours.dtype, theirs.dtype) == (theirs.shape, dtype, dtype)
    return abs(ours - theirs).max()


@pytest.mark.parametrize(
    "prompt",
    [*PROMPTS, "A", "naïve café: 3.14\n\tdef f(x):", PARAGRAPH],
    ids=lambda prompt: prompt[:20],
)
def test_the_logits_are_those_of_transformers(prompt, porting, whole):
    assert largest_gap(prompt, whole[1], porting[1]["model"], np.float32) < 1e-3


def test_the_wider_gap_on_a_repetitive_text_is_only_rounding(porting, whole, monkeypatch):
    """In float32, each side is itself up to 0.004 from what both give in float64."""
    page, model = whole[1], porting[1]["model"]
    assert largest_gap(COUNTING * 8, page, model, np.float32) < 1e-2
    monkeypatch.setitem(page, "w", {name: W.astype(float) for name, W in page["w"].items()})
    assert largest_gap(COUNTING * 8, page, copy.deepcopy(model).double(), np.float64) < 1e-8


def test_a_relu_first_shows_where_the_self_check_says(porting, monkeypatch):
    page = porting[1]
    monkeypatch.setitem(page, "gelu", lambda z: np.maximum(z, 0))
    page["port"](page["ids"])
    assert next(name for name in page["theirs"] if page["error"](name) > 1e-4) == "h.0.mlp.c_proj"


def test_a_small_mistake_can_leave_the_same_token_on_top(porting, monkeypatch):
    page = porting[1]
    monkeypatch.setitem(page, "gelu", lambda z: z / 2 * (1 + np.tanh(0.851 * z)))
    ours, theirs = page["port"](page["ids"])[-1], page["their_logits"][-1]
    assert ours.argmax() == theirs.argmax() and np.median(abs(ours - theirs)) > 0.01


def test_the_model_answers_count_to_nine(capsys, monkeypatch):
    monkeypatch.delenv("NBGRADER_EXECUTION", raising=False)
    names = {}
    for cell in cells_of("10-gpt2"):
        if cell["cell_type"] == "code" and not cell["metadata"]["nbgrader"]["grade"]:
            exec(cell["source"], names)
    assert capsys.readouterr().out.splitlines()[-1] == COUNTING
