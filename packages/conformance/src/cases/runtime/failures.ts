import { test, topic } from "../../harness/case.ts";
import { everyElement, ok, rejects, same } from "../../harness/check.ts";
import { i32s } from "../../harness/data.ts";
import { compiler } from "../../harness/needs.ts";
import { untypedRun } from "../../harness/trial.ts";
import { add, failIf, total } from "./kernels.ts";

const set = () => ({ flag: i32s([1]) });

export const failures = topic(
  "failures in a queue",
  [compiler],
  [
    test("nothing behind a failure takes effect, and the last promise carries it", async ({ device }) => {
      const [before, after, resident, copied] = [i32s(1), i32s(1), device.alloc("i32", 1), i32s([9])];
      let called = false;
      const first = device.run(add, 1, { amount: 1, x: before });
      device.run(failIf, 1, set());
      device.run(add, 1, { amount: 1, x: resident });
      device.run(add, 1, { amount: 1, x: after });
      device.fill(resident, 5);
      device.callback(() => void (called = true));
      await rejects(device.copy(copied, resident), "THROWN", "the flag is set");
      await first;
      same([before[0], after[0], copied[0], called], [1, 0, 9, false]);
      same(await device.run(total, 1, { x: resident }), 0, "once the error is received, the resident value");
      resident.free();
    }),

    test("hundreds of launches behind a failure do nothing", async ({ device }) => {
      const [x, flag] = [device.alloc("i32", 1), device.alloc("i32", 1)];
      for (let step = 0; step < 400; step++) {
        if (step === 7) device.run(add, 1, { amount: 1, x: flag });
        if (step < 10) device.run(failIf, 1, { flag });
        device.run(add, 1, { amount: 1, x });
      }
      await rejects(device.finish(), "THROWN");
      await device.finish();
      same(await device.run(total, 1, { x }), 7);
      x.free();
      flag.free();
    }),

    test("later work rejects until the program has received the error", async ({ device }) => {
      const [queue, x] = [device.queue(), i32s(1)];
      const failed = queue.run(failIf, 1, set());
      const later = queue.run(add, 1, { amount: 1, x });
      const inherited = await rejects(later, "THROWN");
      const own = await rejects(failed, "THROWN");
      ok(inherited === own || inherited.cause === own, "later work to reject with the same cause");
      await queue.run(add, 1, { amount: 2, x });
      same(x, [2]);
    }),

    test("a failure behind mapped data still unmaps, and downloads nothing", async ({ device }) => {
      const x = i32s(100, () => 1);
      const region = device.data({ tofrom: [x] }, async () => {
        device.run(failIf, 1, set());
        device.run(add, 100, { amount: 1, x });
      });
      await rejects(region, "THROWN");
      device.enter({ to: [x] });
      device.run(failIf, 1, set());
      await rejects(device.exit({ from: [x] }), "THROWN");
      same(device.isPresent(x), false);
      everyElement(x, 1, "x");
    }),

    test("a refused call stops the work behind it too", async ({ device }) => {
      const x = i32s(1);
      device.run(add, 1, { amount: 1, x });
      untypedRun(device, add, 1, { amount: 0.5, x });
      await rejects(device.run(add, 1, { amount: 10, x }), "ARGUMENT", "amount");
      same(x, [1]);
    }),

    test("a callback that throws fails its queue", async ({ device }) => {
      const [x, thrown] = [i32s(1), new RangeError("the user's own")];
      device.callback(() => {
        throw thrown;
      });
      const caught = await device.run(add, 1, { amount: 1, x }).catch((error) => error);
      ok(caught === thrown || caught?.cause === thrown, "the callback's error");
      same(x, [0]);
    }),

    test("`waitFor` inherits a failure, and other queues go on", async ({ device }) => {
      const [failing, waiting, apart] = [device.queue(), device.queue(), device.queue()];
      const [x, y] = [i32s(1), i32s(1)];
      const failed = failing.run(failIf, 1, set());
      waiting.waitFor(failing);
      await Promise.all([
        rejects(waiting.run(add, 1, { amount: 1, x }), "THROWN"),
        rejects(failed, "THROWN"),
        apart.run(add, 1, { amount: 1, x: y }),
      ]);
      await waiting.run(add, 1, { amount: 5, x });
      await failing.run(add, 1, { amount: 5, x: y });
      same([x[0], y[0]], [5, 6]);
    }),
  ],
);
