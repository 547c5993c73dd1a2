/** Stopping a running kernel. The AMD plugin's tests run these too. */
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { kernel } from "@offload-ts/compiler";
import { createRuntime } from "@offload-ts/core";

const PARAMS = { x: "i32[]", n: "i32" };

/** None of these ends in under a minute where `x[0]` is 0 and `n` is large, and all end at once for 1 and 1. */
const ENDLESS = {
  "Collatz from 0": kernel(PARAMS, ({ x }, { i }) => {
    let steps = 0;
    for (let v = x[0]; v !== 1; steps = (steps + 1) | 0) v = v % 2 === 0 ? v >> 1 : (3 * v + 1) | 0;
    if (i === 0) x[1] = steps;
  }),
  "a counted loop": kernel(PARAMS, ({ x, n }, { i }) => {
    let hash = i;
    for (let k = 0; k < n; k++) hash = Math.imul(hash, hash + k) ^ x[k & 1];
    if (hash === 12345) x[1] = 1;
  }),
  "short searches inside a long loop": kernel(PARAMS, ({ x, n }, { i }) => {
    let hash = i;
    rounds: for (let round = 0; round < n; round++) {
      for (let k = 0; k < n; k++) {
        hash = (Math.imul(hash, 69069) + k + 1) | 0;
        if (k > 20 && hash >>> 26 === x[0]) continue rounds;
      }
    }
    if (hash === 12345) x[1] = 1;
  }),
  "a reduction": kernel(
    PARAMS,
    ({ x }, { i }) => {
      let v = x[0];
      while (i % 3 === 0 && v !== 1) v = Math.imul(v, v + 2);
      return v;
    },
    { reduce: "+" },
  ),
  "a loop with barriers": kernel(
    PARAMS,
    ({ x, n }, { thread, shared, barrier }) => {
      const ring = shared("i32", 64);
      let value = thread.x;
      for (let round = 0; round < n; round++) {
        ring[thread.x] = value;
        barrier();
        value = (ring[63 - thread.x] + round) | 0;
        barrier();
      }
      if (value === 123456789) x[1] = 1;
    },
    { threads: [64] },
  ),
  "one thread that keeps its team at a barrier": kernel(
    PARAMS,
    ({ x }, { thread, shared, barrier }) => {
      const word = shared("i32", 1);
      if (thread.x === 37) {
        let v = x[0];
        while (v !== 1) v = Math.imul(v, v + 2);
        word[0] = v;
      }
      barrier();
      if (word[0] !== 1) x[1] = -1;
    },
    { threads: [64] },
  ),
  "a wait for a word that nothing writes": kernel(PARAMS, ({ x }, { atomicOr }) => {
    while (atomicOr(x, 0, 0) === 0);
  }),
};

const mark = kernel({ y: "i32[]", at: "i32" }, ({ y, at }) => {
  y[at] = 1;
});

/** Starts a launch, and waits until the device has had it for a while. `stop` aborts it, and gives the time that took. */
export async function begin({ runtime, device }, made, range, args, queue = device) {
  const [controller, reason] = [new AbortController(), new Error("no longer needed")];
  let [launched, ended] = [false, false];
  const unsubscribe = runtime.subscribe(({ type }) => (launched ||= type === "launch"));
  const outcome = queue.run(made, range, args, { signal: controller.signal }).catch((error) => error);
  outcome.then(() => (ended = true));
  while (!launched && !ended) await sleep(1);
  unsubscribe();
  await sleep(30);
  assert.equal(ended && (await outcome), false);
  return async function stop() {
    const start = performance.now();
    controller.abort(reason);
    assert.equal(await outcome, reason);
    return `${(performance.now() - start).toFixed(1)} ms`;
  };
}

function rangeFor(name, device) {
  const teams = device.manifest.simulated ? 2 : 8192;
  return /barrier/.test(name) ? { teams: [teams] } : 64 * teams;
}

export const stopChecks = [
  ...Object.entries(ENDLESS).map(([name, made]) => ({
    name: `an abort stops ${name}, and the queue goes on`,
    async run(t) {
      const { device } = t;
      const [x, y, range] = [device.from(new Int32Array(2)), device.from(new Int32Array(2)), rangeFor(name, device)];
      await device.run(mark, 1, { y, at: 0 });
      const stop = await begin(t, made, range, { x, n: 2 ** 31 - 1 });
      const next = device.run(mark, 1, { y, at: 1 });
      const figure = await stop();
      await next;
      assert.deepEqual([...(await y.read())], [1, 1]);
      assert.notEqual((await x.read())[1], -1);
      await device.run(made, range, { x: Int32Array.of(1, 1), n: 1 }, { signal: new AbortController().signal });
      return figure;
    },
  })),
  {
    name: "an abort leaves the launch of another queue running",
    async run(t) {
      const start = (queue) => begin(t, ENDLESS["Collatz from 0"], 64, { x: new Int32Array(2), n: 0 }, queue);
      const [stopFirst, stopSecond] = [await start(t.device.queue()), await start(t.device)];
      await stopFirst();
      assert.equal(await Promise.race([t.device.finish(), sleep(50, "running")]), "running");
      return stopSecond();
    },
  },
  {
    name: "an abort stops a huge range of short items",
    async run(t) {
      const stir = kernel({ x: "f32[]", last: "i32" }, ({ x, last }, { i, j }) => {
        if (Math.exp(j * x[0]) === 77 || (i === last && j === 0)) x[1] = 1;
      });
      const rows = t.device.manifest.simulated ? 2 ** 9 : 2 ** 24;
      const x = t.device.from(new Float32Array(2));
      const figure = await (await begin(t, stir, [rows, 2 ** 12], { x, last: rows - 1 }))();
      assert.equal((await x.read())[1], 0);
      return figure;
    },
  },
  {
    name: "interrupt stops the launches of every queue, with or without a signal",
    async run({ plugin }) {
      let [started, launched] = [undefined, 0];
      const launch = (...args) => {
        [started, launched] = [args[0], launched + 1];
        return plugin.launch(...args);
      };
      const runtime = await createRuntime({ plugins: [{ ...plugin, launch }], memory: "copy" });
      const [device] = runtime.devices;
      const launches = [undefined, new AbortController().signal].map((signal) =>
        device.queue().run(ENDLESS["Collatz from 0"], 64, { x: new Int32Array(2), n: 0 }, { signal }),
      );
      while (launched < 2) await sleep(5);
      await sleep(20);
      plugin.interrupt(started);
      await Promise.all(launches);
      await runtime.close();
    },
  },
];
