// The bodies are WGSL, since TypeGPU's JavaScript bodies need its build plugin. WGSL has no array of bytes.
import tgpu from "typegpu";
import * as d from "typegpu/data";

const TYPES = { Float32Array: d.f32, Int32Array: d.i32, Uint32Array: d.u32 };
const THREADS = 256;
const MAX_TEAMS = 32768;
const RESIDENT_TEAMS = 1024;
const INPUTS = {
  id: d.builtin.globalInvocationId,
  thread: d.builtin.localInvocationId,
  team: d.builtin.workgroupId,
};

let opening;
async function openRoot() {
  const adapter = await navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
  const { maxBufferSize, maxStorageBufferBindingSize } = adapter.limits;
  const device = await adapter.requestDevice({ requiredLimits: { maxBufferSize, maxStorageBufferBindingSize } });
  return tgpu.initFromDevice({ device });
}

/** The body names the arrays of `reads` and `writes`, and whatever is in `uses`. */
async function entry({ reads = {}, writes, uses = {}, threads, teams, body, result }) {
  opening ??= openRoot();
  const root = await opening;
  const { queue } = root.device;
  const buffers = new Map();
  const bind = (arrays, access) =>
    Object.entries(arrays).map(([name, array]) => {
      const buffer = root.createBuffer(d.arrayOf(TYPES[array.constructor.name], array.length)).$usage("storage");
      queue.writeBuffer(root.unwrap(buffer), 0, array);
      buffers.set(array, buffer);
      return [name, buffer.as(access)];
    });
  const names = { ...Object.fromEntries([...bind(reads, "readonly"), ...bind(writes, "mutable")]), ...uses };
  const compute = tgpu.computeFn({ workgroupSize: threads, in: INPUTS })(`{ ${body} }`).$uses(names);
  const pipeline = root.createComputePipeline({ compute });
  return {
    // One pass for the batch, which is its fastest way.
    async repeat(times) {
      const encoder = root.device.createCommandEncoder();
      const pass = encoder.beginComputePass();
      const inPass = pipeline.with(pass);
      for (let time = 0; time < times; time++) inPass.dispatchWorkgroups(...teams);
      pass.end();
      queue.submit([encoder.finish()]);
      await queue.onSubmittedWorkDone();
    },
    async read() {
      for (const array of Object.values(writes)) await download(root.device, root.unwrap(buffers.get(array)), array);
      return result?.();
    },
    close() {
      for (const buffer of buffers.values()) buffer.destroy();
    },
  };
}

async function download(device, buffer, array) {
  const size = array.byteLength;
  const staging = device.createBuffer({ size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, staging, 0, size);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(GPUMapMode.READ);
  array.set(new array.constructor(staging.getMappedRange()));
  staging.destroy();
}

/** One thread for each `i` below `n`. */
function line(n, body) {
  const teams = Math.ceil(n / THREADS);
  return {
    threads: [THREADS],
    teams: [Math.min(teams, MAX_TEAMS), Math.ceil(teams / MAX_TEAMS)],
    body: `let i = in.id.y * ${MAX_TEAMS * THREADS} + in.id.x; if (i >= ${n}) { return; } ${body}`,
  };
}

/** One thread for each `i` and `j` below `n`. */
function square(n, body) {
  return {
    threads: [32, 8],
    teams: [Math.ceil(n / 32), Math.ceil(n / 8)],
    body: `const n = ${n}u; let i = in.id.y; let j = in.id.x; if (i >= n || j >= n) { return; } ${body}`,
  };
}

const teamArray = (length) => tgpu.workgroupVar(d.arrayOf(d.f32, length));

const normal = tgpu.fn(
  [d.f32],
  d.f32,
)(`(x: f32) -> f32 {
  let k = 1 / (1 + 0.2316419 * abs(x));
  let series = k * (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))));
  let tail = 0.39894228 * exp(-0.5 * x * x) * series;
  return select(tail, 1 - tail, x > 0);
}`);

const TWINS = {
  triad: ({ a, b, c, s }) => entry({ reads: { b, c }, writes: { a }, ...line(a.length, `a[i] = b[i] + ${s} * c[i];`) }),

  dot({ x, y }) {
    const sums = new Float32Array(RESIDENT_TEAMS);
    const body = `
      var sum = 0f;
      for (var i = in.id.x; i < ${x.length}; i += ${RESIDENT_TEAMS * THREADS}) { sum += left[i] * right[i]; }
      own[in.thread.x] = sum;
      for (var half = ${THREADS / 2}u; half > 0; half /= 2) {
        workgroupBarrier();
        if (in.thread.x < half) { own[in.thread.x] += own[in.thread.x + half]; }
      }
      if (in.thread.x == 0) { sums[in.team.x] = own[0]; }`;
    return entry({
      ...{ reads: { left: x, right: y }, writes: { sums }, uses: { own: teamArray(THREADS) } },
      ...{ threads: [THREADS], teams: [RESIDENT_TEAMS], body },
      result: () => sums.reduce((total, sum) => total + sum),
    });
  },

  mandelbrot({ steps, width, left, top, pitch, limit }) {
    const body = `
      let cx = ${left} + f32(j) * ${pitch}; let cy = ${top} + f32(i) * ${pitch};
      var x = 0f; var y = 0f; var count = 0;
      while (count < ${limit} && x * x + y * y <= 4) {
        let next = x * x - y * y + cx;
        y = 2 * x * y + cy; x = next; count++;
      }
      steps[i * n + j] = count;`;
    return entry({ writes: { steps }, ...square(width, body) });
  },

  black_scholes({ call, put, spot, strike, years, rate, volatility }) {
    const body = `
      let spread = ${volatility} * sqrt(years[i]);
      let x = (log(spot[i] / strike[i]) + ${rate + 0.5 * volatility * volatility} * years[i]) / spread;
      let discounted = strike[i] * exp(${-rate} * years[i]);
      let value = spot[i] * normal(x) - discounted * normal(x - spread);
      call[i] = value;
      put[i] = value + (discounted - spot[i]);`;
    return entry({
      reads: { spot, strike, years },
      writes: { call, put },
      uses: { normal },
      ...line(call.length, body),
    });
  },

  n_body({ pull, x, y, z, mass, softening }) {
    const body = `
      let own = vec3f(xs[i], ys[i], zs[i]);
      var total = vec3f();
      for (var other = 0u; other < ${x.length}; other++) {
        let apart = vec3f(xs[other], ys[other], zs[other]) - own;
        let squared = dot(apart, apart) + ${softening};
        total += apart * (mass[other] / (squared * sqrt(squared)));
      }
      pull[3 * i] = total.x; pull[3 * i + 1] = total.y; pull[3 * i + 2] = total.z;`;
    return entry({ reads: { xs: x, ys: y, zs: z, mass }, writes: { pull }, ...line(x.length, body) });
  },

  stencil({ next, grid, n }) {
    const body = `
      if (i == 0 || j == 0 || i == n - 1 || j == n - 1) { return; }
      let at = i * n + j;
      next[at] = 0.2 * (grid[at] + grid[at - 1] + grid[at + 1] + grid[at - n] + grid[at + n]);`;
    return entry({ reads: { grid }, writes: { next }, ...square(n, body) });
  },

  naive_product({ c, a, b, n }) {
    const body =
      "var sum = 0f; for (var k = 0u; k < n; k++) { sum += a[i * n + k] * b[k * n + j]; } c[i * n + j] = sum;";
    return entry({ reads: { a, b }, writes: { c }, ...square(n, body) });
  },

  tiled_product({ c, a, b, n }) {
    const body = `
      var sum = 0f;
      for (var start = 0u; start < ${n}; start += 16) {
        ofA[in.thread.y * 16 + in.thread.x] = a[in.id.y * ${n} + start + in.thread.x];
        ofB[in.thread.y * 16 + in.thread.x] = b[(start + in.thread.y) * ${n} + in.id.x];
        workgroupBarrier();
        for (var k = 0u; k < 16; k++) { sum += ofA[in.thread.y * 16 + k] * ofB[k * 16 + in.thread.x]; }
        workgroupBarrier();
      }
      c[in.id.y * ${n} + in.id.x] = sum;`;
    const uses = { ofA: teamArray(256), ofB: teamArray(256) };
    return entry({ reads: { a, b }, writes: { c }, uses, threads: [16, 16], teams: [n / 16, n / 16], body });
  },

  sparse({ y, starts, columns, values, x }) {
    const body = `
      var sum = 0f;
      for (var k = starts[i]; k < starts[i + 1]; k++) { sum += values[k] * vector[columns[k]]; }
      product[i] = sum;`;
    return entry({ reads: { starts, columns, values, vector: x }, writes: { product: y }, ...line(y.length, body) });
  },
};

export const twins = () => TWINS;
