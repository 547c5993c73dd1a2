import assert from "node:assert/strict";
import { mock } from "node:test";
import { kernel } from "@offload-ts/compiler";

/** The side of a square with so many items that each thread takes several. */
const sideFor = (device) => (device.manifest.simulated ? 259 : 1539);

const counting = (Type, length) => Type.from({ length }, (_, i) => (i * 7) % 23);

/** The body, run as plain JavaScript on copies of the arguments. */
async function agrees(device, params, body, range, args, options?) {
  const expected = structuredClone(args);
  for (let i = 0; i < range[0]; i++) for (let j = 0; j < (range[1] ?? 1); j++) body(expected, { i, j });
  await device.run(kernel(params, body, options), range, args);
  assert.deepEqual(args, expected);
}

export const kernelChecks = [
  {
    name: "wide accesses give JavaScript's answer for every width of element",
    async run({ device }) {
      const n = sideFor(device) ** 2;
      const types = { "f32[]": Float32Array, "f64[]": Float64Array, "i16[]": Int16Array, "i8[]": Int8Array };
      for (const [type, Type] of Object.entries(types)) {
        const body = ({ x, y }, { i }) => {
          y[i] -= 11 * x[i];
        };
        await agrees(device, { x: type, y: type }, body, [n], { x: counting(Type, n).reverse(), y: counting(Type, n) });
      }
    },
  },
  {
    name: "a stencil's items run side by side, and a narrow range is covered",
    async run({ device }) {
      const n = sideFor(device);
      const stencil = ({ u, v, rows, cols }, { i, j }) => {
        if (i === 0 || j === 0 || i === rows - 1 || j === cols - 1) return;
        const at = i * cols + j;
        v[at] += u[at - 1] + u[at + 1] + u[at - cols] + u[at + cols];
      };
      for (const [rows, cols] of [
        [n, n],
        [n * 50, 3],
      ]) {
        const args = { u: counting(Float32Array, rows * cols), v: new Float32Array(rows * cols), rows, cols };
        await agrees(device, { u: "f32[]", v: "f32[]", rows: "i32", cols: "i32" }, stencil, [rows, cols], args);
      }
    },
  },
  {
    name: "teams of any size reduce, beside team memory above 48 KiB",
    async run({ device }) {
      for (const threads of [[1], [33], [5, 7, 3], [1024]]) {
        const sums = kernel(
          {},
          (_, { team, thread, threads, shared, barrier }) => {
            const row = shared("i32", 14_000);
            const size = threads.x * threads.y * threads.z;
            const me = (thread.z * threads.y + thread.y) * threads.x + thread.x;
            row[13_999 - me] = me + team.x;
            barrier();
            return { sum: row[13_999 - ((me + 1) % size)], least: 0.5 - me };
          },
          { threads, reduce: { sum: "+", least: "min" } },
        );
        const size = threads.reduce((a, b) => a * b);
        const expected = { sum: 1.5 * size * (size - 1) + 3 * size, least: 1.5 - size };
        assert.deepEqual({ ...(await device.run(sums, { teams: [3] }, {})) }, expected);
      }
    },
  },
  {
    name: "a clamped integer compares rightly, however the clamp is spelt",
    async run({ device }) {
      const body = ({ x, y, n }, { i }) => {
        const at = x[i] - 5;
        const byCalls = Math.max(0, Math.min(at, n));
        let byTests = at;
        if (byTests > 3) byTests = 3;
        if (byTests < 0) byTests = 0;
        let most = 0;
        for (let k = 0; k < 2; k++) most = Math.max(most, Math.min(at + k, n));
        const distance = Math.max(Math.max(at, -at), n);
        y[i] = (byCalls === n ? 1 : 0) + (byTests === 3 ? 2 : 0) + (most === n ? 4 : 0) + 8 * (byCalls + 16 * distance);
      };
      const args = { x: counting(Int8Array, 23), y: new Int32Array(23), n: 4 };
      await agrees(device, { x: "i8[]", y: "i32[]", n: "i32" }, body, [23], args);
    },
  },
  {
    name: "division by a constant is exact for every type of integer",
    async run({ device }) {
      const edges = [0, 1, 2, 6, 7, 2 ** 16, 2 ** 31 - 1, 2 ** 31, 2 ** 32 - 2, 2 ** 32 - 1];
      const words = Uint32Array.from({ length: 500 }, (_, i) => edges[i] ?? Math.imul(i, 2654435761));
      for (const divisor of [2, 3, 7, -7, 64, -64, 641, 2 ** 31 - 1, -(2 ** 31), 2 ** 32 - 1, 10 ** 12]) {
        const body = ({ words, out }, { i }) => {
          const [unsigned, signed, wide] = [words[i], words[i] | 0, (words[i] | 0) * 1048573];
          out[6 * i] = Math.trunc(unsigned / divisor) + 0.5;
          out[6 * i + 1] = Math.trunc(signed / divisor) + 0.5;
          out[6 * i + 2] = Math.floor(wide / divisor) + 0.5;
          out[6 * i + 3] = (unsigned % divisor) + 0.5;
          out[6 * i + 4] = (signed % divisor) + 0.5;
          out[6 * i + 5] = (wide % divisor) + 0.5;
        };
        const args = { words, out: new Float64Array(3000) };
        await agrees(device, { words: "u32[]", out: "f64[]" }, body, [500], args, { uses: () => [divisor] });
      }
    },
  },
  {
    name: "f32 exp, which uses an approximate instruction, is within 4 ulp over its whole range",
    async run({ device }) {
      // Hardware tries every f32.
      const [length, step] = device.manifest.simulated ? [2 ** 14, 2 ** 17 - 1] : [2 ** 26, 1];
      const [bits, y] = [new Uint32Array(length), device.alloc("f32", length)];
      const x = new Float32Array(bits.buffer);
      const count = kernel({ bits: "u32[]", first: "u32", step: "u32" }, ({ bits, first, step }, { i }) => {
        bits[i] = first + i * step;
      });
      const exp = kernel({ x: "f32[]", y: "f32[]" }, ({ x, y }, { i }) => {
        y[i] = Math.exp(x[i]);
      });
      const worstUlps = kernel(
        { x: "f32[]", y: "f32[]" },
        ({ x, y }, { i }) => {
          const exact = Math.exp(x[i]);
          if (y[i] === Math.fround(exact) || (Number.isNaN(exact) && Number.isNaN(y[i]))) return 0;
          return Math.abs(y[i] - exact) / 2 ** (Math.max(Math.floor(Math.log2(exact)), -126) - 23);
        },
        { real: "f64", reduce: "max" },
      );
      let worst = 0;
      await device.data({ alloc: [bits] }, async () => {
        for (let first = 0; first < 2 ** 32; first += length * step) {
          device.run(count, length, { bits, first, step });
          device.run(exp, length, { x, y });
          worst = Math.max(worst, await device.run(worstUlps, length, { x, y }));
        }
      });
      assert.ok(worst <= 4, `${worst} ulp`);
      return `${worst.toFixed(2)} ulp`;
    },
  },
  {
    name: "an atomic f32 sum keeps subnormals",
    async run({ device }) {
      const add = kernel({ x: "f32[]", total: "f32[]" }, ({ x, total }, { i, atomicAdd }) => {
        atomicAdd(total, i & 1, x[i & 1]);
      });
      const total = Float32Array.of(0, 2 ** -140);
      await device.run(add, 200, { x: Float32Array.of(2 ** -145, 0), total });
      assert.deepEqual([...total], [100 * 2 ** -145, 2 ** -140]);
    },
  },
  {
    name: "a fault ends the threads that wait for it, at barriers or on an atomic",
    async run({ device }) {
      const atBarriers = kernel(
        { x: "i32[]" },
        ({ x }, { thread, shared, barrier }) => {
          const done = shared("i32", 1);
          if (thread.x === 0) done[0] = 0;
          barrier();
          while (done[0] === 0) {
            barrier();
            if (thread.x === 40) done[0] = x[x[0]];
            barrier();
          }
        },
        { threads: [96] },
      );
      await assert.rejects(device.run(atBarriers, { teams: [2] }, { x: Int32Array.of(9) }), { code: "BOUNDS" });

      const onAtomic = kernel({ x: "i32[]", flag: "i32[]" }, ({ x, flag }, { i, atomicOr }) => {
        if (i === 40) atomicOr(flag, 0, x[x[0]]);
        else while (atomicOr(flag, 0, 0) === 0);
      });
      await assert.rejects(device.run(onAtomic, 64, { x: Int32Array.of(9), flag: new Int32Array(1) }), {
        code: "BOUNDS",
      });
    },
  },
  {
    name: "console.log prints while the kernel runs, and timers fire meanwhile",
    async run({ device }) {
      const slow = kernel({ out: "i32[]", rounds: "i32" }, ({ out, rounds }) => {
        console.log("started");
        let state = 1;
        for (let round = 0; round < rounds; round++) state = (Math.imul(state ^ (state >>> 15), 1664525) + 1) | 0;
        out[0] = state;
      });
      const out = device.alloc("i32", 1);
      let ticksSinceLine: number | undefined;
      const log = mock.method(console, "log", () => {
        ticksSinceLine = 0;
      });
      const timer = setInterval(() => ticksSinceLine !== undefined && ticksSinceLine++, 1);
      try {
        await device.run(slow, 1, { out, rounds: 2e7 });
      } finally {
        clearInterval(timer);
        log.mock.restore();
      }
      assert.ok(ticksSinceLine > 0, `${ticksSinceLine} ticks between the line and the end`);
    },
  },
];
