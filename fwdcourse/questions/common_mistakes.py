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
