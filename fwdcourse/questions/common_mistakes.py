"""Mistakes that can turn up in more than one assignment."""

from fwdcourse.checks import Mistake

STAR_FOR_PRODUCT = Mistake(
    "star-for-product",
    "Multiplies entry by entry for the matrix product",
    "Your result holds the separate products of the weights and the inputs, as * gives them. Each "
    "unit needs the sum over all of its inputs.",
    "neuron",
)
TRANSPOSED_WEIGHTS = Mistake(
    "transposed-weights",
    "Uses W's columns as the units",
    "Your result is what you get with each column of W as one unit's weights. W has shape (out, "
    "in), so each unit's weights are a row. When W is square, this mix-up raises no error.",
    "symbols",
)
NO_BIAS = Mistake(
    "no-bias",
    "Leaves out the bias",
    "Your result is what the weights alone would give, so the biases never reach it. If you do add "
    "them, check that you keep that sum.",
    "neuron",
)
BIAS_AFTER_ACTIVATION = Mistake(
    "bias-after-activation",
    "Adds the bias after the activation",
    "Your result is what you get with the bias added after the activation function. The bias is "
    "part of z, so check what g receives.",
    "neuron",
)
BIAS_BEFORE_PRODUCT = Mistake(
    "bias-before-product",
    "Adds the bias before the product",
    "Your result is what you get if the weights multiply the bias too. There is one bias for each "
    "unit, and it is added after the product.",
    "neuron",
)
INPUT_TO_EVERY_LAYER = Mistake(
    "input-to-every-layer",
    "Feeds x to every layer",
    "Your result is what you get if a later layer reads the network's input, which only layer 1 "
    "should do. Does each layer's output become what the next one reads?",
    "sweep",
)
Z_PASSED_ON = Mistake(
    "z-passed-on",
    "Passes z on without its activation",
    "Your result is what you get if the next layer receives z unchanged, with its negative "
    "entries. Either the activation function is not applied, or its result is not what you pass "
    "on.",
    "sweep",
)
ACTIVATED_OUTPUT = Mistake(
    "activated-output",
    "Applies the hidden activation to the output",
    "Your result is what you get if the last layer's z goes through ReLU too, so that its negative "
    "values are lost. If you meant to treat that layer differently, check how you pick it out and "
    "which value you return.",
    "activations",
)
INTEGER_RESULT = Mistake(
    "integer-result",
    "Stores fractions in an integer array",
    "Your result has lost its fractional part. The usual cause is an integer array, which cuts "
    "off whatever is stored in it; copy, zeros_like and empty_like all keep the original's dtype. "
    "int and // drop fractions too.",
    "wrong-numbers",
)
IN_PLACE_ON_INTEGERS = Mistake(
    "in-place-on-integers",
    "Adds floats to an integer array in place",
    "An in-place operation such as += or /= keeps the array's dtype. Here the array holds "
    "integers but the result needs floats, so use an operation that makes a new array.",
    "an-error",
)
EXTRA_AXIS = Mistake(
    "extra-axis",
    "Mixes flat vectors with columns",
    "Your result has two axes, but it should be a flat vector. A column of shape (d, 1) is not "
    "the same as a vector of shape (d,), and adding the two gives a (d, d) table without any "
    "error.",
    "shapes",
)
COUNTS_OUTPUT_LAYER = Mistake(
    "counts-output-layer",
    "Counts the output layer as hidden",
    "Your result includes the output layer, which is not a hidden layer.",
    "layers",
)
TUPLE_WITHOUT_COMMA = Mistake(
    "tuple-without-comma",
    "Writes a shape of one axis as a number",
    "You give a plain number as a shape. Brackets alone don't make a tuple: Python reads (7) as "
    "7, and a tuple with one item is written (7,).",
    "symbols",
)
LAST_LAYER_MISSED = Mistake(
    "last-layer-missed",
    "Stops one layer short",
    "Your result leaves out the output layer. A list of L + 1 widths describes L layers, so check "
    "where your loop or slice ends.",
    "counting",
)
BIASES_NOT_COUNTED = Mistake(
    "biases-not-counted",
    "Leaves the biases out of a count",
    "Your result is what you get if the biases are not counted, but a layer stores them as well as "
    "its weights.",
    "counting",
)
FIRST_LAYER_ONLY = Mistake(
    "first-layer-only",
    "Counts the first layer only",
    "Your count covers only the first layer. Does your code reach the others, or does it return "
    "too early?",
    "counting",
)
TOTAL_OVERWRITTEN = Mistake(
    "total-overwritten",
    "Counts the last layer only",
    "Your count covers only the last layer. If you use a loop, does each turn add to the total, "
    "or replace it?",
    "counting",
)
PARAMETERS_TIMES_M = Mistake(
    "parameters-times-m",
    "Multiplies parameters by the number of examples",
    "Your count grows with m. Does each example get its own parameters, or do they all go through "
    "the same network?",
    "counting",
)
ZERO_IS_ACTIVE = Mistake(
    "zero-is-active",
    "Counts a unit at exactly 0 as active",
    "You count a unit as active when its z is exactly 0. What is that unit's activation?",
    "activations",
)
OTHER_BUG_TOO = Mistake(
    "test-catches-two",
    "Writes a test that catches another bug too",
    "If this test failed, you would not know which bug was to blame. Change it so that this "
    "program's bug makes no difference.",
    "sweep",
)
UINT8_WRAPS = Mistake(
    "uint8-wraps",
    "Computes with raw uint8 pixels",
    "Your result has wrapped around to 0 after 255, as arithmetic on uint8 arrays does. The "
    "conversion has to come first, because afterwards the large values are already lost.",
    "shapes",
)
RESHAPE_FOR_TRANSPOSE = Mistake(
    "reshape-for-transpose",
    "Reshapes instead of transposing",
    "The shape is right, but the numbers are in the wrong places. They are where a plain reshape "
    "would put them: it keeps the entries in reading order, and does not turn rows into columns. "
    'If you do transpose, remember that order="F" can undo that.',
    "layouts",
)
FLAT_RESULT = Mistake(
    "flat-result",
    "Returns a flat array for a batch",
    "Your result has lost an axis. A batch keeps both axes, even with one example or one unit. "
    "Look for a squeeze, a flatten or a list that collects single numbers.",
    "shapes",
)
EXACT_COMPARISON = Mistake(
    "batched-exact-equality",
    "Expects batched and single results to be identical",
    "You report every example. A batch and a single example are rounded differently even by a "
    "correct network. Does your comparison allow for that, and does it compare the matching "
    "outputs?",
    "rounding",
)
ONE_SIDED = Mistake(
    "one-sided-difference",
    "Looks at differences of one sign only",
    "You notice a difference in one direction, but miss one in the other, as if an absolute value "
    "were missing or taken too late.",
    "rounding",
)
BATCH_AXIS = Mistake(
    "softmax-down-batch",
    "Normalises over the batch",
    "Your softmax compares each example with the other examples, where it should compare one "
    "example's classes with each other. Along which axis do the classes lie?",
    "softmax",
)
SINGLE_OUTPUT = Mistake(
    "softmax-of-one",
    "Applies softmax to a single logit",
    "Softmax shares a probability of 1 among an example's outputs, so a single output gets all of "
    "it, whatever its logit is. A single output needs a different function.",
    "softmax",
)
FLOPS_CONFUSED = Mistake(
    "flops-for-multiply-adds",
    "Confuses multiply-adds with FLOPs",
    "Your result is what you get if the count of operations is out by a factor of 2. A "
    "multiply-add is two FLOPs: one multiplication and one addition. Do you need multiply-adds or "
    "FLOPs here?",
    "operations",
)
BIASES_AS_WORK = Mistake(
    "biases-as-multiply-adds",
    "Counts a multiply-add for each parameter",
    "Your count of operations includes the biases, but only the matrix products count here. Which "
    "parameters take part in them?",
    "operations",
)
BATCH_IGNORED = Mistake(
    "batch-ignored",
    "Counts for one example only",
    "Your count is right for a single example, but it does not grow with the batch.",
    "operations",
)
ARGMAX_AXIS = Mistake(
    "argmax-axis",
    "Takes argmax over the wrong axis",
    "Your labels don't come from each example's own row. An argmax without an axis gives one "
    "index for the whole batch, and one down the batch gives an index for each class. You need "
    "one for each example.",
    "outputs",
)
COUNT_FOR_SHARE = Mistake(
    "count-for-share",
    "Returns a count for a share",
    "You return the number of right predictions, but the task asks for their share, which lies "
    "between 0 and 1.",
    "outputs",
)
COLUMN_AGAINST_LABELS = Mistake(
    "column-against-labels",
    "Compares (m, 1) predictions with (m,) labels",
    "Your result is what comparing every prediction with every label gives. A column (m, 1) and a "
    "vector (m,) broadcast to an (m, m) table, without any error. Print the shape of your "
    "comparison.",
    "outputs",
)
FORMAT_EXAMPLE = Mistake(
    "format-example",
    "Returns the task's example of the format",
    "That is the task's example, which only shows the form that an answer takes. Replace its "
    "numbers with ones that you have worked out.",
    "wrong-numbers",
)
WIDTHS_MULTIPLIED = Mistake(
    "widths-multiplied",
    "Multiplies all the widths together",
    "Your count is built on the product of all the widths. The layers run one after another, and "
    "each involves just two widths: how do their counts combine?",
    "counting",
)
PROBABILITIES_FOR_LOGITS = Mistake(
    "probabilities-for-logits",
    "Returns probabilities instead of logits",
    "Each of your rows adds up to 1, as it does after a softmax. The logits are the last layer's "
    "z, before any activation.",
    "logits",
)

CASTING_ERROR = IN_PLACE_ON_INTEGERS.when(lambda trial: trial.raised("Cannot cast ufunc"))
