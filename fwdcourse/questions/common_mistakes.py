"""Mistakes that can turn up in more than one assignment."""

from fwdcourse.checks import Mistake

STAR_FOR_PRODUCT = Mistake(
    "star-for-product",
    "Multiplies entry by entry for the matrix product",
    "You multiplied W and the input entry by entry, and nothing added the products up. "
    "Each unit needs one sum over all of its inputs.",
    "neuron",
)
TRANSPOSED_WEIGHTS = Mistake(
    "transposed-weights",
    "Uses W's columns as the units",
    "You used each column of W as a unit's weights. W is (out, in), so a unit owns a row; "
    "with a square W the mix-up raises no error.",
    "symbols",
)
NO_BIAS = Mistake(
    "no-bias",
    "Leaves out the bias",
    "Your result is what the weights alone would give. The biases never come into it.",
    "neuron",
)
BIAS_AFTER_ACTIVATION = Mistake(
    "bias-after-activation",
    "Adds the bias after the activation",
    "You added the bias after the activation. It is part of z, which is what g receives: "
    "look at where your brackets close.",
    "neuron",
)
BIAS_BEFORE_PRODUCT = Mistake(
    "bias-before-product",
    "Adds the bias before the product",
    "You added the bias to the layer's input, so the weights multiplied it too. "
    "There is one bias for each unit, and not one for each input.",
    "neuron",
)
INPUT_TO_EVERY_LAYER = Mistake(
    "input-to-every-layer",
    "Feeds x to every layer",
    "Every layer in your pass reads the network's input. Only layer 1 should: "
    "what does layer 2 read?",
    "sweep",
)
Z_PASSED_ON = Mistake(
    "z-passed-on",
    "Passes z on without its activation",
    "The next layer receives z as it is, negative entries and all. "
    "Something has to happen between one layer's z and the next layer's input.",
    "sweep",
)
ACTIVATED_OUTPUT = Mistake(
    "activated-output",
    "Applies the hidden activation to the output",
    "The hidden layers' activation also acts on your last layer, so the output can never be "
    "negative. The last layer is treated differently.",
    "activations",
)
INTEGER_RESULT = Mistake(
    "integer-result",
    "Stores fractions in an integer array",
    "Your result has lost its fractions. An array made by copy, zeros_like or empty_like takes "
    "its dtype from the original, and an integer array cuts off whatever is stored in it.",
    "wrong-numbers",
)
IN_PLACE_ON_INTEGERS = Mistake(
    "in-place-on-integers",
    "Adds floats to an integer array in place",
    "An in-place operation such as += keeps the array's dtype, and here that array holds "
    "integers while the result does not. Let the operation make a new array.",
    "an-error",
)
EXTRA_AXIS = Mistake(
    "extra-axis",
    "Mixes flat vectors with columns",
    "Your result has two axes where a flat vector is due. A column (d, 1) is not a vector (d,), "
    "and adding one to the other silently makes a (d, d) table.",
    "shapes",
)
COUNTS_OUTPUT_LAYER = Mistake(
    "counts-output-layer",
    "Counts the output layer as hidden",
    "Your count takes in every layer, but not every layer is hidden.",
    "layers",
)
TUPLE_WITHOUT_COMMA = Mistake(
    "tuple-without-comma",
    "Writes a shape of one axis as a number",
    "You give a plain number as a shape. Brackets alone make no tuple: "
    "Python reads (7) as 7, and a tuple of one item is written (7,).",
    "symbols",
)
LAST_LAYER_MISSED = Mistake(
    "last-layer-missed",
    "Stops one layer short",
    "You stop before the output layer. L + 1 widths describe L layers: "
    "check where your loop or slice ends.",
    "counting",
)
BIASES_NOT_COUNTED = Mistake(
    "biases-not-counted",
    "Leaves the biases out of a count",
    "You count the weights alone. They are not the only numbers that a layer keeps.",
    "counting",
)
FIRST_LAYER_ONLY = Mistake(
    "first-layer-only",
    "Counts the first layer only",
    "You count the first layer only. Is your return inside the loop?",
    "counting",
)
TOTAL_OVERWRITTEN = Mistake(
    "total-overwritten",
    "Counts the last layer only",
    "You count the last layer only. Does each turn of your loop add to the total, or replace it?",
    "counting",
)
PARAMETERS_TIMES_M = Mistake(
    "parameters-times-m",
    "Multiplies parameters by the number of examples",
    "Your count grows with m. Does each example get parameters of its own, "
    "or do all pass through the same network?",
    "counting",
)
ZERO_IS_ACTIVE = Mistake(
    "zero-is-active",
    "Counts a unit at exactly 0 as active",
    "You count a unit whose z is exactly 0. What is that unit's activation?",
    "activations",
)
OTHER_BUG_TOO = Mistake(
    "test-catches-two",
    "Writes a test that catches another bug too",
    "A failure of this test would not say which bug is to blame. "
    "Change it so that the other program's bug makes no difference.",
    "sweep",
)
UINT8_WRAPS = Mistake(
    "uint8-wraps",
    "Computes with raw uint8 pixels",
    "The product of two uint8 arrays is a uint8 array, which wraps round to 0 after 255. "
    "Converting the result afterwards cannot bring back what was lost.",
    "shapes",
)
RESHAPE_FOR_TRANSPOSE = Mistake(
    "reshape-for-transpose",
    "Reshapes where a transpose is due",
    "The shape is right, but numbers have landed in the wrong places. reshape keeps the entries in "
    "reading order and only cuts them into new rows; it never turns a row into a column.",
    "layouts",
)
FLAT_RESULT = Mistake(
    "flat-result",
    "Returns a flat array for a batch",
    "Your result has lost an axis. A batch keeps both, even with one example or one unit: "
    "look for a squeeze, a flatten, or a list that collects single numbers.",
    "shapes",
)
EXACT_COMPARISON = Mistake(
    "batched-exact-equality",
    "Expects batched and single results to be identical",
    "You report every example. A batch and a single example are rounded differently even by a "
    "correct network, so the comparison needs a tolerance.",
    "rounding",
)
ONE_SIDED = Mistake(
    "one-sided-difference",
    "Looks at differences of one sign only",
    "You notice a result that moves one way, but not one that moves the other way.",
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
    "Softmax shares 100% among an example's outputs, so a lone output gets all of it, whatever its "
    "logit. One output needs another function.",
    "softmax",
)
FLOPS_CONFUSED = Mistake(
    "flops-for-multiply-adds",
    "Confuses multiply-adds with FLOPs",
    "Your count of operations is out by a factor of 2. A multiply-add is one multiplication and "
    "one addition: which of the two units does this question count in?",
    "operations",
)
BATCH_IGNORED = Mistake(
    "batch-ignored",
    "Counts for one example only",
    "Your count is right for a single example, and does not grow with the batch.",
    "operations",
)
ARGMAX_AXIS = Mistake(
    "argmax-axis",
    "Takes argmax over the wrong axis",
    "Your argmax does not run along each example's row. Without `dim` it gives one index for the "
    "whole batch, and down the batch it gives one for each class. You need one for each example.",
    "outputs",
)
COUNT_FOR_SHARE = Mistake(
    "count-for-share",
    "Returns a count for a share",
    "You return how many predictions are right. A share lies between 0 and 1.",
    "outputs",
)
COLUMN_AGAINST_LABELS = Mistake(
    "column-against-labels",
    "Compares (m, 1) predictions with (m,) labels",
    "You compared every prediction with every label. A column (m, 1) and a vector (m,) "
    "broadcast to an (m, m) table, without any error. Print the shape of your comparison.",
    "outputs",
)

CASTING_ERROR = IN_PLACE_ON_INTEGERS.when(lambda trial: trial.raised("Cannot cast ufunc"))
