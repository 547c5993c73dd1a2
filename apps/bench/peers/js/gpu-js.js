// gpu.js has one f32 result for each thread, and no reductions, atomics or team memory.
import library from "gpu.js";

/** Inputs stay on the GPU where there is one, and so do the results until they are read. */
async function entry(mode, { inputs, outputs, shape, constants = {}, functions = [], loops = 1000, store }) {
  const gpu = new library.GPU({ mode });
  const create = (body, output) =>
    gpu.createKernel(body, { output, constants, functions, loopMaxIterations: loops, asyncMode: true, pipeline: true });
  const resident = (input) =>
    ArrayBuffer.isView(input)
      ? create("function (array) { return array[this.thread.x]; }", [input.length])(input)
      : create("function (array) { return array[this.thread.y][this.thread.x]; }", [...input.size].slice(0, 2))(input);
  const args = mode === "webgpu" ? await Promise.all(inputs.map(resident)) : inputs;
  const kernels = outputs.map(([, body]) => create(body, shape));
  let results;
  return {
    async repeat(times) {
      for (let time = 0; time < times; time++) results = await Promise.all(kernels.map((kernel) => kernel(...args)));
      if (kernels[0].kernel.constructor.mode !== mode) throw new Error(`gpu.js fell back from ${mode}`);
      if (mode === "webgpu") await kernels[0].kernel.context.device.queue.onSubmittedWorkDone();
    },
    async read() {
      for (const [at, [array]] of outputs.entries()) {
        const values = (await results[at].toArray?.()) ?? results[at];
        if (store) store(values);
        else if (shape.length === 1) array.set(values);
        else for (const [i, row] of values.entries()) array.set(row, i * shape[0]);
      }
    },
    close: () => gpu.destroy(),
  };
}

// The bodies are text, since gpu.js reads them as text, and takes neither arrow functions nor all that a formatter writes.
const NORMAL = `function normal(d) {
  const k = 1 / (1 + 0.2316419 * Math.abs(d));
  const series = k * (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))));
  const tail = 0.39894228 * Math.exp(-0.5 * d * d) * series;
  return d > 0 ? 1 - tail : tail;
}`;

const price = (result) => `function (spot, strike, years) {
  const i = this.thread.x, rate = this.constants.rate, volatility = this.constants.volatility;
  const spread = volatility * Math.sqrt(years[i]);
  const d = (Math.log(spot[i] / strike[i]) + (rate + 0.5 * volatility * volatility) * years[i]) / spread;
  const discounted = strike[i] * Math.exp(-rate * years[i]);
  const value = spot[i] * normal(d) - discounted * normal(d - spread);
  return ${result};
}`;

const TRIAD = "function (b, c) { return b[this.thread.x] + this.constants.s * c[this.thread.x]; }";

const MANDELBROT = `function () {
  const cx = this.constants.left + this.thread.x * this.constants.pitch;
  const cy = this.constants.top + this.thread.y * this.constants.pitch;
  let x = 0, y = 0, step = 0;
  while (step < this.constants.limit && x * x + y * y <= 4) {
    const next = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next;
    step++;
  }
  return step;
}`;

const N_BODY = `function (x, y, z, mass) {
  const i = this.thread.x;
  let ax = 0, ay = 0, az = 0;
  for (let other = 0; other < this.constants.n; other++) {
    const dx = x[other] - x[i], dy = y[other] - y[i], dz = z[other] - z[i];
    const squared = dx * dx + dy * dy + dz * dz + this.constants.softening;
    const strength = mass[other] / (squared * Math.sqrt(squared));
    ax += dx * strength;
    ay += dy * strength;
    az += dz * strength;
  }
  return [ax, ay, az];
}`;

// Large grids have two indices, since one past 2^24 would be rounded to an f32.
const cell = (down, across) => `grid[this.thread.y + ${down}][this.thread.x + ${across}]`;
const STENCIL = `function (grid) {
  return 0.2 * (${cell(1, 1)} + ${cell(1, 0)} + ${cell(1, 2)} + ${cell(0, 1)} + ${cell(2, 1)});
}`;

const PRODUCT = `function (a, b) {
  let sum = 0;
  for (let k = 0; k < this.constants.n; k++) {
    sum += a[this.thread.y * this.constants.n + k] * b[k * this.constants.n + this.thread.x];
  }
  return sum;
}`;

const SPARSE = `function (starts, columns, values, x) {
  let sum = 0;
  for (let k = starts[this.thread.x]; k < starts[this.thread.x + 1]; k++) sum += values[k] * x[columns[k]];
  return sum;
}`;

const BLUR = `function (image) {
  let sum = 0;
  for (let down = -1; down <= 1; down++) {
    const row = Math.min(Math.max(this.thread.y + down, 0), this.constants.height - 1);
    for (let across = -1; across <= 1; across++) {
      sum += image[row][Math.min(Math.max(this.thread.x + across, 0), this.constants.width - 1)];
    }
  }
  return Math.floor((sum + 0.5) / 9);
}`;

export function twins(mode) {
  const all = {
    triad: ({ a, b, c, s }) =>
      entry(mode, { inputs: [b, c], outputs: [[a, TRIAD]], shape: [a.length], constants: { s } }),
    mandelbrot: ({ steps, width, ...constants }) =>
      entry(mode, { inputs: [], outputs: [[steps, MANDELBROT]], shape: [width, width], constants }),
    black_scholes: ({ call, put, spot, strike, years, ...constants }) =>
      entry(mode, {
        inputs: [spot, strike, years],
        outputs: [
          [call, price("value")],
          [put, price("value + discounted - spot[i]")],
        ],
        shape: [call.length],
        constants,
        functions: [NORMAL],
      }),
    n_body: ({ pull, x, y, z, mass, softening }) =>
      entry(mode, {
        inputs: [x, y, z, mass],
        outputs: [[pull, N_BODY]],
        shape: [x.length],
        constants: { n: x.length, softening },
        loops: x.length,
        store: (bodies) => pull.set(bodies.flatMap((body) => [...body])),
      }),
    stencil: ({ next, grid, n }) =>
      entry(mode, {
        inputs: [library.input(grid, [n, n])],
        outputs: [[next, STENCIL]],
        shape: [n - 2, n - 2],
        store(rows) {
          for (const [i, row] of rows.entries()) next.set(row, (i + 1) * n + 1);
        },
      }),
    naive_product: ({ c, a, b, n }) =>
      entry(mode, { inputs: [a, b], outputs: [[c, PRODUCT]], shape: [n, n], constants: { n }, loops: n }),
    sparse: ({ y, starts, columns, values, x }) =>
      entry(mode, { inputs: [starts, columns, values, x], outputs: [[y, SPARSE]], shape: [y.length] }),
    blur: ({ blurred, image, ...constants }) =>
      entry(mode, {
        inputs: [library.input(image, [constants.width, constants.height])],
        outputs: [[blurred, BLUR]],
        shape: [constants.width, constants.height],
        constants,
      }),
  };
  // A GPU's sparse matrix has indices past 2^24, which gpu.js would keep in an f32.
  const { sparse: _sparse, ...exact } = all;
  return mode === "webgpu" ? exact : all;
}
