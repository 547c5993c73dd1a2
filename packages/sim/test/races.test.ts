import { expect, it } from "vitest";
import { Execution, Machine, TeamState, ThreadState } from "../src/index.ts";

/** Two teams of four threads, in subgroups of two, over one allocation. Accesses are to 4 bytes unless they say. */
function launch() {
  const findings = [];
  const onFinding = (finding) => findings.push(finding);
  const machine = new Machine({ checkers: new Set(["race"]), pageBytes: 4096, deadlockMs: 0, onFinding });
  const region = machine.allocate("device", "x", 8192, undefined);
  const sites = [];
  const shape = {
    kernel: "k",
    device: {},
    reachesHost: () => false,
    teams: [2, 1, 1],
    threads: [4, 1, 1],
    subgroupWidth: 2,
    sites,
  };
  const { checker, order } = new Execution(machine, shape);
  const teams = [new TeamState(0), new TeamState(4)];
  const threads = Array.from({ length: 8 }, (_, id) =>
    Object.assign(new ThreadState(), { id, teamState: teams[id >> 2] }),
  );
  const access =
    (sides, atomic) =>
    (id, offset = 0, bytes = 4) => {
      sites.push({
        id: sites.length,
        file: "k",
        line: sites.length,
        bytes,
        elementBytes: bytes,
        unusedElements: 0,
        atomic,
      });
      for (const side of sides) checker[side](threads[id], region, offset, sites.at(-1));
      if (sides.includes("write")) region.slice(offset, bytes).fill(sites.length);
      if (checker.suspect) checker.confirm();
    };
  const steps = {
    read: access(["read"], false),
    write: access(["write"], false),
    acquire: access(["read"], true),
    signal: access(["write"], true),
    update: access(["read", "write"], true),
    shuffle: (...ids) => order.relay(ids.map((id) => threads[id])),
    fence: (id) => order.fence(threads[id]),
    barrier: (team) => order.barrier(threads.slice(4 * team, 4 * team + 4)),
    sync: (...ids) => order.syncLanes(ids.map((id) => threads[id])),
  };
  return { steps, findings };
}

it.each([
  ["write 0; read 0; write 0", false],
  ["read 0; read 1; read 5", false],
  ["write 0; read 1", true],
  ["read 0; read 1; write 1", true],
  ["read 0; read 1; write 0", true],
  ["write 0; barrier 0; read 1; barrier 0; write 2", false],
  ["write 0; barrier 0; barrier 1; read 4", true],
  ["write 0; sync 0 1; read 1", false],
  ["write 2; sync 0 1; sync 2 3; read 0", true],
  ["sync 0 1; write 0; read 1", true],
  ["signal 0; signal 4; acquire 1", false],
  ["signal 0; read 4", true],
  ["acquire 0; signal 1; write 1", true],
  ["write 0; fence 0; signal 0 64; acquire 4 64; read 4", false],
  ["write 0; signal 0 64; acquire 4 64; read 4", true],
  ["fence 0; write 0; signal 0 64; acquire 4 64; read 4", true],
  ["write 0; fence 0; signal 0 64; acquire 4 68; read 4", true],
  ["write 1; barrier 0; fence 0; signal 0 64; acquire 4 64; barrier 1; read 7", false],
  ["write 0; fence 0; signal 0 64; acquire 2 64; fence 2; signal 2 68; acquire 4 68; write 4", false],
  ["update 0; update 4; write 4", false],
  ["update 0; update 4; barrier 1; write 5", false],
  ["update 0; update 4; write 5", true],
  ["update 0; update 4; write 0", true],
  ["update 0; write 0; update 4", true],
  ["acquire 1; update 0; update 4; write 4", true],
  ["write 0 64; update 0; update 4; read 4 64", true],
  ["update 0; acquire 4; write 4", false],
  ["acquire 4; update 0; read 4", true],
  ["write 0; fence 0; signal 0 64; acquire 4 64; read 5", true],
  ["write 0; fence 0; signal 0 64; acquire 4 64; shuffle 4 5; read 5", false],
  ["write 4; shuffle 4 5; read 5", true],
  ["write 0 0 1; write 1 1 1; read 2 2 2", false],
  ["write 0 4096 16; read 1 4111 1", true],
  ["write 0 7 1; read 1 0 8", true],
])("%s: a race is %s", (script, races) => {
  const { steps, findings } = launch();
  for (const [step, ...args] of script.split("; ").map((text) => text.split(" "))) steps[step](...args.map(Number));
  expect(findings.map(({ kind }) => kind)).toEqual(races ? ["race"] : []);
});
