import { kernelFromImages, type Queue } from "@offload-ts/core";
import { test, testIf, topic } from "../../harness/case.ts";
import { everyElement, fail, ok, refuses, rejects, same } from "../../harness/check.ts";
import { f32s, f64s, i32s, u8s } from "../../harness/data.ts";
import { compiler, image } from "../../harness/needs.ts";
import { kernel } from "../../harness/trial.ts";
import { add, assign, churn, churned, total } from "./kernels.ts";
import { scalePtx } from "./ptx.ts";

/** Counts its turns, and fails once they have passed the end of `room`. */
const advance = kernel({ turns: "i32[]", room: "i32[]" }, ({ turns, room }) => {
  room[turns[0]] = 1;
  turns[0] += 1;
});

export const graphs = topic(
  "graphs",
  [compiler],
  [
    test("a graph runs nothing until it is replayed, and then keeps its place in the queue", async (t) => {
      const { device } = t;
      using x = device.from(i32s(40, () => 1));
      const args = { rounds: 1, key: 3, x };
      using step = device.graph((queue) => {
        queue.run(churn, 40, args);
        args.key = 5;
        queue.run(churn, 40, args);
        queue.run(churn, 0, args);
      });
      args.key = 7;
      await step.run({ times: 0 });
      everyElement(await x.read(), 1, "x before a replay");
      const [{ launches }, times] = [device.stats(), t.size(1001, 131)];
      step.run();
      device.run(add, 40, { amount: 1, x });
      step.run({ times });
      let expected = churned(churned(1, 1, 3), 1, 5) + 1;
      for (let time = 0; time < times; time++) expected = churned(churned(expected, 1, 3), 1, 5);
      everyElement(await x.read(), expected, "x");
      same(device.stats().launches - launches, 2 * times + 3, "the launches");
    }),

    test("copies, fills and reductions are replayed in order", async ({ device }) => {
      using x = device.from(i32s(300, () => 1));
      using sums = device.from(i32s([0, 0, 9]));
      using bytes = device.from(u8s(12, (i) => i));
      using doubles = device.alloc("f64", 4);
      using step = device.graph((queue) => {
        queue.copy(sums.subarray(1, 2), sums.subarray(0, 1));
        queue.run(add, 300, { amount: 1, x });
        queue.run(total, 300, { x }, { into: sums.subarray(0, 1) });
        queue.run(total, 0, { x }, { into: sums.subarray(2) });
        queue.fill(x.subarray(100), 0);
        queue.copy(bytes.subarray(1, 4), bytes.subarray(6, 9));
        queue.fill(bytes.subarray(7, 10), 200);
        queue.fill(doubles.subarray(1, 3), 0.1);
      });
      await step.run({ times: 3 });
      same(await sums.read(), [600, 500, 0]);
      same(await bytes.read(), [0, 6, 200, 200, 4, 5, 6, 200, 200, 200, 10, 11]);
      same(await doubles.read(), f64s([0, 0.1, 0.1, 0]));
      using shift = device.graph((queue) => queue.copy(bytes.subarray(1), bytes.subarray(0, 11)));
      await shift.run({ times: 2 });
      same(await bytes.subarray(0, 6).read(), [0, 0, 0, 6, 200, 200]);
    }),

    test("a reduced record is stored, by itself and at each replay", async (t) => {
      const { device } = t;
      const best = kernel({ x: "i32[]" }, ({ x }, { i }) => ({ top: x[i], count: 1 }), {
        reduce: { top: "argmax", count: "+" },
      });
      const knockOut = kernel({ at: "i32[]", x: "i32[]" }, ({ at, x }) => {
        x[at[1]] = -1;
      });
      const n = t.size(100_000, 700);
      using x = device.from(i32s(n, (i) => (i === 9 ? n : i)));
      using at = device.alloc("i32", 3);
      const into = { top: { value: at.subarray(0, 1), index: at.subarray(1, 2) }, count: at.subarray(2) };
      device.run(best, n, { x }, { into });
      same(await at.read(), [n, 9, n]);
      using step = device.graph((queue) => {
        queue.run(knockOut, 1, { at, x });
        queue.run(best, n, { x }, { into });
      });
      step.run({ times: 3 });
      same(await at.read(), [n - 3, n - 3, n]);
    }),

    test("a failed check stops the replays, copies included, and the graph can run again", async ({ device }) => {
      using turns = device.alloc("i32", 1);
      using room = device.alloc("i32", 70);
      using after = device.alloc("i32", 3);
      using own = device.alloc("i32", 1);
      using step = device.graph((queue) => {
        queue.run(add, 1, { amount: 1, x: after.subarray(0, 1) });
        queue.run(advance, 1, { turns, room });
        queue.copy(after.subarray(1, 2), after.subarray(0, 1));
        queue.run(total, 1, { x: after }, { into: after.subarray(2) });
      });
      step.run({ times: 69 });
      const failing = rejects(step.run({ times: 2 ** 40 }), "BOUNDS", "room", "70");
      const reading = rejects(device.run(assign, 1, { from: after, to: i32s(1) }), "BOUNDS");
      await Promise.all([failing, reading, device.run(add, 1, { amount: 4, x: own })]);
      same([await after.read(), await own.read()], [[71, 70, 70], [4]]);
      device.fill(turns, 0);
      await step.run({ times: 2 });
      same(await after.read(), [73, 73, 73]);
    }),

    test("a failure ahead of a replay stops it", async ({ device }) => {
      using turns = device.from(i32s([5]));
      using room = device.alloc("i32", 1);
      using x = device.alloc("i32", 1);
      using step = device.graph((queue) => queue.run(add, 1, { amount: 1, x }));
      await step.run();
      device.run(advance, 1, { turns, room });
      await rejects(step.run(), "BOUNDS");
      await Promise.all([rejects(device.run(advance, 1, { turns, room }), "BOUNDS"), step.run()]);
      same(await x.read(), [2]);
    }),

    test("each run sees the present outer values", async ({ device }) => {
      let gain = 1;
      const table = [10, 20];
      const apply = kernel(
        { x: "i32[]" },
        ({ x }, { i }) => {
          x[i] += gain + table[i];
        },
        { uses: () => [gain, table] },
      );
      using x = device.alloc("i32", 2);
      using step = device.graph((queue) => queue.run(apply, 2, { x }));
      step.run();
      for (gain of [2, 3]) step.run({ times: 2 });
      await device.finish();
      table[1] = 1000;
      await step.run({ times: 300 });
      same(await x.read(), [61 + 13 * 300, 111 + 1003 * 300]);
    }),

    test("each replay has fresh random numbers, and a seed fixes their sequence", async ({ device }) => {
      const draw = kernel({ turns: "i32[]", out: "f32[]" }, ({ turns, out }) => {
        out[turns[0]] = Math.random();
        turns[0] += 1;
      });
      const drawn = async (seed?: number): Promise<Float32Array> => {
        using turns = device.alloc("i32", 1);
        using out = device.alloc("f32", 140);
        using step = device.graph((queue) => queue.run(draw, 1, { turns, out }, { seed }));
        step.run();
        step.run({ times: 139 });
        return await out.read();
      };
      const [fresh, seeded, once] = [await drawn(), await drawn(7), f32s(1)];
      ok(new Set([...fresh, ...seeded]).size > 276, "numbers that differ");
      same(await drawn(7), seeded);
      await device.run(draw, 1, { turns: i32s(1), out: once }, { seed: 7 });
      same(seeded[0], once[0], "the first replay's number");
    }),

    test("mapped arrays may be used while they are present", async ({ device }) => {
      const [x, y] = [i32s([1, 2]), i32s(2)];
      const record = (queue: Queue): void => void queue.run(add, 2, { amount: 1, x });
      await refuses(() => device.graph(record), "ARGUMENT", "present");
      await device.enter({ to: [x] });
      using step = device.graph(record);
      await step.run({ times: 2 });
      await device.exit({ from: [x] });
      await rejects(step.run(), "ARGUMENT", "present");
      await device.data({ tofrom: [x, y] }, async () => {
        using lagging = device.graph((queue) => {
          queue.copy(y, x);
          record(queue);
        });
        lagging.run({ times: 2 });
        await step.run();
      });
      same([...x, ...y], [6, 7, 4, 5]);
    }),

    test("an array or a graph that has been freed is an ARGUMENT error, but for queued runs", async ({ device }) => {
      const { liveBytes } = device.stats();
      const [x, y] = [device.from(i32s([1])), device.alloc("i32", 1)];
      const step = device.graph((queue) => queue.run(assign, 1, { from: x, to: y }));
      const queued = step.run();
      x.free();
      await queued;
      await rejects(step.run(), "ARGUMENT", "freed");
      const counting = device.graph((queue) => queue.run(add, 1, { amount: 1, x: y }));
      counting.run({ times: 2 });
      counting.free();
      same(await y.read(), [3]);
      await rejects(counting.run(), "ARGUMENT", "freed");
      y.free();
      same(device.stats().liveBytes, liveBytes, "the live bytes");
    }),

    test("an array that the recording allocates and frees is new at each replay", async ({ device }) => {
      using sums = device.alloc("i32", 2);
      const { liveBytes } = device.stats();
      const step = device.graph((queue) => {
        using zeros = device.alloc("i32", 4);
        using none = device.alloc("i32", 0);
        queue.run(add, 0, { amount: 1, x: none });
        queue.fill({ data: zeros, shape: [1, 1] }, 0);
        using given = device.from(i32s([1, 2, 3, 4]));
        for (const [at, x] of [zeros, given].entries()) {
          queue.run(add, 4, { amount: 1, x });
          queue.run(total, 4, { x }, { into: sums.subarray(at, at + 1) });
        }
      });
      step.run({ times: 3 });
      step.run();
      step.free();
      same(await sums.read(), [4, 14]);
      same(device.stats().liveBytes, liveBytes, "the live bytes");
    }),

    test("a signal stops endless replays, while the event loop turns", async ({ device }) => {
      using x = device.alloc("i32", 1);
      using step = device.graph((queue) => queue.run(add, 1, { amount: 1, x }));
      await step.run();
      const [controller, reason] = [new AbortController(), new Error("enough")];
      const endless = step.run({ times: 2 ** 50, signal: controller.signal });
      setTimeout(() => controller.abort(reason), 30);
      ok(
        (await endless.then(
          () => fail("it ended"),
          (error) => error,
        )) === reason,
        "the signal's reason",
      );
      device.fill(x, 0);
      await step.run({ signal: controller.signal }).catch(() => {});
      device.fill(x, 0);
      await step.run({ times: 3, signal: new AbortController().signal });
      same(await x.read(), [3]);
    }),

    test("misuse while recording is refused, and runs nothing", async ({ device }) => {
      using x = device.alloc("i32", 1);
      const args = { amount: 1, x };
      const refused = (record: (queue: Queue) => unknown, mention: string) =>
        refuses(() => device.graph(record), "ARGUMENT", mention);
      await refused(async (queue) => [await queue.run(add, 1, args), await queue.run(add, 1, args)], "synchronous");
      await refused((queue) => queue.run(total, 1, { x }), "into");
      await refused((queue) => queue.run(add, 1, { ...args, amount: 0.5 }), "amount");
      await refused((queue) => queue.run(add, 1, args, { signal: new AbortController().signal }), "signal");
      await refused((queue) => queue.copy(i32s(1), x), "present");
      await refused((queue) => queue.finish(), "finish");
      await refused((queue) => queue.graph(() => {}), "another graph");
      await refused(() => void device.fill(x, 0), "recorded none");
      let kept!: Queue;
      using empty = device.queue().graph((queue) => {
        kept = queue;
      });
      await rejects(kept.run(add, 1, args), "ARGUMENT", "after its function");
      for (const options of [{ times: -1 }, { times: 1.5 }, { tiems: 1 }])
        await rejects(empty.run(options), "ARGUMENT");
      await empty.run({ times: 2 ** 50 });
      same(await x.read(), [0]);
    }),

    testIf([image("ptx")], "a kernel from an image is replayed, but not behind a failed check", async ({ device }) => {
      const scale = kernelFromImages({ entry: "scale", params: { x: "f32[]", n: "i32" }, images: [scalePtx(2)] });
      using x = device.from(f32s([1, 3]));
      using turns = device.alloc("i32", 1);
      using room = device.alloc("i32", 2);
      const record = (queue: Queue): void => void queue.run(scale, { teams: [1], threads: [32] }, { x, n: 2 });
      using step = device.graph(record);
      using checked = device.graph((queue) => {
        queue.run(advance, 1, { turns, room });
        record(queue);
      });
      step.run({ times: 3 });
      await rejects(checked.run({ times: 9 }), "BOUNDS");
      same(await x.read(), [32, 96]);
    }),
  ],
);
