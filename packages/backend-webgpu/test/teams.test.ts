import { kernel } from "@offload-ts/compiler";
import { describe, expect, test } from "vitest";
import { useVulkan } from "./support/driver.ts";
import { failure, series, withDevice } from "./support/runtime.ts";

describe.runIf(useVulkan())("team kernels", () => {
  const t = withDevice();

  test("a value in team memory steers a loop with barriers", async () => {
    const collatz = kernel(
      { x: "i32[]" },
      ({ x }, { team, thread, shared, barrier }) => {
        const now = shared("i32", 1);
        if (thread.x === 3) now[0] = x[team.x];
        let steps = 0;
        for (;;) {
          barrier();
          const value = now[0];
          if (value === 1) break;
          barrier();
          if (thread.x === steps % 8) now[0] = value & 1 ? 3 * value + 1 : value >> 1;
          steps++;
        }
        if (thread.x === 5) x[team.x] = steps;
      },
      { threads: [8] },
    );
    const x = Int32Array.of(1, 6, 27);
    await t.device.run(collatz, { teams: [3] }, { x });
    expect([...x]).toEqual([0, 8, 111]);
  });

  test("a loaded value leaves a loop with barriers from inside one without", async () => {
    const search = kernel(
      { x: "i32[]", y: "i32[]" },
      ({ x, y }, { thread, barrier }) => {
        rows: for (let row = 0; row < 4; row++) {
          for (let k = 0; k < 4; k++) if (x[4 * row + k] < 0) break rows;
          barrier();
          y[thread.x]++;
        }
      },
      { threads: [4] },
    );
    const y = new Int32Array(4);
    await t.device.run(search, { teams: [1] }, { x: series(Int32Array, 16, (at) => 8 - at), y });
    expect([...y]).toEqual([2, 2, 2, 2]);
  });

  test("a fault ends a team that waits for the faulting thread, and writes nothing outside", async () => {
    const waits = kernel(
      { at: "i32", y: "i32[]" },
      ({ at, y }, { thread, shared, barrier }) => {
        const done = shared("i32", 1);
        if (thread.x === 0) done[0] = 0;
        for (;;) {
          barrier();
          if (thread.x === 2) {
            y[at] = 7;
            done[0] = 1;
          }
          barrier();
          if (done[0] === 1) break;
        }
      },
      { threads: [16] },
    );
    const all = t.device.alloc("i32", 8);
    const y = all.subarray(0, 4);
    await expect(t.device.run(waits, { teams: [2] }, { at: 5, y })).rejects.toMatchObject(failure("BOUNDS", "5"));
    await t.device.run(waits, { teams: [1] }, { at: 1, y });
    const seen = new Int32Array(8);
    await t.device.copy(seen, all);
    expect([...seen]).toEqual([0, 7, 0, 0, 0, 0, 0, 0]);
  });

  test("a fault is the only way out of a loop whose barrier is never reached", async () => {
    const runaway = kernel(
      { never: "bool", x: "i32[]" },
      ({ never, x }, { barrier }) => {
        for (let k = 0; ; k = (k + 1) | 0) {
          if (never) barrier();
          x[k] = 1;
        }
      },
      { threads: [4] },
    );
    const launched = t.device.run(runaway, { teams: [1] }, { never: false, x: new Int32Array(9) });
    await expect(launched).rejects.toMatchObject(failure("BOUNDS", "9"));
  });

  test("more than 65,535 teams along x", async () => {
    const mark = kernel(
      { y: "i32[]" },
      ({ y }, { team, teams }) => {
        y[team.y * teams.x + team.x] += team.x + 1;
      },
      { threads: [1] },
    );
    const y = new Int32Array(2 * 65540);
    await t.device.run(mark, { teams: [65540, 2] }, { y });
    expect(y.findIndex((value, at) => value !== (at % 65540) + 1)).toBe(-1);
  });

  test("bytes fill all of team memory, and a check that needs more is refused with the figures", async () => {
    const bytes = t.device.manifest.limits.teamMemoryBytes;
    const reversing = (pick) =>
      kernel(
        { y: "i32[]" },
        ({ y }, { thread, shared, barrier }) => {
          const tile = shared("i8", bytes);
          tile[pick(y, bytes - 1 - thread.x)] = -thread.x;
          barrier();
          y[thread.x] = tile[bytes - 8 + thread.x];
        },
        { threads: [8], uses: () => [bytes, pick] },
      );
    const y = new Int32Array(8);
    await t.device.run(
      reversing((_, at) => at),
      { teams: [1] },
      { y },
    );
    expect([...y]).toEqual([-7, -6, -5, -4, -3, -2, -1, 0]);
    const checked = reversing((table, at) => at + table[0]);
    await expect(t.device.run(checked, { teams: [1] }, { y })).rejects.toMatchObject(
      failure("UNSUPPORTED", `${bytes}`),
    );
  });
});
