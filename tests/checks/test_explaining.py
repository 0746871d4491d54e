"""What a failed check tells of answers that no question has foreseen."""

import linecache
import sys
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from fwdcourse.checks import ONCE, Kind, Mistake, Part, Question, Wrong, editing, is_close
from fwdcourse.checks.hints import EDITS
from fwdcourse.checks.judge import judge, long_loop
from fwdcourse.probing import stopping
from fwdcourse.probing.probe import Probe
from fwdcourse.probing.program import Program


@pytest.fixture(autouse=True)
def only_tries_count(monkeypatch):
    """What the search finds must not depend on the speed of this computer."""
    monkeypatch.setattr(editing, "CPU_SECONDS", 600)
    monkeypatch.setattr(editing, "SECONDS", 600)


def case(draw):
    units, inputs = draw.sizes(2)
    return draw.array(units, inputs), draw.array(inputs), draw.array(units)


PARTS = {"": Part([Kind("any sizes", case, count=6)])}
LAYER = Question("f", "write", ("W", "a", "b"), PARTS, lambda W, a, b: np.tanh(W @ a + b))


def notebook(*body, above="", parameters="W, a, b"):
    source = "\n    ".join([f"{above}def f({parameters}):", *body])
    file = f"<cell {hash(source)}>"
    linecache.cache[file] = len(source), None, source.splitlines(True), file
    namespace = {"__name__": "__main__", "np": np}
    exec(compile(source, file, "exec"), namespace)
    return namespace


def verdict(namespace, question=LAYER, explain=True):
    def ask(*request):
        return Probe(question.instructions, namespace["f"]).ask(*request)

    return judge(question, None, 0, ask, explain)


def marked(found):
    lines = found.evidence.splitlines()
    return [
        above[line.index("^") : len(line)]
        for above, line in pairwise(lines)
        if set(line) == {" ", "^"}
    ]


@pytest.mark.parametrize(
    ("line", "mark", "summary"),
    [
        (
            "import math; é = math.tanh(W @ a) + b",
            "math.tanh(W @ a)",
            "Calls math.tanh on an array",
        ),
        ("z = np.zeros(len(b), 1) + b", "np.zeros(len(b), 1)", "Gives a shape as separate numbers"),
        (
            "return np.sum(W + b[:, None, None], 5)",
            "np.sum(W + b[:, None, None], 5)",
            "Uses an axis that is not there",
        ),
        ("assert W.ndim == 3", "W.ndim == 3", "Refuses a legal input"),
    ],
)
def test_an_error_is_marked_and_explained(line, mark, summary):
    found = verdict(notebook(line))
    assert (found.kind, found.summary, marked(found)[0]) == ("error", summary, mark)
    assert "is an array of shape" in found.evidence or "len(b) is" in found.evidence


def test_a_library_s_own_error_is_not_taken_for_a_stub():
    nn = pytest.importorskip("torch").nn
    namespace = notebook("return nn.ModuleList()(a)")
    namespace["nn"] = nn
    found = verdict(namespace)
    assert (found.mistake, found.summary) == (None, "Calls a container of layers")


@pytest.mark.parametrize(
    ("result", "summary"),
    [
        ("np.tanh(W @ a + b).round(2)", "The result is rounded"),
        ("np.tanh(W @ a + b) * 100", "The result is a percentage"),
        ("np.tanh(W @ a + b) * 7", "The result is off by a constant factor"),
        ("np.tanh(W @ a + b) / len(a)", "The result is off by one of the input's sizes"),
        ("(np.tanh(W @ a + b),)", "The result is wrapped in a tuple"),
        ("str(np.tanh(W @ a + b))", "The result is text"),
        ("np.tanh(W @ a + b).cumsum()", "The result is a running total"),
        ("np.cos(W @ a + b).sum()", "The result is one number"),
        ("np.cos(W @ a)", "Ignores an argument"),
    ],
)
def test_a_difference_is_described(result, summary):
    found = verdict(notebook(f"return {result}"))
    assert (found.kind, found.summary, found.mistake) == ("mistake", summary, None)


def test_another_order_of_arguments_and_leftover_state_are_named():
    swapped = notebook("return np.tanh(W @ a + b)", parameters="a, W, b")
    assert verdict(swapped).summary == "Takes its arguments in another order"
    keeping = notebook("out.extend(np.tanh(W @ a + b))", "return out", parameters="W, a, b, out=[]")
    assert "`out` still holds" in verdict(keeping).explanation


def test_a_place_in_a_helper_is_marked_without_its_fix():
    helper = "def affine(W, a, b):\n    return W @ a - b\n"
    found = verdict(notebook("return np.tanh(affine(W, a, b))", above=helper))
    assert (found.kind, marked(found)) == ("place", ["W @ a - b"])
    assert "different operator" in found.explanation and "+" not in found.text()


def test_two_places_are_found_unless_the_search_is_too_short():
    answer = notebook("z = W @ a - b", "return np.tanh(z[:, None])")
    assert sorted(marked(verdict(answer))) == ["W @ a - b", "z[:, None]"]
    assert verdict(answer, explain=3).kind is None


def test_the_search_leaves_variables_alone_and_survives_its_own_edits():
    body = "k = 0", "while k < 2:", "    k += 1", "    log.append(np.ones(k ** 3))"
    answer = notebook(*body, "return np.tanh(W @ a - b)", above="log = []\n")
    original = answer["f"]
    found = verdict(answer)
    assert marked(found) == ["W @ a - b"] and answer["f"] is original
    assert [len(entry) for entry in answer["log"]] == [1, 8] * (len(answer["log"]) // 2)


def test_the_search_leaves_the_libraries_alone(monkeypatch):
    monkeypatch.setattr(np, "shape", original := np.shape)
    verdict(notebook("c = np.array(b)", "c.shape = (len(b),)", "return np.cos(W @ a + c)"))
    program = Program(notebook("c = np", "c.shape = 1")["f"])
    with pytest.raises(TypeError):
        program.build(program.tree)(1, 2, 3)
    assert np.shape is original
    answer = notebook("np.set_printoptions(precision=8)", "return np.tanh(W @ a - b)")
    assert marked(verdict(answer)) == [] and np.get_printoptions()["precision"] == 8


def test_an_edit_that_only_makes_a_try_fail_is_not_blamed():
    body = "try:", "    return np.tanh(W @ a + 2 * b ** 3)", "except (TypeError, ValueError):"
    assert marked(verdict(notebook(*body, "    return np.tanh(W @ a + b)"))) == ["try:"]


def test_code_that_writes_files_is_not_edited(tmp_path):
    answer = notebook(f"open({str(tmp_path / 'log')!r}, 'w').close()", "return np.tanh(W @ a - b)")
    assert marked(verdict(answer)) == []


@pytest.mark.parametrize("guess", ["41", "-42", "84"])
def test_a_constant_answer_is_not_given_away(guess):
    question = Question("f", "by hand", (), {"": Part(ONCE)}, lambda: 42)
    found = verdict(notebook(f"return {guess}", parameters=""), question)
    assert not found.passed and not found.explanation


def test_the_example_shown_is_one_that_the_named_mistake_causes():
    def model(n, second=False):
        return n + (n > 5) + 10 * (second and n < 3)

    mistake = Mistake("large", "Fails on large numbers", "Large numbers come out wrong.")
    kinds = [Kind(str(n), lambda draw, n=n: (n,), count=1) for n in (1, 7)]
    clues = [mistake.like(model), mistake.like(lambda n: model(n, True))]
    question = Question("f", "write", ("n",), {"": Part(kinds)}, lambda n: n, clues=clues)
    found = verdict({"f": lambda n: model(n, True)}, question)
    assert found.mistake is mistake and "n = 7" in found.evidence


def test_an_error_that_the_named_mistake_causes_is_shown_before_a_result_of_two():
    mistake = Mistake("transposed", "Transposes W", "W is transposed.")
    models = (lambda W, a, b: np.tanh(W.T @ a + b)), (lambda W, a, b: np.tanh(W.T @ a - b))
    square = Kind("square", lambda draw: (draw.array(2, 2), draw.array(2), np.ones(2)))
    parts = {"": Part([square, *PARTS[""].kinds])}
    question = replace(LAYER, parts=parts, clues=[mistake.like(model) for model in models])
    found = verdict(notebook("return np.tanh(np.dot(W.T, a) - b)"), question)
    assert found.mistake is mistake and "raised an error" in found.evidence


def of_numbers(reference, *numbers, **options):
    kinds = [Kind(str(n), lambda draw, n=n: (n,), count=1) for n in numbers]
    return Question("f", "write", ("n",), {"": Part(kinds)}, reference, **options)


def test_a_sign_that_the_passing_cases_belie_names_no_mistake():
    mistake = Mistake("zero", "Always gives 0", "You always return 0.")
    answer = {"f": lambda n: n * (n < 5)}
    for clue, named in (mistake.when, mistake), (mistake.always, None):
        question = of_numbers(lambda n: n, 1, 7, clues=[clue(lambda trial: trial.seen.value == 0)])
        assert verdict(answer, question).mistake is named


def test_a_known_mistake_is_placed_too():
    mistake = Mistake("sign", "Subtracts the bias", "You subtract the bias.")
    question = replace(LAYER, clues=[mistake.like(lambda W, a, b: np.tanh(W @ a - b))])
    found = verdict(notebook("return np.tanh(W @ a - b)"), question)
    assert found.explanation == "You subtract the bias. Look at the marked code on line 2."


def test_two_edits_of_one_expression_are_told_as_one_place():
    question = of_numbers(lambda n: np.log(np.cos(n) + 2), 3, 8, 13)
    found = verdict(notebook("return np.tan(np.cos(n) + 2)", parameters="n"), question)
    assert marked(found) == ["np.tan(np.cos(n) + 2)"] and "holds a mistake" in found.explanation


def test_a_changed_argument_is_told_even_if_the_value_is_wrong_too():
    found = verdict(notebook("b += 7", "return np.cos(W @ a + b)"))
    assert found.summary == "Changes an argument" and "changed b." in found.explanation


@pytest.mark.parametrize(
    ("line", "reference", "mark", "summary"),
    [
        ("return n // 4", lambda n: -(-n // 4), "n // 4", "Does not round as needed"),
        ("return n * 0.3145", lambda n: n * 0.31145, "0.3145", "Has a wrong number"),
        ("return 2.72**n", np.exp, "2.72", "Has a wrong number"),
        ("return n + 9", lambda n: max(n, 9), "n + 9", "Uses the wrong operator"),
        ("return n + 2 if n else 7", lambda n: n + 2, "n", "Tests the wrong condition"),
        ("return max(1, n // 4)", lambda n: n // 4, "max(1, n // 4)", "Clips values"),
        (
            "return min(n, 20) % 7",
            lambda n: n % 7 + 9 * (n > 20),
            "min(n, 20)",
            "Alters the values of the failing cases",
        ),
    ],
)
def test_kinds_of_place(line, reference, mark, summary):
    found = verdict(notebook(line, parameters="n"), of_numbers(reference, 0, 3, 8, 13, 30))
    assert marked(found) == [mark] and dict(EDITS.values())[summary] in found.explanation


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (["print(n)"], "has no `return`"),
        (["return [].append(n)"], "on line 2, which gives None. `append` does"),
        (["if n >= 0:", "    return", "return 'a'"], "ends at the `return` on line 3"),
        (["for k in 'ab':", "    if k == n:", "        return k"], "passes the marked test"),
        (["if n < 0:", "    return n"], "the one on line 3 have run"),
        (["if n >= 0: return None"], "where does it end?"),
        (["with np.errstate():", "    return print(n)"], "where does it end?"),
    ],
)
def test_none_is_traced_to_where_the_function_ended(body, words):
    found = verdict(notebook(*body, parameters="n"), of_numbers(np.cos, 3, 8, 13))
    assert found.mistake.key == "no-return" and words in found.explanation
    assert bool(found.section) == (words == "has no `return`")


def test_a_search_that_gives_up_early_is_placed():
    search = ["for k in range(99):", "    if k * k > n:", "        return k"]
    answer = notebook(*search, "    else:", "        return None", parameters="n")
    found = verdict(answer, of_numbers(lambda n: int(n**0.5) + 1, 3, 8, 13))
    assert marked(found) == ["return None"] and "wrong depth" in found.explanation


def test_a_wrong_limit_is_not_taken_for_a_wrong_comparison_or_shape():
    answer = notebook("return [k for k in range(5) if abs(k * (k - n)) < 7.5]", parameters="n")
    found = verdict(answer, of_numbers(lambda n: [0, n], 1, 2, 3, 4))
    assert "value that you compare with" in found.explanation and not found.section


def test_an_argument_that_a_rule_does_not_need_is_not_asked_for():
    def rule(value, W, a, b):
        if not is_close(value, due := np.tanh(W @ a)):
            raise Wrong(f"It should be {due}.")

    question = replace(LAYER, reference=None, rule=rule)
    assert verdict(notebook("return np.cos(W @ a)"), question).explanation == ""
    assert "argument `a`" in verdict(notebook("return np.cos(W[:, 0])"), question).explanation


def test_advice_comes_with_a_pass_and_only_where_it_applies():
    mistake = Mistake("list", "Returns a list", "An array is more useful than a list.")
    question = replace(LAYER, advice=[mistake.when(lambda trial: type(trial.seen.value) is list)])
    found = verdict(notebook("return list(np.tanh(W @ a + b))"), question)
    assert found.passed and found.mistake is mistake and "costs no points" in found.text()
    assert verdict(notebook("return np.tanh(W @ a + b)"), question).text() == "f: passed."


def test_the_failing_case_s_own_prints_are_shown():
    found = verdict(notebook("print('units', len(b))", "return np.zeros(len(b) + 1)"))
    units = len(eval(found.evidence.partition("b = ")[2].splitlines()[0]))
    assert found.evidence.count("units") == 1 and f"you printed  units {units}" in found.evidence


@pytest.mark.parametrize(
    ("loop", "error"),
    [
        (["while k < 3:", "    total += k"], "EndlessLoop"),
        (["while True:", "    try: total += 1", "    except: pass"], "EndlessLoop"),
        (["while k >= 0:", "    try: k += 1", "    except: continue"], "TooSlow"),
    ],
)
def test_an_endless_loop_is_stopped_and_named(loop, error, monkeypatch):
    monkeypatch.setattr(stopping, "SECONDS", 0.05 if error == "TooSlow" else 60)
    tracer = sys.gettrace()
    found = verdict(notebook("k = total = 0", *loop))
    assert found.errors[0].startswith(error) and f"line 3, in f:\n      {loop[0]}" in found.evidence
    assert sys.gettrace() is tracer


def test_a_looping_answer_gets_less_time_until_it_is_defined_again(monkeypatch):
    monkeypatch.setattr(stopping, "SECONDS", 0.05)
    body = "k = 0", "while k >= 0:", "    k += 1"
    answer = notebook(*body)
    said = [verdict(namespace).finding for namespace in (answer, answer, notebook(*body))]
    assert [text.split()[-2] for text in said] == ["0.05", "0.01", "0.05"]


def test_the_loop_of_an_answer_that_was_stopped_from_outside_is_found():
    def found(*body):
        return long_loop(LAYER, None, 0, Probe(LAYER.instructions, notebook(*body)["f"], True).ask)

    short = "for k in range(9):", "    pass"
    assert "line 4, in f:\n      while k:" in found(*short, "while k:", "    k += 1")
    assert found(*short) == ""


def test_a_long_loop_that_ends_passes():
    body = "k, done = 0, False", "while not done:", "    k += 1", "    done = k > 15_000"
    assert verdict(notebook(*body, "return np.tanh(W @ a + b)")).passed


def test_a_comprehension_may_reuse_the_name_of_a_variable_in_a_closure():
    body = "for k in [k for k in range(2)]:", "    z = sum(k * x for x in [W @ a - b])"
    assert marked(verdict(notebook(*body, "return np.tanh(z)"))) == ["W @ a - b"]


def test_a_list_that_holds_itself_is_only_a_wrong_result():
    assert not verdict(notebook("out = []", "out += [out] * 9", "return out")).passed


def test_an_edit_that_puts_a_list_in_itself_is_stopped():
    body = "out = []", "for z in W @ a - b:", "    out.append(z)", "return np.tanh(out)"
    assert marked(verdict(notebook(*body))) == ["W @ a - b"]


def test_lines_are_not_watched_for_long_where_another_process_keeps_the_time():
    answer = notebook("for _ in range(200_000):", "    pass", parameters="")["f"]
    [seen] = Probe(LAYER.instructions, answer, timed_outside=True).observe([()], False)
    assert not seen.error and seen.work < 3 * stopping.FIRST_LOOK


@pytest.mark.parametrize(
    "line",
    ["items * big", "big * items", "np.tri(n * 10**5)", "np.linalg.lstsq([[np.inf]], items)"],
)
def test_edited_code_is_stopped_before_a_call_that_nothing_could_stop(line):
    answer = notebook("items, big = [n], 10**11", f"return {line}", parameters="n")
    program = Program(answer["f"])
    with pytest.raises((MemoryError, ValueError)) as raised:
        program.build(program.tree)(3)
    assert any(str(entry.path).endswith("bounds.py") for entry in raised.traceback[-2:])


@pytest.mark.parametrize(
    ("body", "mark", "words"),
    [
        (
            ["last, total = 0, 0", "for k in range(n):", "    total += k * last", "return total"],
            "last",
            "same value on every turn",
        ),
        (["return sum(k * (k - 1) for k in range(5))"], "5", "is a fixed number"),
    ],
)
def test_something_missing_is_placed(body, mark, words):
    question = of_numbers(lambda n: sum(k * (k - 1) for k in range(n)), 3, 8, 13)
    found = verdict(notebook(*body, parameters="n"), question)
    assert marked(found) == [mark] and words in found.explanation


def test_a_slip_that_recurs_is_told_once():
    question = of_numbers(lambda n: n**3, 3, 8, 13)
    body = "a = round(n, -1)", "b = round(n, -1)", "c = round(n, -1)", "return a * b * c"
    found = verdict(notebook(*body, parameters="n"), question)
    assert marked(found) == ["round(n, -1)"] and "more than once" in found.explanation


def test_one_of_two_mistakes_is_placed_on_a_case_that_it_spoils():
    question = of_numbers(lambda n: n * 7 + (n > 40) * n**3, 3, 8, 13, 21, 34, 55, 89)
    found = verdict(notebook("return n * 6 + (n > 40) * np.cos(n)", parameters="n"), question)
    assert marked(found) == ["6"] and "may be more to change" in found.explanation
    assert "n = 3" in found.evidence


def test_an_edit_that_mends_some_cases_but_breaks_others_is_not_offered():
    question = of_numbers(lambda n: n if n < 9 else 2 * n + n**3 * (n > 50), 3, 8, 13, 21, 34, 55)
    assert marked(verdict(notebook("return 1 * n", parameters="n"), question)) == []


def test_a_mistake_is_placed_if_all_that_it_leaves_is_a_known_one():
    mistake = Mistake("sine", "Uses a sine", "That is a sine.")
    question = replace(LAYER, clues=[mistake.like(lambda W, a, b: np.sin(W @ a + b))])
    answer = notebook("return np.sin(W @ a + b) + 9")
    assert marked(verdict(answer, question)) == ["9"] and marked(verdict(answer)) == []


@pytest.mark.parametrize(
    ("body", "mark"),
    [
        (["for z in W @ a:", "    return np.cos(z + b)"], "return np.cos(z + b)"),
        (
            ["for z in a:", "    if z:", "        return b", "    else:", "        return a"],
            "if z:",
        ),
        (["for z in W @ a:", "    out = np.cos(z + b)", "return out"], "out = np.cos(z + b)"),
        (["return np.cos(W @ a + b) + (b == np.nan)"], "b == np.nan"),
        (["z = out = []", "z.extend(np.cos(W @ a + b))", "return out"], "z = out = []"),
    ],
)
def test_code_that_cannot_be_meant_is_marked_without_a_search(body, mark):
    assert marked(verdict(notebook(*body), explain=1)) == [mark]


def test_a_search_that_finds_nothing_shows_what_it_compared():
    body = "for k in range(5):", "    if str(k * k) == n:", "        return k"
    found = verdict(notebook(*body, parameters="n"), of_numbers(np.cos, 81, 100, 144))
    assert marked(found) == ["str(k * k) == n"]
    assert "k is 4" in found.evidence and "str(k * k) is text" in found.evidence


def test_swapped_items_are_named_only_if_every_part_would_accept_them():
    def item(place):
        def rule(value, n):
            if value[place] != n * (place + 1):
                raise Wrong("It is wrong.")

        return Part(of_numbers(None, 3, 8, 13).parts[""].kinds, rule=rule)

    question = Question("f", "write", ("n",), {"": item(0), "second": item(1)})
    assert "another order" in verdict({"f": lambda n: (2 * n, n)}, question).summary
    assert "another order" not in verdict({"f": lambda n: (n**3, n)}, question).summary


def test_swapped_lists_are_not_told_to_drop_an_item():
    question = of_numbers(lambda n: ([n], [n, n]), 3, 8, 13)
    assert "another order" in verdict({"f": lambda n: ([n, 0.5], [0.5])}, question).summary


def test_of_two_edits_one_that_another_line_could_stand_in_for_is_not_told():
    body = "p, q = n + 2, n", "return p / q + n + 5"
    question = of_numbers(lambda n: n / (n + 2) + n, 3, 8, 13)
    assert marked(verdict(notebook(*body, parameters="n"), question)) == ["5"]


def test_an_off_by_one_that_two_lines_share_is_not_blamed_on_the_first():
    body = "last = n - 1", "count = len(range(1, last))", "return count * count + 5"
    question = of_numbers(lambda n: (n - 1) ** 2, 5, 8, 13)
    assert "n - 1" not in marked(verdict(notebook(*body, parameters="n"), question))


def test_pairing_neighbours_is_not_blamed_for_a_wrong_formula():
    body = "w = [n, n * n, 7]", "pairs = zip(w[:-1], w[1:])", "return sum(p * q for p, q in pairs)"
    question = of_numbers(lambda n: n**2 + n**4, 3, 8, 13)
    assert marked(verdict(notebook(*body, parameters="n"), question)) == ["q"]


def test_a_value_that_no_turn_reads_is_traced_to_the_line_that_should():
    body = "a = n", "for k in 2, 3:", "    z = k * n + 1", "    a = z * z", "return a"
    known = Mistake("stale", "Reads the input again", "Later turns read the input.")
    question = of_numbers(lambda n: (3 * (2 * n + 1) ** 2 + 1) ** 2, 3, 8, 13)
    question = replace(question, clues=[known.like(lambda n: (3 * n + 1) ** 2)])
    assert marked(verdict(notebook(*body, parameters="n"), question)) == ["z = k * n + 1"]


def test_an_elif_that_skips_a_second_test_is_placed():
    body = "s = 0", "if n > 2:", "    s += n", "elif n % 2:", "    s += n * n", "return s"
    question = of_numbers(lambda n: n * (n > 2) + n * n * (n % 2), 1, 2, 3, 4, 7)
    found = verdict(notebook(*body, parameters="n"), question)
    assert (marked(found), found.summary) == (["n % 2"], "Makes one test depend on another")


def test_a_loop_that_stops_short_is_not_blamed_on_its_count_alone():
    body = "last = n - 1", "return len(range(1, last)) ** 2"
    question = of_numbers(lambda n: (n - 1) ** 2, 5, 8, 13)
    found = verdict(notebook(*body, parameters="n"), question)
    assert marked(found) == ["n - 1", "range(1, last)"]
    assert found.explanation.startswith("Either `n - 1` on line 2 is off by one, or `range")


def test_an_edit_that_only_cancels_a_term_is_not_offered():
    found = verdict(
        notebook("return 5 * (2 * n - 1)", parameters="n"), of_numbers(lambda n: 5 * n, 5, 8, 13)
    )
    assert "2 * n" in marked(found)[0] and "moment" not in found.explanation


def test_a_label_that_comes_right_by_luck_places_nothing():
    question = of_numbers(lambda n: int(np.sin(n) > 0), *range(1, 13))
    assert not marked(verdict(notebook("return int(n > 3)", parameters="n"), question))


def test_a_line_that_only_returns_is_not_blamed_for_a_known_mistake():
    known = Mistake("swapped", "Swaps the two", "They are swapped.")
    question = of_numbers(lambda n: (n * n, 3 * n + 1), 5, 8, 13)
    question = replace(question, clues=[known.like(lambda n: (3 * n + 1, n * n))])
    body = "square = 3 * n + 1", "line = n * n", "return square, line"
    assert verdict(notebook(*body, parameters="n"), question).explanation == "They are swapped."


def test_an_index_made_from_an_empty_list_is_explained():
    found = verdict(notebook("b[np.array([])] = 0"))
    assert found.summary == "Indexes with an empty array of floats"


@pytest.mark.parametrize("name", ["count", "count as naturals"])
def test_an_edit_cannot_run_through_an_endless_iterator(name):
    above = f"from itertools import takewhile, {name}\n"
    line = f"return max(takewhile(lambda r: r < n, {name.split()[-1]}()))"
    found = verdict(notebook(line, above=above, parameters="n"), of_numbers(np.cos, 5, 8, 13))
    assert not found.passed


def test_a_wrong_method_that_is_used_twice_is_placed():
    body = "p, q = [], []", "p.extend([n, 1])", "q.extend([n, 2])", "return p, q"
    question = of_numbers(lambda n: ([[n, 1]], [[n, 2]]), 5, 8, 13)
    assert marked(verdict(notebook(*body, parameters="n"), question)) == ["p.extend([n, 1])"]


def test_a_missing_copy_is_placed_where_the_second_name_is_made():
    body = "a = a.astype(float)", "up = a", "down = a", "up += 1", "down -= 1"
    question = replace(LAYER, reference=lambda W, a, b: (a + 1) * (a - 1))
    found = verdict(notebook(*body, "return up * down"), question)
    assert "astype" not in found.evidence and marked(found)


def test_python_s_own_sum_of_a_matrix_is_placed():
    found = verdict(notebook("return np.tanh(sum(W * a) + b)"))
    assert "`sum(W * a)` does not work along the axis" in found.explanation


def test_a_ragged_operand_is_not_taken_for_a_store():
    found = verdict(notebook("return W @ (W, a)"))
    assert found.summary == "Makes an array of pieces with different shapes"
