import { test, topic } from "../../harness/case.ts";
import { describeError, ok, same } from "../../harness/check.ts";
import { i32s } from "../../harness/data.ts";
import { compiler } from "../../harness/needs.ts";
import { kernel } from "../../harness/trial.ts";
import { add, assign, churn, churned, failIf, total } from "./kernels.ts";

const pick = kernel({ at: "i32", x: "i32[]", y: "i32[]" }, ({ at, x, y }, { i }) => {
  y[i] = x[at];
});

/** A promise's value, or its error's code. It is awaited, as a caller would. */
async function outcomeOf(promise: Promise<unknown>): Promise<unknown> {
  try {
    return (await promise) ?? "done";
  } catch (error) {
    return (error as { code?: string }).code ?? error;
  }
}

async function rejectsWith(promise: Promise<unknown>, reason: unknown): Promise<void> {
  const outcome = await outcomeOf(promise);
  ok(outcome === reason, `the signal's reason, but got ${describeError(outcome)}`);
}

export const callers = topic(
  "callers that share a queue",
  [compiler],
  [
    test("only the caller whose launch fails gets an error", async ({ device }) => {
      for (const [at, code] of [
        [99, "BOUNDS"],
        [1.5, "ARGUMENT"],
      ] as const) {
        const results = [0, 1, 2, 3].map(() => i32s(2));
        const launches = results.map((y, caller) => {
          return outcomeOf(device.run(pick, 2, { at: caller === 1 ? at : 1, x: i32s([0, 10 + caller]), y }));
        });
        same(await Promise.all(launches), ["done", code, "done", "done"]);
        same([results[0], results[2], results[3]], [i32s([10, 10]), i32s([12, 12]), i32s([13, 13])]);
      }
    }),

    test("launches that the device skipped behind a fault run once", async ({ device }) => {
      const [flag, ...arrays] = [1, 0, 0, 0].map((value) => device.from(i32s([value])));
      await Promise.all([device.run(add, 1, { amount: 1, x: arrays[0] }), device.run(failIf, 1, { flag: arrays[1] })]);
      const launches = arrays.flatMap((x) => [device.run(failIf, 1, { flag }), device.run(add, 1, { amount: 5, x })]);
      same(await Promise.all(launches.map(outcomeOf)), ["THROWN", "done", "THROWN", "done", "THROWN", "done"]);
      same(await Promise.all(arrays.map((array) => array.read())), [[6], [5], [5]]);
      for (const array of [flag, ...arrays]) array.free();
    }),

    test("past the first waiter, a failure stops just what counts on its arrays", async ({ device }) => {
      for (const at of [99, 1.5]) {
        const [x, all, second, third] = [i32s([7]), i32s([1, 2]), i32s(1), i32s(1)];
        const [first, apart] = [all.subarray(0, 1), all.subarray(1)];
        const launches = [
          device.run(pick, 1, { at, x, y: first }),
          device.run(total, 1, { x }),
          device.run(total, 1, { x: apart }),
          device.run(assign, 1, { from: first, to: second }),
          device.copy(third, second),
        ];
        const [code, ...rest] = await Promise.all(launches.map(outcomeOf));
        same(rest, [7, 2, code, code]);
        await device.run(pick, 1, { at: 0, x, y: first });
        same(all, [7, 2], "once the error is received, the array");
      }
    }),

    test("regions that leave their launches unawaited keep their errors", async ({ device }) => {
      const results = [0, 1, 2, 3].map(() => i32s(1));
      const x = i32s([4]);
      const regions = results.map((y, caller) =>
        device.data({ to: [x], tofrom: [y] }, async () => {
          device.run(pick, 1, { at: caller === 1 ? 99 : 0, x, y });
          device.run(add, 1, { amount: caller, x: y });
        }),
      );
      same(await Promise.all(regions.map(outcomeOf)), ["done", "BOUNDS", "done", "done"]);
      same([results[0], results[2], results[3]], [[4], [6], [7]]);
    }),

    test("a held launch that is aborted rejects at once, and never starts", async (t) => {
      const [slow, x, rounds] = [i32s(1), i32s(1), t.size(2e6, 2e4)];
      const [controller, reason] = [new AbortController(), new Error("no longer needed")];
      const ahead = t.device.run(churn, 1, { rounds, key: 1, x: slow });
      t.device.callback(() => {});
      const aborted = t.device.run(add, 1, { amount: 1, x }, { signal: controller.signal });
      const behind = outcomeOf(t.device.run(total, 1, { x: i32s([3]) }));
      controller.abort(reason);
      await rejectsWith(aborted, reason);
      await ahead;
      same([await behind, x[0], slow[0]], [3, 0, churned(0, rounds, 1)]);
      await rejectsWith(t.device.run(add, 1, { amount: 1, x }, { signal: controller.signal }), reason);
      same(x, [0]);
    }),

    test("an abort stops the work that counts on the launch, and the device goes on", async (t) => {
      const [x, result] = [t.device.alloc("i32", 1), i32s([-1])];
      const [controller, reason] = [new AbortController(), new Error("too slow")];
      // The abort comes as the device is given the launch.
      const unsubscribe = t.runtime.subscribe(({ type }) => type === "launch" && controller.abort(reason));
      t.device.run(churn, 1, { rounds: t.size(2e6, 2e4), key: 1, x }, { signal: controller.signal });
      await rejectsWith(t.device.run(assign, 1, { from: x, to: result }), reason);
      unsubscribe();
      same(result, [-1]);
      t.device.fill(x, 2);
      same(await t.device.run(total, 1, { x }, { signal: new AbortController().signal }), 2);
      x.free();
    }),

    test("a transfer of a buffer whose launch is under way is refused, or is an ARGUMENT error", async (t) => {
      const x = i32s(t.size(2 ** 16, 64));
      const unsubscribe = t.runtime.subscribe(({ type }) => {
        try {
          if (type === "launch") structuredClone(x.buffer, { transfer: [x.buffer as ArrayBuffer] });
        } catch {
          // From Node 21 on, a refusal throws.
        }
      });
      const outcome = await outcomeOf(t.device.run(churn, x.length, { rounds: 100, key: 1, x }));
      unsubscribe();
      same([outcome, x[0]], x.length === 0 ? ["ARGUMENT", undefined] : ["done", churned(0, 100, 1)]);
      same(await t.device.run(total, 1, { x: i32s([3]) }), 3);
    }),
  ],
);
