"""Says in plain words what an error means.

Each rule is a pattern, a title and an explanation. The pattern is sought in three lines: the
construct (as in `Review`), "Class: message", and the operands. The first rule that fits is used.
"""

import re

from fwdcourse.probing.records import Observation, Review

# The marked expression is itself the mistake.
_AT_THE_MARK = [
    (
        r"^(Raise|Assert)\n(?!NotImpl)",
        "Refuses a legal input",
        "Your own test refuses this input, but the task allows it. Read the task again for what "
        "the arguments may be. If the test looks at a value that you computed, check that value.",
    ),
    (
        r"^\nTypeError: .*(missing \d+ required|takes .* positional)",
        "Has other parameters than the task",
        "The check calls your code as the task describes, and the number of arguments does not "
        "fit. Compare your `def` line with the task's, default values included.",
    ),
    (
        r"^Call \S*?(?P<name>\w+Loss)\n.*(Boolean value|ambiguous|__init__)",
        "Gives data to a loss's constructor",
        "{name} is a class. Calling it builds a loss, and reads your tensors as its settings. "
        "The data go to the object that it builds, or to the function in torch.nn.functional.",
    ),
    (
        r'Module \[(?P<name>Module\w+|Parameter\w+)\] is missing the required "forward"',
        "Calls a container of layers",
        "A {name} only stores layers, and does not know how to run them. "
        "Something with a forward method has to pass the input through them.",
    ),
    (
        r'missing the required "forward"',
        "Has no forward method",
        "Calling a module runs its method `forward`, and yours has none. Check that method's "
        "spelling, and that it is indented as part of the class.",
    ),
    (
        r"before Module.__init__|no attribute '_(modules|parameters|backward_hooks)'",
        "Does not initialise nn.Module",
        "nn.Module has to set itself up before it can hold layers. "
        "Your __init__ must call its parent's __init__ first.",
    ),
    (
        r"list is not a Module subclass|generator is not a Module",
        "Gives Sequential a list",
        "Sequential takes each layer as an argument of its own, and here it gets one list of them.",
    ),
    (
        r"is not a Module subclass",
        "Uses a class or a function as a layer",
        "Every layer must be a module object. A class without its brackets is not one yet, "
        "and neither is a plain function.",
    ),
    (
        r"truth value of an array|Boolean value of Tensor",
        "Uses an array as a condition",
        "One decision is due here, but the value is an array with an answer for every entry. "
        "Does it have more axes than you expect, or do you need to work entry by entry?",
    ),
    (
        r"^Call math\.(?P<name>\w+)\n.*(scalars|0-dim|one element|real number, not list)",
        "Calls math.{name} on an array",
        "math.{name} takes one number, and here it gets a whole array. "
        "NumPy's and torch's functions work on every entry at once.",
    ),
    (
        r"^Call (?P<name>int|float|round|\S*item)\n.*(scalars|0-dim|one element|Scalar|size 1|"
        r"__round)",
        "Treats an array as one number",
        "This needs a single number, but it gets an array. Either an axis is still left over, "
        "or you need an operation that works on every entry.",
    ),
    (
        r"^Call (np|numpy|torch)\.(?P<name>a?max|a?min)\n(TypeError: .*(scalar index|integer|"
        r"combination)"
        r"|AxisError: .*dimension 0)",
        "Uses {name} to compare two values",
        "This {name} looks along one array, and reads its second argument as an axis. "
        "Comparing two values entry by entry is the job of another function.",
    ),
    (
        r"^Call \S*?(?P<name>zeros|ones|empty|full)\n.*as a data type",
        "Gives a shape as separate numbers",
        "{name} takes the whole shape as its first argument, "
        "and reads a second number as the dtype.",
    ),
    (
        r"^Call \S*?(?P<name>concatenate|[hv]?stack|column_stack|cat|array)\n"
        r"TypeError: .*(scalar index|positional|data type|tuple of Tensors|combination|Field el|"
        r"integer|"
        r"sequence|multiple values)",
        "Gives {name} its pieces separately",
        "{name} takes all its pieces together in one list or tuple, as its first argument. "
        "A second argument means something else to it.",
    ),
    (
        r"^AugAssign .*\n.*(Cannot cast ufunc|can't be cast to the desired)",
        "Updates an integer array in place",
        "An in-place operation such as += or /= keeps the array's dtype, and here the result needs "
        "another one. Use an operation that makes a new array.",
    ),
    (
        r"(AxisError|Dimension out of range).*\n.*\[.*[<>=].*\] is an? \w+ of shape \(\d+,\)",
        "Expects a mask to keep the shape",
        "Indexing with a mask collects the chosen entries in one flat vector, so the rows and "
        "columns are gone. You need a way to leave entries out that keeps the shape.",
    ),
    (
        r"^(BinOp|AugAssign) BitXor",
        "Uses ^ for a power",
        "In Python, ^ is not a power: it combines the bits of whole numbers.",
    ),
    (
        r"^(BinOp|UnaryOp) (BitAnd|BitOr|Invert)\n(Type|NotImpl|Runtime)",
        "Applies &, | or ~ to numbers",
        "&, | and ~ work on True and False, and they bind more tightly than a comparison does. "
        "Here they meet other numbers, so look at what needs brackets.",
    ),
    (
        r"unexpected keyword argument '(?P<name>\w+)'|'(?P<other>\w+)' is an invalid keyword",
        "Uses an unknown keyword",
        "This function has no option called `{name}{other}`. NumPy, torch and Python's own "
        "functions spell their options differently, so look up the one that you are calling.",
    ),
    (
        r"takes no keyword arg",
        "Uses an unknown keyword",
        "This function takes no named options. Check that it is the one you mean.",
    ),
    (
        r"(TypeError|AttributeError): .*'(builtin_function_or_method|method|function|ufunc)'|"
        r"not (builtin_function_or_method|method)|^BinOp .*\n.*\n(.*\n)*.* is a function",
        "Uses a function without calling it",
        "A function stands here where a value is due. Without brackets, "
        "a name such as `a.sum` is the function itself and not its result.",
    ),
    (
        r"'(?P<type>tuple|int)' object is not callable(.|\n)*\.(?P<name>shape|size|ndim) is",
        "Calls an attribute",
        "`{name}` is a value here and not a method, so it takes no round brackets.",
    ),
    (
        r"module '(?P<module>[\w.]+)' has no attribute '(?P<name>\w+)'",
        "Uses a function that the library lacks",
        "{module} has nothing called `{name}`. Check the spelling, and which library has it.",
    ),
    (
        r"'numpy.ndarray' object has no attribute '(?P<name>append|extend|insert|pop|remove|"
        r"index)'",
        "Uses a list's method on an array",
        "`{name}` is a method of lists, and this is an array, whose size cannot change. "
        "NumPy's functions build a new array instead, which you then have to keep.",
    ),
    (
        r"'(?P<type>list|tuple)' object has no attribute '(?P<name>T|shape|sum|reshape|dot|size|"
        r"ndim|"
        r"astype|mean|max|min|ravel|flatten|transpose|dtype|argmax|any|all|tolist)'",
        "Treats a list as an array",
        "This is a plain {type}, and only an array has `{name}`.",
    ),
    (
        r"(list|tuple) indices must be integers or slices, not (tuple|list)",
        "Indexes a list like an array",
        "A plain list takes one whole number as its index. Two indices in one pair of brackets, "
        "or a list of them, work only on an array.",
    ),
    (
        r"'tuple' object (does not support item|has no attribute '(append|insert|extend|pop))",
        "Changes a tuple",
        "This is a tuple, and a tuple cannot be changed once it is made. A list can.",
    ),
    (
        r"append\(\) takes exactly one",
        "Appends two things at once",
        "append adds one item. To add a pair, give it the pair as one tuple.",
    ),
    (
        r"(?P<name>mean)\(\): could not infer|not implemented for '(Bool|Long)'|Subtraction.*bool|"
        r"boolean (subtract|negative)|Negation.*bool|result type Float can't be cast|"
        r"floating point",
        "Computes with booleans or integers where floats are due",
        "This operation needs floating-point numbers, and one of its operands holds booleans or "
        "whole numbers. Look at the dtypes above.",
    ),
    (
        r"requires grad.*(in-place|numpy)|numpy.*requires grad",
        "Overlooks that a tensor tracks gradients",
        "This tensor is tracking gradients, and while it does, torch will neither overwrite it "
        "nor turn it into an array. Tracking has to be off for this step.",
    ),
    (
        r"as parameter '\w+' \(torch.nn.Parameter",
        "Assigns a plain tensor to a parameter",
        "A layer's weight and bias must stay Parameters, and this would replace one with something "
        "else. You can write numbers into the one that is there.",
    ),
    (
        r"(must be|expected|Expected) (a )?Tensor.*(not|but got) (?P<type>[\w.]+)|"
        r"cannot assign '(?P<other>"
        r"[\w.]+)' object to buffer|data has to be a tensor|can't assign a numpy|"
        r"expected np.ndarray",
        "Mixes tensors with other values",
        "This torch operation does not convert between tensors, arrays and plain numbers. "
        "Compare what it asks for with the values above.",
    ),
    (
        r"can't convert \S+ device type tensor to numpy",
        "Converts a tensor that is on the GPU",
        "NumPy can only read the CPU's memory, and this tensor is still on the GPU.",
    ),
    (
        r"(?P<name>No module named '[\w.]+'|cannot import name '\w+')",
        "Imports something that is not there",
        "The import fails here. The task needs only what the notebook's first cell imports.",
    ),
    (
        r"UnboundLocalError.*'(?P<name>\w+)'",
        "Reads a variable before it is set",
        "`{name}` has no value yet when this line runs. Either it is only set further down, or the "
        "loop or branch that sets it does not run on this input.",
    ),
    (
        r"FloatingPointError: overflow",
        "Overflows to infinity",
        "The marked step overflows: its result is too large for a float and becomes infinity, "
        "which spoils what follows. Rearrange the formula so that no step grows so large.",
    ),
    (
        r"FloatingPointError: .* in (?P<name>log|sqrt)|math domain error",
        "Takes a logarithm or root out of its range",
        "The marked function gets a number that is negative or exactly 0, where it has no finite "
        "value. Check the sign of what you give it, and whether that can round to 0.",
    ),
    (
        r"FloatingPointError: .* in \w* ?divide|ZeroDivisionError",
        "Divides by zero",
        "The marked division has a 0 underneath on this input. "
        "Is that the right divisor, and can it be 0 in a case that the task allows?",
    ),
]

# The marked expression may only be where an earlier mistake comes to light.
_MAYBE_EARLIER = [
    (
        r"matmul: .*\(size (?P<b>\d+) is different from (?P<a>\d+)\)|"
        r"not aligned: (?P<c>\d+) \(dim \d\) != (?P<d>\d+)|"
        r"cannot be multiplied \(\d+x(?P<e>\d+) and (?P<f>\d+)x",
        "Multiplies matrices whose shapes do not fit",
        "A matrix product pairs the last axis of its left side with the rows of its right side, "
        "and here those have lengths {a}{c}{e} and {b}{d}{f}. Which side has a shape that you "
        "did not expect?",
    ),
    (
        r"matmul: .* not have enough dim|need to be at least 1D|operand type\(s\) for @",
        "Takes a matrix product without two arrays",
        "A matrix product needs an array on both sides, and not a single number or two plain "
        "lists.",
    ),
    (
        r"inhomogeneous",
        "Makes an array of pieces with different shapes",
        "NumPy needs an array here, but has a list or tuple whose items differ in shape. Either "
        "it is not the value that you meant to use, or one of its items has the wrong shape.",
    ),
    (
        r"could not broadcast input|shape mismatch: value|non-broadcastable output|expanded size|"
        r"setting an array element with|doesn't match the broadcast|size mismatch for",
        "Stores a value where it does not fit",
        "The value does not have the shape of the place where you store it.",
    ),
    (
        r"not be broadcast|must match the size of tensor",
        "Combines arrays whose shapes do not fit",
        "This works entry by entry. The shapes are lined up from their last axes, where each pair "
        "of lengths must be equal or include a 1, and these do not.",
    ),
    (
        r"[Tt]arget size|target tensor|batch_size|size mismatch",
        "Gives a loss shapes that do not fit",
        "The shapes of these two tensors do not fit each other in the way that the function needs.",
    ),
    (
        r"same dtype|[Ee]xpected (scalar type|dtype|target dtype)|Found dtype|Cannot cast",
        "Mixes dtypes",
        "The operands hold different kinds of number, and this operation will not convert one to "
        "the other. Work out which dtype each has, and which is needed.",
    ),
    (
        r"DeviceError|same device|CUDA",
        "Uses the wrong device",
        "The model and its input have to be on the same device, and that must be a device which "
        "this computer has. Do not assume which it is.",
    ),
    (
        r"all the input array|all input arrays|zero-dimensional (arrays|tensor)|"
        r"Sizes of tensors must|"
        r"stack expects|same number of dim",
        "Joins pieces whose shapes do not fit",
        "These pieces cannot be joined into one array. They need the same number of axes, "
        "and the same length along every axis but the one that you join.",
    ),
    (
        r"cannot reshape|is invalid for input of size|one unknown dim|"
        r"cannot select an axis to squeeze",
        "Reshapes to another size",
        "A new shape has to hold exactly as many entries as the old one, and this one does not.",
    ),
    (
        r"AxisError|Dimension out of range|too many indices|invalid index to scalar|0-dim tensor",
        "Uses an axis that is not there",
        "This value has fewer axes than your code assumes. Axes are numbered from 0, "
        "a flat vector has only one, and a single number has none.",
    ),
    (
        r"IndexError: tuple index(.|\n)*shape is",
        "Uses an axis that is not there",
        "This array has fewer axes than your code assumes, so its shape has no such entry.",
    ),
    (
        r"boolean index did not|shape of the mask",
        "Uses a mask of another shape",
        "A mask of True and False needs the same length as the axis that it selects from.",
    ),
    (
        r"IndexError: .*(out of (range|bounds))",
        "Uses an index that is out of range",
        "The index is out of range. With n items the indices run from 0 to n - 1, or back from -1 "
        "to -n. Is the index wrong, or the thing that you index too short?",
    ),
    (
        r"used as indices.*\n(.*\n)*.*array of shape \(0,\)",
        "Indexes with an empty array of floats",
        "An index must hold whole numbers. An array that is made from an empty list holds floats, "
        "unless you give it a dtype.",
    ),
    (
        r"float\w*'? (object )?cannot be interpreted as an int|indices must be .*(integers|float)|"
        r"are valid indices|used as indices|non-int of type '(numpy.)?float",
        "Uses a float as a size or an index",
        "A size, a count or an index must be a whole number of type int, and this one is not. "
        "A float often comes from /, even when it divides exactly, or from an array of floats.",
    ),
    (
        r"values to unpack|cannot unpack",
        "Unpacks into the wrong number of names",
        "The names that you unpack into do not match the item that arrives. "
        "Check in the task what each item consists of.",
    ),
    (
        r"NoneType",
        "Computes with None",
        "A value here is None. Either the task allows None in this place, or it came from a "
        "function without a return or from a method such as append, which returns nothing.",
    ),
    (
        r"'(?P<type>[\w.]+)' object is not callable",
        "Calls something that is not a function",
        "Round brackets call what stands before them, and this is a value of type {type}. Look for "
        "a missing operator, round brackets for square ones, or a name that holds something else.",
    ),
    (
        r"object is not (iterable|subscriptable)|has no len\(\)|unsized object|over a 0-d|"
        r"item assignment",
        "Treats one value as a sequence",
        "This needs something with items, such as a list or an array, but it gets a single value.",
    ),
    (
        r"cannot be interpreted as an integer|scalar index",
        "Gives a sequence where a whole number is due",
        "One whole number is due here, such as a length or an index, and this is something else.",
    ),
    (
        r"(operand type|can only concatenate|multiply sequence|not supported between).*(list|"
        r"tuple)",
        "Does arithmetic on a list",
        "One operand is a plain list or tuple, which does not do arithmetic entry by entry as an "
        "array does. Did you mean one of its items, or an array?",
    ),
    (
        r"'(?P<type>[\w.]+)' object has no attribute '(?P<name>\w+)'",
        "Uses an attribute that is not there",
        "This is a value of type {type}, which has no `{name}`. "
        "Is it the kind of value that you think, and is that how the name is spelt for it?",
    ),
    (
        r"empty (sequence|array)|is empty|zero-size array|at least one array|non-empty",
        "Overlooks an empty sequence",
        "This needs at least one item, and gets none. Should there be some on this input? "
        "If so, the mistake lies in the code that collects them.",
    ),
    (
        r"LinAlgError",
        "Solves or inverts a matrix that does not allow it",
        "This needs a square matrix that has an inverse, and the one that it gets is not one.",
    ),
    (
        r"missing \d+ required|takes .* argument|invalid combination of arg|multiple values for|"
        r"expected at (most|least)|argument .* must be",
        "Calls a function with the wrong arguments",
        "The function does not take these arguments. Check how many it needs, and in which order.",
    ),
    (
        r"RecursionError",
        "Calls itself without end",
        "The function keeps calling itself, and never reaches a case that returns without a call.",
    ),
    (
        r"(?P<name>\w+) takes (an array of )?shape",
        "Calls a given function with the wrong shape",
        "You hand {name} something of another shape than the task says that it takes.",
    ),
    (
        r"operand type|not supported|ufunc .* (loop|support)",
        "Combines values of the wrong types",
        "This operation is not defined for values of these types. Is each what you expected?",
    ),
    (
        r"OverflowError|MemoryError",
        "Makes something far too large",
        "The result of the marked step is too large to be stored on this input.",
    ),
]


def explain(seen: Observation, review: Review) -> tuple[str, str, bool]:
    """A title, an explanation if a rule fits, and whether the cause may lie elsewhere."""
    error = (review.error or f"{seen.error}: {seen.message}").replace("\n", " ")
    story = f"{review.construct}\n{error}\n{review.operands}"
    for rules in _AT_THE_MARK, _MAYBE_EARLIER:
        for pattern, title, text in rules:
            if match := re.search(pattern, story):
                names = match.groupdict("")
                return title.format(**names), text.format(**names), rules is _MAYBE_EARLIER
    return "", "", True
