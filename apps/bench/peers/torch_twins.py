"""PyTorch's twins: python3 torch_twins.py DEVICE MODE..., where a mode is eager or compiled. The fastest mode counts.

A twin gives a function for each mode, which returns its result. The eager one writes into the output where its operator
has `out=`. The one to compile allocates from PyTorch's cache, since writing into an argument can cost it a copy.
"""

import os
import statistics
import sys

import driver

DEVICE, *MODES = sys.argv[1:]

# A pool of compilers would still be starting while contestants are timed.
os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")

with driver.absent_on_error():
    import torch
    import torch.nn.functional as F

    torch.zeros(1, device=DEVICE)

torch.set_grad_enabled(False)
torch.backends.cuda.matmul.allow_tf32 = False
torch.backends.cudnn.allow_tf32 = False
torch.backends.cudnn.benchmark = True


def with_out(operator, out, *operands):
    return lambda: operator(*operands, out=out), lambda: operator(*operands)


def without_out(function):
    return function, function


def naive_product(c, a, b, n):
    return with_out(torch.mm, c.view(n, n), a.view(n, n), b.view(n, n))


def transposed_product(c, a, b, rows, cols, depth):
    return with_out(torch.mm, c.view(rows, cols), a.view(rows, depth), b.view(cols, depth).T)


def matrix_vector(y, a, x, rows, cols):
    return with_out(torch.mv, y, a.view(rows, cols), x)


def transposed_matrix_vector(y, a, x, rows, cols):
    return with_out(torch.mv, y, a.view(rows, cols).T, x)


def softmax(y, x, cols):
    return with_out(torch.softmax, y.view(-1, cols), x.view(-1, cols), 1)


def layer_norm(y, x, gain, bias, cols):
    rows = x.view(-1, cols)
    return without_out(lambda: F.layer_norm(rows, (cols,), gain, bias, eps=1e-5))


def cosine_scores(scores, x, query, cols):
    rows = x.view(-1, cols)
    norm = torch.linalg.vector_norm
    # F.cosine_similarity makes temporaries as large as the matrix.
    return (
        lambda: torch.mv(rows, query / norm(query), out=scores).div_(norm(rows, dim=1)),
        lambda: (rows * query).sum(1) / ((rows * rows).sum(1) * (query * query).sum()).sqrt(),
    )


def transpose(t, a, rows, cols):
    out, transposed = t.view(cols, rows), a.view(rows, cols).T
    return lambda: out.copy_(transposed), lambda: transposed.contiguous()


def convolution(y, x, weights, channels, height, width):
    image, filters = x.view(1, channels, height, width), weights.view(-1, channels, 3, 3)
    return without_out(lambda: F.conv2d(image, filters, padding=1))


def random_fill(x):
    return lambda: torch.rand(x.shape, out=x), lambda: torch.rand_like(x)


def sort(out, x):
    return without_out(lambda: torch.sort(x, stable=True).values)


def scan(out, x):
    return with_out(torch.cumsum, out, x, 0)


def compact(out, x):
    return without_out(lambda: x[x > 0])


def top_k(out, x):
    return without_out(lambda: torch.topk(x, len(out)).values)


def half_product(c, a, b, n):
    return with_out(torch.mm, *(matrix.view(n, n).half() for matrix in (c, a, b)))


def fft(y, x, rows, n):
    points = torch.view_as_complex(x.view(rows, n, 2))
    return without_out(lambda: torch.view_as_real(torch.fft.fft(points)))


def race(twin, values, outputs, effort):
    eager, traced = twin(**values)
    wait = torch.get_device_module(DEVICE).synchronize
    runs, times, counts, notes = {"eager": eager}, {}, {}, []
    for mode in MODES:
        try:
            if mode == "compiled":
                # Twins share code objects, and Dynamo limits how often it compiles each.
                torch.compiler.reset()
                runs[mode] = torch.compile(traced, fullgraph=True, dynamic=False)
            times[mode], counts[mode] = driver.measure(runs[mode], wait, effort)
        except Exception as error:
            if not times:
                raise
            notes.append(f"{mode} failed: {driver.describe(error)}")

    medians = {mode: statistics.median(samples) for mode, samples in times.items()}
    best, *others = sorted(medians, key=medians.get)
    notes = [best, *(f"{mode} took {medians[mode] / medians[best]:.2f}× as long" for mode in others), *notes]
    (output,) = outputs
    # What is checked is the winner's own result, not what another mode left.
    values[output].fill_(torch.nan)
    values[output] = runs[best]().flatten()
    return {"times": times[best], "runs": counts[best] + 1, "result": None, "note": "; ".join(notes)}


driver.serve(
    [
        naive_product,
        transposed_product,
        matrix_vector,
        transposed_matrix_vector,
        softmax,
        layer_norm,
        cosine_scores,
        transpose,
        convolution,
        random_fill,
        sort,
        scan,
        compact,
        top_k,
        half_product,
        fft,
    ],
    upload=lambda array: torch.from_numpy(array).to(DEVICE, copy=True),
    download=lambda tensor: tensor.cpu().numpy(),
    race=race,
)
