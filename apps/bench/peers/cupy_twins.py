"""CuPy's twins. Each gives a function that runs it once."""

import driver

with driver.absent_on_error():
    import cupy as cp
    from cupy import cublas

NORMAL = """
__device__ float normal(float d) {
  float k = 1 / (1 + 0.2316419f * fabsf(d));
  float series = k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
  float tail = 0.39894228f * expf(-0.5f * d * d) * series;
  return d > 0 ? 1 - tail : tail;
}"""


def triad(a, b, c, s):
    kernel = cp.ElementwiseKernel("float32 b, float32 c, float32 s", "float32 a", "a = b + s * c")
    return lambda: kernel(b, c, s, a)


def dot(x, y):
    return lambda: cublas.dot(x, y)


def mandelbrot(steps, width, left, top, pitch, limit):
    kernel = cp.ElementwiseKernel(
        "int32 width, float32 left, float32 top, float32 pitch, int32 limit",
        "int32 steps",
        """float cx = left + (int)i % width * pitch, cy = top + (int)i / width * pitch, x = 0, y = 0;
        int step = 0;
        for (; step < limit && x * x + y * y <= 4; step++) {
          float next = x * x - y * y + cx;
          y = 2 * x * y + cy;
          x = next;
        }
        steps = step""",
    )
    return lambda: kernel(width, left, top, pitch, limit, steps)


def black_scholes(call, put, spot, strike, years, rate, volatility):
    kernel = cp.ElementwiseKernel(
        "float32 spot, float32 strike, float32 years, float32 rate, float32 volatility",
        "float32 call, float32 put",
        """float spread = volatility * sqrtf(years);
        float d = (logf(spot / strike) + (rate + 0.5f * volatility * volatility) * years) / spread;
        float discounted = strike * expf(-rate * years);
        float value = spot * normal(d) - discounted * normal(d - spread);
        call = value;
        put = value + (discounted - spot)""",
        preamble=NORMAL,
    )
    return lambda: kernel(spot, strike, years, rate, volatility, call, put)


def n_body(pull, x, y, z, mass, softening):
    kernel = cp.ElementwiseKernel(
        "raw float32 x, raw float32 y, raw float32 z, raw float32 mass, float32 softening, int32 count",
        "raw float32 pull",
        """float ax = 0, ay = 0, az = 0;
        for (int other = 0; other < count; other++) {
          float dx = x[other] - x[i], dy = y[other] - y[i], dz = z[other] - z[i];
          float squared = dx * dx + dy * dy + dz * dz + softening;
          float strength = mass[other] / (squared * sqrtf(squared));
          ax += dx * strength, ay += dy * strength, az += dz * strength;
        }
        pull[3 * i] = ax, pull[3 * i + 1] = ay, pull[3 * i + 2] = az""",
    )
    return lambda: kernel(x, y, z, mass, softening, x.size, pull, size=x.size)


def stencil(next, grid, n):
    kernel = cp.ElementwiseKernel(
        "raw float32 grid, int32 side",
        "raw float32 next",
        """int row = (int)i / side, col = (int)i % side;
        if (row > 0 && col > 0 && row < side - 1 && col < side - 1)
          next[i] = 0.2f * (grid[i] + grid[i - 1] + grid[i + 1] + grid[i - side] + grid[i + side])""",
    )
    return lambda: kernel(grid, n, next, size=n * n)


def naive_product(c, a, b, n):
    kernel = cp.ElementwiseKernel(
        "raw float32 a, raw float32 b, int32 side",
        "float32 c",
        """int row = (int)i / side, col = (int)i % side;
        float sum = 0;
        for (int k = 0; k < side; k++) sum += a[row * side + k] * b[k * side + col];
        c = sum""",
    )
    return lambda: kernel(a, b, n, c)


def histogram(bins, values):
    return lambda: cp.add(bins, cp.bincount(values, minlength=bins.size).astype(bins.dtype), out=bins)


def sparse(y, starts, columns, values, x):
    kernel = cp.ElementwiseKernel(
        "raw int32 starts, raw int32 columns, raw float32 values, raw float32 x",
        "float32 y",
        "float sum = 0; for (int k = starts[i]; k < starts[i + 1]; k++) sum += values[k] * x[columns[k]]; y = sum",
    )
    return lambda: kernel(starts, columns, values, x, y)


def blur(blurred, image, width, height):
    kernel = cp.ElementwiseKernel(
        "raw uint8 image, int32 width, int32 height",
        "uint8 blurred",
        """int row = (int)i / width, col = (int)i % width, sum = 0;
        for (int down = -1; down <= 1; down++)
          for (int across = -1; across <= 1; across++)
            sum += image[min(max(row + down, 0), height - 1) * width + min(max(col + across, 0), width - 1)];
        blurred = sum / 9""",
    )
    return lambda: kernel(image, width, height, blurred)


def race(twin, values, outputs, effort):
    run = twin(**values)
    times, runs = driver.measure(run, cp.cuda.runtime.deviceSynchronize, effort)
    result = run()
    return {"times": times, "runs": runs + 1, "result": None if outputs else float(result), "note": None}


driver.serve(
    [triad, dot, mandelbrot, black_scholes, n_body, stencil, naive_product, histogram, sparse, blur],
    upload=cp.asarray,
    download=cp.asnumpy,
    race=race,
)
