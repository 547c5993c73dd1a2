"""Runs a Python library's twins for the benchmark, one for each line of JSON on standard input.

The first line of output lists the twins, or says why the library is absent. A request names a twin and its arguments,
where an array is a file and a type. The outputs are written back to their files. The reply has the milliseconds of each
sample, the number of runs, a reduction's result, and a note.
"""

import contextlib
import json
import os
import sys
import time

FEWEST_SAMPLES = 3
LARGEST_BATCH = 2000

# Replies get a descriptor of their own, since libraries and the compilers that they start may print.
replies = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)


def send(message):
    print(json.dumps(message), file=replies, flush=True)


def describe(error):
    return f"{type(error).__name__}: {error}".splitlines()[0]


@contextlib.contextmanager
def absent_on_error():
    """For the imports, and whatever else shows that the library can run here."""
    try:
        yield
    except Exception as error:
        send({"absent": describe(error)})
        sys.exit()


def measure(run, wait, effort):
    """The milliseconds of each sample, as src/measure.ts takes them, and the number of runs."""
    runs = 0

    def sample(batch):
        nonlocal runs
        runs += batch
        start = time.perf_counter()
        for _ in range(batch):
            run()
        wait()
        return 1000 * (time.perf_counter() - start) / batch

    sample(1)
    deadline = time.perf_counter() + effort["totalMilliseconds"] / 1000
    batch = 1
    while batch < LARGEST_BATCH:
        wanted = min(LARGEST_BATCH, int(effort["sampleMilliseconds"] / sample(batch)))
        if wanted <= 1.5 * batch:
            break
        batch = wanted

    times = []
    while len(times) < effort["samples"] and (len(times) < FEWEST_SAMPLES or time.perf_counter() < deadline):
        times.append(sample(batch))
    return times, runs


def serve(twins, upload, download, race):
    """`upload` and `download` convert NumPy's arrays to and from the library's.

    `race(twin, values, outputs, effort)` leaves the outputs in `values`, and returns the reply.
    """
    import numpy as np

    by_name = {twin.__name__: twin for twin in twins}

    def answer(name, args, outputs, effort):
        files = {key: np.memmap(arg["file"], arg["dtype"]) for key, arg in args.items() if isinstance(arg, dict)}
        values = args | {key: upload(np.asarray(array)) for key, array in files.items()}
        reply = race(by_name[name], values, outputs, effort)
        for key in outputs:
            files[key][:] = download(values[key])
        return reply

    send({"twins": list(by_name)})
    for line in sys.stdin:
        try:
            send(answer(**json.loads(line)))
        except Exception as error:
            send({"error": describe(error)})
