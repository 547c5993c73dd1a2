import { test, testIf, topic } from "../../harness/case.ts";
import { everyElement, ok, same } from "../../harness/check.ts";
import { i32s } from "../../harness/data.ts";
import { compiler } from "../../harness/needs.ts";
import { add, assign, churn, churned, total } from "./kernels.ts";

export const queues = topic(
  "queues",
  [],
  [
    test("copies, fills and callbacks run in order without `await`", async ({ device }) => {
      const [array, host] = [device.alloc("i32", 2), i32s(2)];
      const seen: number[] = [];
      for (let step = 1; step <= 200; step++) {
        device.fill(array, step);
        device.copy(host, array);
        device.callback(() => void seen.push(host[1]));
      }
      await device.finish();
      array.free();
      same(
        seen,
        i32s(200, (i) => i + 1),
      );
    }),

    test("`idle`, `ready` and `finish`", async ({ device }) => {
      const queue = device.queue();
      same(queue.idle, true, "at first, idle");
      await queue.ready;
      await queue.finish();
      let done = 0;
      for (let step = 0; step < 3000; step++) queue.callback(() => void done++);
      ok(done === 3000 || !queue.idle, "a queue with work not to be idle");
      await queue.ready;
      await queue.finish();
      same([done, queue.idle], [3000, true]);
    }),

    testIf([compiler], "many launches run in order without `await`", async (t) => {
      const [x, launches] = [i32s(3), t.size(20_000, 1000)];
      let expected = 0;
      await t.device.data({ tofrom: [x] }, async () => {
        for (let key = 0; key < launches; key++) {
          t.device.run(churn, 3, { rounds: 1, key, x });
          expected = churned(expected, 1, key);
        }
      });
      everyElement(x, expected, "x");
    }),

    testIf([compiler], "each queued reduction resolves to its own result", async (t) => {
      const x = t.device.alloc("i32", 10);
      const results = Array.from({ length: 300 }, () => {
        t.device.run(add, 10, { amount: 1, x });
        return t.device.run(total, 10, { x });
      });
      same(
        await Promise.all(results),
        i32s(300, (i) => 10 * (i + 1)),
      );
      x.free();
    }),

    testIf([compiler], "a download waits for the slow work before it", async (t) => {
      const { device } = t;
      const [x, delay, rounds] = [i32s([3]), device.alloc("i32", 1), t.size(2e6, 2e4)];
      const stall = () => device.run(churn, 1, { rounds, key: 1, x: delay });
      stall();
      device.enter({ to: [x] });
      stall();
      device.run(add, 1, { amount: 4, x });
      stall();
      await device.exit({ from: [x] });
      delay.free();
      same(x, [7]);
    }),

    testIf([compiler], "a callback sees earlier results, and later work sees its changes", async (t) => {
      const [x, rounds] = [i32s(1), t.size(2e6, 2e4)];
      let seen: number | undefined;
      t.device.run(churn, 1, { rounds, key: 5, x });
      t.device.callback(() => {
        seen = x[0];
        x[0] = 40;
      });
      await t.device.run(add, 1, { amount: 2, x });
      same([seen, x[0]], [churned(0, rounds, 5), 42]);
    }),

    testIf([compiler], "`waitFor` orders work after a queue, or after one operation", async (t) => {
      const [first, second] = [t.device.queue(), t.device.queue()];
      const [x, result, rounds] = [t.device.alloc("i32", 1), i32s(1), t.size(2e6, 2e4)];
      first.run(churn, 1, { rounds, key: 1, x });
      second.waitFor(first);
      first.waitFor(second.run(churn, 1, { rounds, key: 2, x }));
      await first.run(assign, 1, { from: x, to: result });
      x.free();
      same(result, [churned(churned(0, rounds, 1), rounds, 2)]);
    }),

    test("`waitFor` covers only present work, so two queues may wait for each other", async ({ device }) => {
      const [first, second] = [device.queue(), device.queue()];
      const order: number[] = [];
      for (let step = 0; step < 20; step++) {
        const [own, other] = step % 2 ? [first, second] : [second, first];
        own.waitFor(other);
        own.callback(() => void order.push(step));
      }
      await Promise.all([first.finish(), second.finish()]);
      same(
        order,
        i32s(20, (i) => i),
      );
    }),

    testIf([compiler], "`waitFor` works across devices", async (t) => {
      const other = t.runtime.devices.findLast((device) => device.manifest.kind === "cpu") ?? t.device;
      const [here, there] = [t.device.queue(), other.queue()];
      const [x, copy, rounds] = [i32s(1), i32s(1), t.size(2e6, 2e4)];
      there.waitFor(here.run(churn, 1, { rounds, key: 3, x }));
      there.copy(copy, x);
      here.waitFor(there);
      await here.run(add, 1, { amount: 1, x: copy });
      same(copy, [(churned(0, rounds, 3) + 1) | 0]);
    }),

    testIf([compiler], "arrays that the program has dropped stay alive for queued work", async (t) => {
      const n = t.size(100_000, 1000);
      t.device.run(churn, 1, { rounds: t.size(2e7, 1e5), key: 1, x: i32s(1) });
      const sums = [1, 2, 3].map((value) => t.device.run(total, n, { x: i32s(n).fill(value) }));
      // Garbage of the same size provokes a collection, and would reuse whatever that freed.
      for (let round = 0; round < 300; round++) i32s(100_000).fill(-1);
      same(await Promise.all(sums), [n, 2 * n, 3 * n]);
    }),

    testIf([compiler], "a subscriber hears of launches until it unsubscribes", async ({ runtime, device }) => {
      const heard: string[] = [];
      const unsubscribe = runtime.subscribe((event) => void heard.push(event.type));
      await device.run(add, 1, { amount: 1, x: i32s(1) });
      unsubscribe();
      await device.run(add, 1, { amount: 1, x: i32s(1) });
      same(heard.filter((type) => type === "launch").length, 1, "the count of launch events");
    }),
  ],
);
