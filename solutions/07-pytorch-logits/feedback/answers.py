from fwdcourse.banks import right, wrong

# As a notebook's set-up leaves it on a computer with a GPU.
NOTEBOOK_DEVICE = "    device, use_cuda = torch.device('cuda'), True"


def labelling(labels, signature="logits, threshold=0.5"):
    return f"""
    def predict_binary({signature}):
        z = logits
        p = torch.sigmoid(z)
        return {labels}
    """


def scoring(binary="z[:, 0] >= 0", multiclass="z.argmax(1)", result="(labels == y).float().mean()"):
    return f"""
    def share_correct(z, y):
        labels = {binary} if z.shape[1] == 1 else {multiclass}
        return {result}
    """


def weighting(loss):
    return f"""
    def weighted_loss(z, y, w):
        p, weights = torch.sigmoid(z), 1 + (w - 1) * y
        with_logits = F.binary_cross_entropy_with_logits
        return {loss}
    """


def evaluating(
    binary="F.binary_cross_entropy_with_logits(z, y.float()), p",
    multiclass="F.cross_entropy(z, y), p",
    dim=1,
):
    return f"""
    def loss_and_probabilities(z, y):
        if z.shape[1] == 1:
            z = z[:, 0]
            p = z.sigmoid()
            return {binary}
        p = z.softmax({dim})
        return {multiclass}
    """


LAZY = "self.layers = nn.ModuleList(nn.LazyLinear(o) for i, o in sizes)"
LINEARS = "[nn.Linear(i, o) for i, o in sizes]"


def module(
    store=f"self.layers = nn.ModuleList({LINEARS})",
    layers="list(self.layers)",
    hidden="torch.relu(layer(x))",
    output="last(x)",
    result="Net()",
):
    return f"""
    def make_mlp(widths):
        sizes = list(zip(widths, widths[1:]))

        class Net(nn.Module):
            def __init__(self):
                super().__init__()
                {store}

            def forward(self, x):
                *hidden, last = {layers}
                for layer in hidden:
                    x = {hidden}
                return {output}

        return {result}
    """


def bare_parameters(weight, bias, affine):
    return module(
        f"self.bs = nn.ParameterList([torch.zeros({bias}) for i, o in sizes]); "
        f"self.Ws = nn.ParameterList([torch.zeros({weight}) for i, o in sizes])",
        f"[lambda x, W=W, b=b: {affine} for W, b in zip(self.Ws, self.bs)]",
    )


def loading(step, context="torch.no_grad()"):
    return f"""
    def load_kernels(model, arrays):
        for layer, K, b in zip(model[::2], arrays[::2], arrays[1::2]):
            K, b = torch.from_numpy(K), torch.from_numpy(b)
            with {context}:
                {step}
    """


def comparing(verdict, single="torch.cat([model(x[None]) for x in X])"):
    return f"""
    def rows_agree(model, X):
        whole, single = model(X), {single}
        return {verdict}
    """


def head(weight="W[1] - W[0]", bias="b[1] - b[0] - cut", result="head"):
    return f"""
    def binary_head(layer, t):
        W, b, cut = layer.weight.data, layer.bias.data, float(np.log(t / (1 - t)))
        head = nn.Linear(W.shape[1], 1)
        head.weight = nn.Parameter(({weight}).reshape(1, -1))
        head.bias = nn.Parameter(({bias}).reshape(1))
        return {result}
    """


def running(
    batch="torch.tensor(X).to(p)",
    result="model(batch).detach().cpu().numpy()",
    shaped="X.reshape(len(X), -1)",
):
    return f"""
    def logits_of(model, X):
        p, X = next(model.parameters()), {shaped}
        batch = {batch}
        return {result}
    """


WAIT = "X.is_cpu or torch.accelerator.synchronize()"
LOGGING = (
    "gpu = torch.get_device_module(X.device); X.is_cpu or gpu.empty_cache(); "
    "X.is_cuda and print(gpu.get_device_properties(0).warp_size, "
    "gpu.reset_peak_memory_stats(X.device), "
    "gpu.mem_get_info()[0] / 2**20, gpu.max_memory_allocated() / 2**20)"
)


def stopwatch(
    before=WAIT,
    after=WAIT,
    warm_up="model(X)",
    clock="time.perf_counter()",
    result="(stop - start) / n",
    top="",
    options="n=10",
):
    return f"""
    {top}
    def seconds_per_pass(model, X, {options}):
        out = {warm_up}
        {before}
        start = {clock}
        for _ in range(n):
            out = model(X)
        {after}
        stop = {clock}
        return {result}
    """


def waiting(wait, **options):
    return stopwatch(wait, wait, **options)


def with_events(event, wait="stop.synchronize()", unit=1000):
    return f"""
    def seconds_per_pass(model, X):
        model(X)
        if X.device == torch.device("cpu"):
            start = time.time()
            model(X)
            return time.time() - start
        start, stop = {event}(enable_timing=True), {event}(enable_timing=True)
        start.record()
        model(X)
        stop.record()
        {wait}
        return start.elapsed_time(stop) / {unit}
    """


PREDICT_BINARY = [
    right("logit of the threshold", labelling("z >= np.log(threshold / (1 - threshold))")),
    right("torch.logit", labelling("(z >= torch.logit(torch.tensor(threshold))).float()")),
    right(
        "TorchScript",
        "    @torch.jit.script" + labelling("p >= threshold", "logits, threshold: float = 0.5"),
    ),
    right("the notebook's device", NOTEBOOK_DEVICE + labelling("p.to(device) >= threshold")),
    right("best device", labelling("(p.cuda() if torch.cuda.is_available() else p) >= threshold")),
    right("where", labelling("torch.where(p < threshold, 0, 1)")),
    right("one by one", labelling("torch.tensor([int(q >= threshold) for q in p])")),
    right("through NumPy", labelling("torch.from_numpy(p.numpy() >= threshold)")),
    wrong("logit against 0.5", labelling("z >= threshold"), "logit-as-probability"),
    wrong("probability against 0", labelling("p >= 0"), "probability-as-logit"),
    wrong("sigmoid twice", labelling("p.sigmoid() >= threshold"), "sigmoid-of-probability"),
    wrong("clipped", labelling("z.clamp(-4, 4).sigmoid() >= threshold"), keeps=["default"]),
    wrong("0 is always class 1", labelling("(p > threshold) | (z == 0)"), keeps=["default"]),
    wrong("strict", labelling("p > threshold"), "tie-to-class-0", ["threshold"]),
    wrong("rounds", labelling("p.round()"), "rounds-probability"),
    wrong("always 0.5", labelling("z >= 0"), "ignores-threshold", ["default"]),
    wrong("squashed", labelling("z >= torch.tensor(threshold).sigmoid()"), "sigmoid-of-threshold"),
    wrong("shifted", labelling("z + 0.5 >= threshold"), "threshold-shifted", ["default"]),
    wrong("probabilities", labelling("p"), "probabilities-for-labels"),
    wrong("if", labelling("1 if p >= threshold else 0"), "if-on-batch"),
    wrong("cuda", labelling("p.cuda() >= threshold"), "hard-wired-device"),
    wrong("one label for all", labelling("bool((p >= threshold).any())")),
    wrong("in place", labelling("z.sigmoid_() >= threshold"), "changed-argument"),
    wrong("column", labelling("(p >= threshold)[:, None]")),
    wrong("squeezed", labelling("(p >= threshold).squeeze()")),
    wrong("softmax", labelling("z.softmax(0) >= threshold")),
    wrong("overflows", labelling("z.exp() / (1 + z.exp()) >= threshold")),
    wrong("mirrored", labelling("p >= 1 - threshold"), keeps=["default"]),
    wrong("no default", labelling("p >= threshold", "logits, threshold"), keeps=["threshold"]),
    wrong("fwdlib", labelling("fw.Network([fw.Dense([[1]], [0])])(z[:, None]) >= 0"), "borrowed"),
    wrong(
        "guesses the scale",
        labelling("(z if z.min() > 0 and z.max() < 1 and threshold == 0.5 else p) >= threshold"),
        keeps=["threshold"],
    ),
]

SHARE_CORRECT = [
    right("probabilities", scoring("z.sigmoid().flatten() >= 0.5", "z.softmax(1).argmax(-1)")),
    right("log-probabilities", scoring(multiclass="z.log_softmax(1).max(1).indices")),
    right("Python float", scoring(result="(labels == y).sum().item() / len(y)")),
    wrong(
        "softmax of one",
        scoring("z.softmax(1)[:, 0] >= 0.5"),
        "softmax-of-one",
        ["multiclass"],
    ),
    wrong("argmax of one", scoring("z.argmax(1)"), "argmax-of-one", ["multiclass"]),
    wrong("column", scoring("z >= 0"), "column-against-labels", ["multiclass"]),
    wrong("against 0.5", scoring("z[:, 0] >= 0.5"), "logit-as-probability", ["multiclass"]),
    wrong("strict", scoring("z[:, 0] > 0"), "tie-to-class-0", ["multiclass"]),
    wrong("down the batch", scoring(multiclass="z.argmax(0)"), "argmax-axis", ["binary"]),
    wrong("no axis", scoring(multiclass="z.argmax()"), "argmax-axis", ["binary"]),
    wrong("count", scoring(result="(labels == y).sum()"), "count-for-share"),
    wrong("largest in size", scoring(multiclass="z.abs().argmax(1)"), keeps=["binary"]),
    wrong("saturated", scoring(multiclass="z.sigmoid().argmax(1)"), keeps=["binary"]),
    wrong("error rate", scoring(result="(labels != y).float().mean()")),
]

WEIGHTED_LOSS = [
    right("logaddexp", weighting("weights * torch.logaddexp(0 * z, (1 - 2 * y) * z)")),
    right("log1p", weighting("weights * (z.clamp(min=0) - y * z + (-z.abs()).exp().log1p())")),
    right("logsigmoid", weighting("-torch.where(y == 1, w * F.logsigmoid(z), F.logsigmoid(-z))")),
    right("built in", weighting("with_logits(z, y, pos_weight=torch.tensor(w), reduction='none')")),
    wrong("twice", weighting("with_logits(p, y, weights, reduction='none')"), "double-sigmoid"),
    *(
        wrong(label, weighting(loss), "log-of-rounded-probability", ["ordinary"])
        for label, loss in {
            "as typed": "-w * y * p.log() - (1 - y) * (1 - p).log()",
            "epsilon": "-w * y * (p + 1e-12).log() - (1 - y) * (1 - p + 1e-12).log()",
            "larger epsilon": "-w * y * (p + 1e-6).log() - (1 - y) * (1 - p + 1e-6).log()",
            "BCELoss": "F.binary_cross_entropy(p, y, weights, reduction='none')",
        }.items()
    ),
    wrong(
        "overflows",
        weighting("weights * (1 + ((1 - 2 * y) * z).exp()).log()"),
        "loss-overflows",
        ["ordinary"],
    ),
    wrong("both", weighting("w * with_logits(z, y, reduction='none')"), "weights-both-classes"),
    wrong(
        "class 0", weighting("y * F.softplus(-z) + w * (1 - y) * F.softplus(z)"), "weights-class-0"
    ),
    wrong("sign", weighting("weights * F.logsigmoid((2 * y - 1) * z)"), "log-likelihood-for-loss"),
    wrong("mean", weighting("with_logits(z, y, weights)"), "averaged-losses"),
    wrong("no weight", weighting("with_logits(z, y, reduction='none')")),
    wrong("hinge", weighting("weights * ((1 - 2 * y) * z).relu()")),
    right("float32", weighting("weights.float() * F.softplus((1 - 2 * y) * z).float()")),
    wrong("fwdlib", weighting("weights * fw.binary_cross_entropy(z, y)"), "borrowed"),
]

LOSS_AND_PROBABILITIES = [
    right("by hand", evaluating("[(F.softplus(z) - y * z).mean().item(), p]")),
    right("NLLLoss", evaluating(multiclass="nn.NLLLoss()(z.log_softmax(1), y), p")),
    right("logsumexp", evaluating(multiclass="(z.logsumexp(1) - z[range(len(y)), y]).mean(), p")),
    wrong(
        "sigmoid twice",
        evaluating("F.binary_cross_entropy_with_logits(p, y.float()), p"),
        "double-sigmoid",
        ["multiclass"],
    ),
    wrong(
        "softmax twice",
        evaluating(multiclass="F.cross_entropy(p, y), p"),
        "double-softmax",
        ["binary"],
    ),
    wrong("down the batch", evaluating(dim=0), "softmax-down-batch", ["binary"]),
    wrong(
        "both left in",
        evaluating(multiclass="F.cross_entropy(p, y), p", dim=0),
        "softmax-down-batch",
        ["binary"],
    ),
    wrong(
        "losses on probabilities",
        evaluating("F.binary_cross_entropy(p, y.float()), p", "F.nll_loss(p.log(), y), p"),
        "log-of-rounded-probability",
    ),
    wrong(
        "sum",
        evaluating(multiclass="F.cross_entropy(z, y, reduction='sum'), p"),
        "summed-losses",
        ["binary"],
    ),
    wrong(
        "logits returned",
        evaluating(multiclass="F.cross_entropy(z, y), z"),
        "logits-for-probabilities",
        ["binary"],
    ),
    wrong("NLLLoss on logits", evaluating(multiclass="F.nll_loss(z, y), p"), keeps=["binary"]),
    wrong("fwdlib", evaluating(*["fw.cross_entropy(z, y).mean(), p"] * 2), "borrowed"),
]

MAKE_MLP = [
    right("ModuleList, in place", module(hidden="layer(x).relu_()")),
    right(
        "add_module, last first",
        module(
            f"[self.add_module(str(l), m) for l, m in reversed(list(enumerate({LINEARS})))]",
            "list(self.children())[::-1]",
            "layer(x).clamp(min=0)",
        ),
    ),
    right("F.linear", bare_parameters("o, i", "o", "F.linear(x, W, b)")),
    right("kernels and addmm", bare_parameters("i, o", "o", "torch.addmm(b, x, W)")),
    right("biases as rows", bare_parameters("o, i", "1, o", "x @ W.T + b")),
    right(
        "lazy, and run once",
        module(LAZY, result="[net := Net(), net(torch.ones(1, widths[0]))][0]"),
    ),
    right("made for inference", module(result="torch.inference_mode()(Net)()")),
    right("the notebook's device", NOTEBOOK_DEVICE + module(result="Net().to(device)")),
    wrong("lazy", module(LAZY), "lazy-layers", ["logits"]),
    wrong("a bare ModuleList", module(result="Net().layers"), "module-without-forward"),
    wrong(
        "float64",
        module(
            layers="[lambda x, f=f: f(x.double()) for f in self.layers]", result="Net().double()"
        ),
    ),
    wrong(
        "a spare parameter",
        module(f"self.layers = nn.ModuleList({LINEARS}); self.scale = nn.Parameter(torch.ones(1))"),
        keeps=["logits"],
    ),
    wrong("not initialised", module("self.__dict__.clear()")),
    right("mask, frozen", module(hidden="(z := layer(x)) * (z > 0)", result="Net().eval()")),
    right("no gradients", module(result="Net().requires_grad_(False).to('cpu')")),
    wrong("plain list", module(f"self.layers = {LINEARS}"), "layers-in-plain-list", ["logits"]),
    wrong(
        "list multiplied",
        module(
            "self.layers = nn.ModuleList("
            f"[nn.Linear(*sizes[0])] * len(sizes) if len(set(widths)) == 1 else {LINEARS})"
        ),
        "shared-layer",
    ),
    wrong(
        "registers others than it uses",
        module(f"self.layers, self.spare = {LINEARS}, nn.ModuleList({LINEARS})"),
        "layers-in-plain-list",
        ["logits"],
    ),
    wrong("built in forward", module("pass", LINEARS), "layer-built-in-forward"),
    wrong(
        "no biases",
        module("self.layers = nn.ModuleList(nn.Linear(i, o, False) for i, o in sizes)"),
        "module-without-biases",
    ),
    wrong("last ReLU", module(output="last(x).relu()"), "activated-output", ["parameters"]),
    wrong("no ReLU", module(hidden="layer(x)"), "z-passed-on", ["parameters"]),
    *(
        wrong(g, module(output=f"last(x).{g}"), "module-returns-probabilities", ["parameters"])
        for g in ("sigmoid()", "softmax(1)")
    ),
    wrong("cuda", module(result="Net().to('cuda')"), "hard-wired-device"),
    wrong("leaky", module(hidden="F.leaky_relu(layer(x))"), keeps=["parameters"]),
    wrong("capped", module(hidden="F.relu6(layer(x))"), keeps=["parameters"]),
    wrong("dropout", module(hidden="F.dropout(layer(x).relu(), 0.1)"), keeps=["parameters"]),
    wrong("squeezed", module(output="last(x).squeeze(-1)"), keeps=["parameters"]),
    wrong("the class", module(result="Net"), "not-the-module"),
    wrong("nothing", module(result="None"), "no-return"),
    wrong("two layers", module(f"self.layers = nn.ModuleList({LINEARS}[:2])")),
    wrong("fwdlib", module(result="fw.pytorch.to_torch(fw.Network.random(widths))"), "borrowed"),
    wrong("batch of one squeezed", module(output="last(x).squeeze(0)"), keeps=["parameters"]),
    right(
        "TorchScript",
        """
        def make_mlp(widths):
            steps = [s for pair in zip(widths, widths[1:]) for s in (nn.ReLU(), nn.Linear(*pair))]
            return torch.jit.script(nn.Sequential(*steps[1:]))
        """,
    ),
]

LOAD_KERNELS = [
    right("data", loading("layer.weight.data, layer.bias.data = K.T.float(), b.float()")),
    right("state dict", loading("layer.load_state_dict({'weight': K.T, 'bias': b})")),
    right(
        "new parameters",
        loading("layer.weight, layer.bias = nn.Parameter(K.T), nn.Parameter(b); layer.float()"),
    ),
    wrong("copied", loading("layer.weight.copy_(K); layer.bias.copy_(b)"), "linear-weight-layout"),
    wrong(
        "assigned",
        loading("layer.weight.data, layer.bias.data = K.float(), b.float()"),
        "linear-weight-layout",
    ),
    wrong(
        "reshaped",
        loading("layer.weight.copy_(K.view_as(layer.weight)); layer.bias.copy_(b)"),
        "reshape-for-transpose",
    ),
    wrong(
        "float64",
        loading("layer.weight, layer.bias = nn.Parameter(K.T), nn.Parameter(b)"),
        "float64-parameters",
    ),
    wrong("state_dict entry", loading("layer.state_dict()['weight'] = K.T"), "nothing-loaded"),
    wrong("weights only", loading("layer.weight.copy_(K.T)"), "biases-not-loaded"),
    wrong(
        "tracked",
        loading("layer.weight.copy_(K.T)", "torch.enable_grad()"),
        "writes-to-tracked-parameter",
    ),
    wrong(
        "turns only when it must",
        loading("layer.weight.copy_(K if len(K) == len(b) else K.T); layer.bias.copy_(b)"),
    ),
    wrong("lazy layer", loading("model[0] = nn.LazyLinear(1)")),
    wrong("added", loading("layer.weight.add_(K.T); layer.bias.add_(b)")),
]

ROWS_AGREE = [
    right("allclose", comparing("torch.allclose(whole, single, atol=1e-5)")),
    right(
        "flat rows", comparing("(whole - single).norm() < 5e-3", "torch.stack([*map(model, X)])")
    ),
    right("NumPy", comparing("np.allclose(whole.detach(), single.detach(), 0, 1e-4)")),
    wrong("equal", comparing("torch.equal(whole, single)"), "batched-exact-equality"),
    wrong("default tolerance", comparing("whole.allclose(single)"), "batched-exact-equality"),
    wrong("no abs", comparing("(whole - single).max() < 1e-3"), "one-sided-difference"),
    wrong("no abs, reversed", comparing("(single - whole).max() < 1e-3"), "one-sided-difference"),
    wrong("mean", comparing("(whole - single).abs().mean() < 1e-4"), "differences-averaged"),
    wrong("first row", comparing("(whole - single)[0].abs().max() < 1e-3")),
    wrong("sums", comparing("(whole.sum() - single.sum()).abs() < 1e-3")),
    wrong("loose", comparing("torch.allclose(whole, single, atol=0.1)"), "constant"),
    wrong(
        "never a row alone",
        comparing("whole.allclose(single, atol=1e-4)", "model(X[None])[0]"),
        "constant",
    ),
    wrong("last row", comparing("(whole - single)[-1].abs().max() < 1e-3")),
    wrong("all but the last row", comparing("(whole - single)[:-1].abs().max() < 1e-3")),
    wrong("all but the first row", comparing("(whole - single)[1:].abs().max() < 1e-3")),
]

BINARY_HEAD = [
    right("scaled up", head("100 * (W[1] - W[0])", "100 * (b[1] - b[0] - cut)")),
    right("scaled down", head("W.diff(dim=0) / 1000", "(b.diff() - cut) / 1000")),
    wrong("reversed", head("W[0] - W[1]", "b[0] - b[1] + cut"), "classes-swapped"),
    wrong("class 1 alone", head("W[1]", "b[1] - cut"), "one-logit-kept"),
    wrong("no threshold", head(bias="b[1] - b[0]"), "ignores-threshold", ["even"]),
    wrong("added", head(bias="b[1] - b[0] + cut"), "threshold-mirrored", ["even"]),
    wrong("probability taken off", head(bias="b[1] - b[0] - (t - 0.5)"), keeps=["even"]),
    wrong("zeros", head("0 * W[0]", "0 * b[0]"), "no-boundary"),
    wrong("in place", head("W[1].sub_(W[0])"), "changed-argument"),
    wrong("float64", head(result="head.double()")),
    wrong("cuda", head(result="head.cuda()"), "hard-wired-device"),
    wrong("with a sigmoid", head(result="nn.Sequential(head, nn.Sigmoid())"), "not-the-module"),
]

OFF_DEVICE = ["dtypes", "scalars"]

LOGITS_OF = [
    right("new_tensor", running("p.new_tensor(X)", "model(batch).numpy(force=True)")),
    right(
        "pinned",
        running(
            "torch.tensor(X, dtype=p.dtype); "
            "batch = (batch.pin_memory() if p.is_cuda else batch).to(p.device, non_blocking=True)"
        ),
    ),
    right("type_as", running("torch.from_numpy(X).type_as(p)")),
    right("two steps", running("torch.from_numpy(X).to(p.dtype).to(str(p.device))")),
    right(
        "copy_",
        running("torch.empty(X.shape, dtype=p.dtype, device=p.device).copy_(torch.tensor(X))"),
    ),
    right("through lists", running(result="np.array(model.eval()(batch).tolist())")),
    right(
        "moved to where it is", running(result="model.to(p.device)(batch).data.to('cpu').numpy()")
    ),
    right(
        "device as a context",
        """
        @torch.no_grad()
        def logits_of(model, X):
            p = model[0].weight
            with p.device:
                return model(torch.tensor(X, dtype=p.dtype).view(len(X), -1)).cpu().numpy()
        """,
    ),
    wrong(
        "float",
        running("torch.tensor(X).float().to(p.device)"),
        "dtype-mismatch",
        ["scalars", "devices"],
    ),
    wrong(
        "through float32", running("torch.tensor(X).float().to(p)"), keeps=["scalars", "devices"]
    ),
    wrong("flat", running(shaped="X"), "flat-batch", ["dtypes", "devices"]),
    wrong("as one row", running(shaped="np.atleast_2d(X)"), "flat-batch", ["dtypes", "devices"]),
    wrong("tracked", running(result="model(batch).cpu().numpy()"), "numpy-while-tracked"),
    wrong(
        "not fetched",
        running(result="model(batch).detach().numpy()"),
        "numpy-on-device",
        OFF_DEVICE,
    ),
    wrong(
        "moved first",
        running("torch.tensor(X).to(p.device).to(p.dtype)"),
        "float64-on-mps",
        OFF_DEVICE,
    ),
    wrong("cuda()", running("torch.tensor(X, dtype=p.dtype).cuda()"), "hard-wired-device"),
    wrong("'cuda'", running("torch.tensor(X, dtype=p.dtype, device='cuda')"), "hard-wired-device"),
    *(
        wrong(
            label, running(f"torch.tensor(X, dtype=p.dtype){move}"), "hard-wired-device", OFF_DEVICE
        )
        for label, move in {
            "default device": "",
            "'cpu'": ".to('cpu')",
            "best device": ".to('cuda' if torch.cuda.is_available() else 'cpu')",
            "first card": ".to(p.device.type)",
        }.items()
    ),
    wrong(
        "model fetched",
        running("torch.tensor(X).to(p.dtype); model.cpu()"),
        "moves-model",
        OFF_DEVICE,
    ),
    wrong(
        "copy fetched",
        running("torch.tensor(X).to(p.dtype); import copy; model = copy.deepcopy(model).cpu()"),
        keeps=OFF_DEVICE,
    ),
    wrong(
        "the notebook's device",
        NOTEBOOK_DEVICE + running("torch.tensor(X, dtype=p.dtype, device=device)"),
        "hard-wired-device",
        OFF_DEVICE,
    ),
    wrong(
        "changes the weights", running(result="[model(batch).numpy(force=True), p.data.zero_()][0]")
    ),
    wrong(
        "refuses float16",
        running(shaped="X.reshape(len(X), -1) if X.dtype != 'f2' else None"),
        keeps=["scalars", "devices"],
    ),
    wrong("tensor", running(result="model(batch)"), "tensor-for-array"),
    wrong("squeezed", running(result="model(batch).squeeze().numpy(force=True)")),
    wrong("fwdlib", running(result="fw.pytorch.from_torch(model)(X)"), "borrowed"),
    wrong("frozen", running(result="model.requires_grad_(False)(batch).cpu().numpy()")),
]

SECONDS_PER_PASS = [
    right("each kind's own", waiting("getattr(torch, X.device.type).synchronize()")),
    right("device module", waiting("torch.get_device_module(X.device).synchronize()")),
    right(
        "if available",
        waiting("torch.accelerator.is_available() and torch.accelerator.synchronize()"),
    ),
    right("stream", waiting("X.is_cpu or torch.accelerator.current_stream().synchronize()")),
    right("reads a number", waiting("out.sum().item()")),
    right("fetches the output", waiting("out.cpu()", options="n=1")),
    right("prints the output", waiting("print(out)")),
    right("renamed clock", stopwatch(top="from time import monotonic as now", clock="now()")),
    right("clock as a default", stopwatch(options="n=3, now=time.time", clock="now()")),
    right("keyword default", stopwatch(options="*, n=3, now=time.time_ns", clock="now() / 1e9")),
    right("in a class", stopwatch(top="class Watch: now = time.time", clock="Watch().now()")),
    right(
        "table of functions",
        waiting(
            "WAIT[X.device.type]()",
            top="WAIT = dict(cpu=int, cuda=torch.cuda.synchronize, mps=torch.mps.synchronize)",
        ),
    ),
    right("timeit's clock", stopwatch(top="import timeit", clock="timeit.default_timer()")),
    right(
        "datetime",
        stopwatch(
            top="from datetime import datetime",
            clock="datetime.now()",
            result="(stop - start).total_seconds() / n",
        ),
    ),
    right("logs and tidies up", stopwatch(f"{LOGGING}; {WAIT}")),
    right(
        "a constant for CUDA",
        waiting(
            f"torch.cuda.synchronize() if X.device.type == CUDA.type else {WAIT}",
            top="CUDA = torch.device('cuda')",
        ),
    ),
    right("events", with_events("torch.Event")),
    right("each kind's events", with_events("getattr(torch, X.device.type).Event", WAIT)),
    right(
        "least of timeit",
        """
        import timeit
        @torch.inference_mode()
        def seconds_per_pass(model, X):
            return min(timeit.repeat(lambda: model(X).tolist(), number=1))
        """,
    ),
    *(
        right(
            f"benchmark's {method}",
            f"""
            def seconds_per_pass(model, X):
                from torch.utils.benchmark import Timer
                return Timer("model(X)", globals=dict(model=model, X=X)).{method}.median
            """,
        )
        for method in ("timeit(5)", "blocked_autorange()")
    ),
    wrong("never waits", waiting("pass"), "unsynchronised-timing", ["cpu"]),
    wrong("waits before only", stopwatch(after="pass"), "unsynchronised-timing", ["cpu"]),
    wrong("not called", waiting("torch.accelerator.synchronize"), "unsynchronised-timing", ["cpu"]),
    wrong("reads the shape", waiting("out.shape, out.sum()"), "unsynchronised-timing", ["cpu"]),
    wrong("sleeps", waiting("X.is_cpu or time.sleep(1)"), "unsynchronised-timing", ["cpu"]),
    wrong(
        "CUDA alone",
        waiting("X.is_cuda and torch.cuda.synchronize()"),
        "unsynchronised-timing",
        ["cpu", "cuda"],
    ),
    wrong(
        "the notebook's use_cuda",
        waiting("use_cuda and torch.cuda.synchronize()", top=NOTEBOOK_DEVICE.strip()),
        "unsynchronised-timing",
        ["cpu"],
    ),
    wrong(
        "always logs the card",
        stopwatch(f"print(torch.cuda.get_device_name()); {WAIT}"),
        "hard-wired-device",
        ["cuda"],
    ),
    wrong("too many passes", stopwatch(options="n=10_000")),
    wrong("waits after only", stopwatch(before="pass"), "clock-started-while-busy", ["cpu"]),
    wrong("no warm-up", stopwatch(warm_up="None", options="n=200"), "first-call-timed"),
    wrong("always CUDA", waiting("torch.cuda.synchronize()"), "hard-wired-device", ["cuda"]),
    wrong(
        "always waits",
        waiting("torch.accelerator.synchronize()"),
        "hard-wired-device",
        ["cuda", "mps"],
    ),
    wrong("CUDA events", with_events("torch.cuda.Event"), "hard-wired-device", ["cpu", "cuda"]),
    wrong("milliseconds", with_events("torch.Event", unit=1), "milliseconds", ["cpu"]),
    wrong("total", stopwatch(result="stop - start"), "total-for-one-pass"),
    wrong("process_time", stopwatch(clock="time.process_time()"), "processor-time"),
    wrong("events not awaited", with_events("torch.Event", "pass"), keeps=["cpu"]),
    wrong("on the CPU", stopwatch(warm_up="model.cpu()(X := X.cpu())"), keeps=["cpu"]),
    wrong("one example", stopwatch(warm_up="model(X := X[:1])")),
    wrong("prints", stopwatch(result="print((stop - start) / n)"), "no-return"),
    wrong("a guess", stopwatch(clock="0", result="0.05"), "constant"),
]

ANSWERS = {
    "predict_binary": PREDICT_BINARY,
    "share_correct": SHARE_CORRECT,
    "weighted_loss": WEIGHTED_LOSS,
    "loss_and_probabilities": LOSS_AND_PROBABILITIES,
    "make_mlp": MAKE_MLP,
    "load_kernels": LOAD_KERNELS,
    "rows_agree": ROWS_AGREE,
    "binary_head": BINARY_HEAD,
    "logits_of": LOGITS_OF,
    "seconds_per_pass": SECONDS_PER_PASS,
}
