import type { Device } from "offload-ts";
import { type Benchmark, type Kind, POISON } from "./benchmark.ts";
import { type Contestant, outputsOf } from "./contestants/contestant.ts";
import { onDevice } from "./contestants/device.ts";
import { PEERS } from "./contestants/index.ts";
import { type Figures, nameOf, rivalsOf, type Session, type Study, withRate } from "./session.ts";
import { limitName } from "./studies/limits.ts";

/** Runs one benchmark on the peers and on every device, and checks each outcome. */
export function race(benchmark: Benchmark): Study {
  return {
    name: benchmark.name,
    async run(session) {
      const kinds: Kind[] = benchmark.onlyOn === undefined ? ["cpu", "gpu"] : [benchmark.onlyOn];
      for (const kind of kinds) await raceOn(kind, benchmark, session);
    },
  };
}

/** All contestants of one kind get the same data. */
async function raceOn(kind: Kind, benchmark: Benchmark, session: Session): Promise<void> {
  const { devices } = session.settings;
  let judge: Judge | undefined;
  const checked: Judge = (contestant) => {
    judge ??= newJudge(kind, benchmark, session);
    return judge(contestant);
  };
  for (const peer of PEERS.filter((each) => each.kind === kind)) {
    await session.addPeer(benchmark.name, peer.name, async () => checked(await peer.open(session.settings)));
  }
  for (const device of devices.filter(({ manifest }) => kindOf(manifest) === kind)) {
    await session.add(benchmark.name, nameOf(device), rivalsOf(device), () =>
      checked((heat) => onDevice(heat, device)),
    );
  }
}

/** A simulator gets a CPU's problems. */
export function kindOf({ kind, simulated }: Device["manifest"]): Kind {
  return kind === "cpu" || simulated ? "cpu" : "gpu";
}

type Judge = (contestant: Contestant) => Promise<Figures>;

function newJudge(kind: Kind, benchmark: Benchmark, session: Session): Judge {
  const { small, odd, effort } = session.settings;
  const problem = benchmark.problem(small ? "small" : kind, odd);
  const heat = { benchmark, problem, effort };
  const check = benchmark.checker(problem.args);
  const work =
    benchmark.boundBy === "memory"
      ? { amount: problem.bytes / 1e9, unit: "GB" }
      : { amount: problem.flops / 1e9, unit: "Gflop" };
  const limit = small ? undefined : session.find(limitName(benchmark.boundBy), kind)?.rate?.value;
  return async (contestant) => {
    for (const output of outputsOf(heat)) output.fill(POISON);
    const { milliseconds, result, runs, note } = await contestant(heat);
    const wrong = check({ args: problem.args, result, runs });
    if (wrong !== undefined) throw new Error(`Wrong result: ${wrong}`);
    const figures = { ...withRate(milliseconds, work), ...(note !== undefined && { note }) };
    return limit === undefined ? figures : { ...figures, shareOfLimit: figures.rate!.value / limit };
  };
}
