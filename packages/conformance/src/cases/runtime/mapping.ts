import { test, testIf, topic } from "../../harness/case.ts";
import { everyElement, ok, refuses, same, word } from "../../harness/check.ts";
import { i32s, u8s } from "../../harness/data.ts";
import { copies } from "../../harness/needs.ts";

/** The table's own rules, which need no kernel. A device's copy shows itself by undoing a change on the host. */
export const mapping = topic(
  "mapping",
  [],
  [
    test("entering counts up and leaving counts down, at the call", async ({ device }) => {
      const x = i32s(4);
      const { mappings } = device.stats();
      const states = [device.isPresent(x)];
      for (const step of [
        () => device.enter({ to: [x] }),
        () => device.enter({ alloc: [x] }),
        () => device.exit({ release: [x] }),
        () => device.exit({ from: [x] }),
      ]) {
        step();
        states.push(device.isPresent(x));
        same(device.stats().mappings - mappings, device.isPresent(x) ? 1 : 0, "the count of mappings");
      }
      await device.finish();
      same(states, [false, true, true, true, false]);
    }),

    test("`delete` drops every count", async ({ device }) => {
      const x = i32s(4);
      for (let count = 0; count < 3; count++) device.enter({ to: [x] });
      await device.exit({ delete: [x] });
      same(device.isPresent(x), false);
    }),

    test("a mapping does not outlive its last exit", async ({ device }) => {
      const all = u8s(8);
      const [first, second] = [all.subarray(0, 4), all.subarray(2, 8)];
      await device.enter({ to: [first] });
      await device.enter({ to: [first] });
      await device.exit({ release: [first] });
      await refuses(() => device.enter({ to: [second] }), "MAPPING", /\b0\b.*\b4\b/s, /\b2\b.*\b8\b/s);
      await device.exit({ release: [first] });
      await device.data({ to: [second] }, async () => same(device.isPresent(second), true));
    }),

    test("a range inside a mapped one shares it, whatever its type", async ({ device }) => {
      const all = i32s(8);
      const inner = new Uint8Array(all.buffer, 5, 6);
      await device.enter({ to: [all] });
      same(device.isPresent(inner), true);
      await device.enter({ to: [inner] });
      await device.exit({ release: [all] });
      same(device.isPresent(all), true, "while the inner range holds it, presence");
      await device.exit({ release: [inner] });
      same(device.isPresent(all), false);
    }),

    test("neighbouring ranges are separate, and one that encloses them is an error", async ({ device }) => {
      const all = i32s(8);
      const halves = [all.subarray(0, 4), all.subarray(4)];
      for (const half of halves) await device.enter({ to: [half] });
      await refuses(() => device.enter({ to: [all] }), "MAPPING");
      await device.exit({ release: [halves[0]] });
      same(
        [...halves, all].map((array) => device.isPresent(array)),
        [false, true, false],
      );
      await device.exit({ release: [halves[1]] });
    }),

    test("a call that fails is undone whole", async ({ device }) => {
      const [fresh, held, all] = [i32s(4), i32s(4), i32s(8)];
      const part = all.subarray(0, 4);
      await device.enter({ to: [held, part] });
      await refuses(() => device.enter({ to: [fresh, held], alloc: [all] }), "MAPPING");
      let ran = false;
      await refuses(() => device.data({ tofrom: [fresh, held, all] }, async () => void (ran = true)), "MAPPING");
      await refuses(() => device.exit({ release: [held, fresh] }, { present: true }), "MAPPING");
      same([ran, device.isPresent(fresh), device.isPresent(held)], [false, false, true]);
      await device.exit({ release: [held, part] });
      same(device.isPresent(held), false);
    }),

    test("an absent array is ignored, unless `present` is set", async ({ device }) => {
      const x = i32s([1, 2]);
      await device.update({ to: [x], from: [x] });
      await device.exit({ from: [x], delete: [x] });
      await refuses(() => device.update({ from: [x] }, { present: true }), "MAPPING", word("present"));
      await refuses(() => device.exit({ from: [x] }, { present: true }), "MAPPING");
      await refuses(() => device.enter({ to: [x] }, { present: true }), "MAPPING");
      await refuses(() => device.data({ to: [x] }, async () => {}, { present: true }), "MAPPING");
      await device.data({ to: [x] }, () => device.update({ from: [x] }, { present: true }));
      same(x, [1, 2]);
    }),

    test("empty arrays are always fine", async ({ device }) => {
      const all = i32s(4);
      const empties = [i32s(0), all.subarray(2, 2), all.subarray(4)];
      await device.enter({ to: empties }, { present: true });
      await device.data({ tofrom: [all, ...empties] }, () => device.update({ from: empties }, { present: true }));
      await device.exit({ from: empties }, { present: true });
      same(device.isPresent(all), false);
    }),

    test("arrays that repeat or overlap in one call are merged", async ({ device }) => {
      const all = i32s(8, (i) => i);
      const [low, high] = [all.subarray(0, 5), all.subarray(3)];
      await device.data({ to: [low, low], tofrom: [high] }, async () => same(device.isPresent(all), true));
      same(device.isPresent(low), false);
      await device.enter({ to: [all, all] });
      await device.exit({ release: [all] });
      same(device.isPresent(all), false);
      same(all, [0, 1, 2, 3, 4, 5, 6, 7]);
    }),

    test("`data` resolves to its callback's value, and unmaps when it throws", async ({ device }) => {
      const x = i32s(4);
      same(await device.data({ tofrom: [x] }, async () => device.isPresent(x) && 42), 42);
      const thrown = new RangeError("the user's own");
      const caught = await device.data({ to: [x] }, () => Promise.reject(thrown)).catch((error) => error);
      ok(caught === thrown, "the callback's own error");
      same(device.isPresent(x), false);
    }),

    test("`exit` cannot take away what an enclosing `data` holds", async ({ device }) => {
      const x = i32s(4);
      await device.data({ to: [x] }, async () => {
        await device.exit({ release: [x] });
        await device.enter({ to: [x] });
        await device.exit({ delete: [x] });
        same(device.isPresent(x), true);
      });
      same(device.isPresent(x), false);
      await device.data({ to: [x] }, () => device.enter({ to: [x] }));
      same(device.isPresent(x), true, "after an `enter` inside `data`, presence");
      await device.exit({ release: [x] });
    }),

    test("a clause must be a list of arrays", async ({ device }) => {
      for (const clauses of [{ to: [5] }, { to: [[1, 2]] }, { tofrom: [i32s(1)] }, { too: [i32s(1)] }]) {
        await refuses(() => device.enter(clauses as never), "ARGUMENT");
      }
    }),

    testIf(
      [copies],
      "only a new range or `always` uploads, and only zero or `always` downloads",
      async ({ device }) => {
        const x = i32s(256);
        let before = device.stats();
        const moves = async (step: Promise<void>, up: number, down: number, what: string): Promise<void> => {
          await step;
          const now = device.stats();
          const moved = [now.bytesToDevice - before.bytesToDevice, now.bytesFromDevice - before.bytesFromDevice];
          same(moved, [up, down], `the bytes up and down of ${what}`);
          before = now;
        };
        await moves(device.enter({ to: [x.fill(1)] }), 1024, 0, "the first enter");
        await moves(device.enter({ to: [x] }), 0, 0, "the second enter");
        await moves(device.enter({ to: [x.subarray(10, 20).fill(2)] }, { always: true }), 40, 0, "enter with always");
        await moves(device.exit({ from: [x] }), 0, 0, "the first exit");
        await moves(device.exit({ from: [x.subarray(0, 5)] }, { always: true }), 0, 20, "exit with always");
        await moves(device.exit({ from: [x] }), 0, 1024, "the last exit");
        same(
          x,
          i32s(256, (i) => (i >= 10 && i < 20 ? 2 : 1)),
        );
        await moves(device.enter({ alloc: [x] }), 0, 0, "alloc");
        await moves(device.exit({ release: [x] }), 0, 0, "release");
      },
    ),

    testIf([copies], "`snapshot` lets the caller change the source at once", async ({ device }) => {
      const [x, y] = [i32s(5000, () => 1), i32s(5000)];
      device.callback(() => {});
      device.enter({ to: [x], alloc: [y] }, { snapshot: true });
      x.fill(2);
      device.update({ to: [y.fill(3)] }, { snapshot: true });
      y.fill(4);
      await device.exit({ from: [x, y] });
      everyElement(x, 1, "x");
      everyElement(y, 3, "y");
    }),
  ],
);
