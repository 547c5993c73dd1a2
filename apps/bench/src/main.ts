import { Command, Option } from "commander";
import { createRuntime, type Device, OffloadError, type Runtime } from "offload-ts";
import { ALL_BENCHMARKS, GROUPS } from "./benchmarks/index.ts";
import { PEERS } from "./contestants/index.ts";
import type { Effort } from "./measure.ts";
import { Peers } from "./peers.ts";
import { race } from "./race.ts";
import { describeMachine, describeRun, type Run } from "./run.ts";
import { Session, type Study } from "./session.ts";
import { algorithms } from "./studies/algorithms.ts";
import { conjugateGradients } from "./studies/conjugate-gradients.ts";
import { launch } from "./studies/launch.ts";
import { limits } from "./studies/limits.ts";
import { overlap } from "./studies/overlap.ts";
import { simulator } from "./studies/simulator.ts";
import { startUp } from "./studies/start-up.ts";
import { transforms } from "./studies/transforms.ts";
import { upload } from "./studies/upload.ts";
import { webgpu } from "./studies/webgpu.ts";
import { formatRow, formatVerdict } from "./table.ts";
import { judge } from "./targets.ts";

const STUDIES: readonly Study[] = [
  limits,
  ...ALL_BENCHMARKS.map(race),
  ...algorithms,
  ...transforms,
  launch,
  conjugateGradients,
  upload,
  overlap,
  startUp,
  webgpu,
  simulator,
];
/** These are slow, and run only when they are named. */
const ON_REQUEST: readonly Study[] = [simulator];
const FULL: Effort = { sampleMilliseconds: 20, samples: 21, totalMilliseconds: 400 };
const TOKEN: Effort = { sampleMilliseconds: 1, samples: 3, totalMilliseconds: 0 };

interface Options {
  readonly only?: string[];
  readonly device?: string[];
  readonly peer?: string[];
  readonly small?: boolean;
  readonly odd?: boolean;
  readonly torchCompile: boolean;
  readonly json?: boolean;
}

/** A selector may name a plugin that is not loaded by default, so each gets a runtime of its own. */
async function openDevices(selectors: readonly string[] | undefined): Promise<[Runtime[], Device[]]> {
  if (selectors === undefined) {
    const runtime = await createRuntime();
    return [[runtime], [...runtime.devices]];
  }
  const runtimes = await Promise.all(selectors.map((device) => createRuntime({ device })));
  return [runtimes, runtimes.map((runtime) => runtime.device())];
}

async function main({ only, device, peer, small = false, odd = false, torchCompile, json }: Options): Promise<void> {
  const [runtimes, devices] = await openDevices(device);
  const gpu = runtimes.flatMap((runtime) => runtime.devices).find(({ manifest }) => manifest.name === "nvptx");
  const machine = describeMachine(devices);
  // With `--json`, the table still shows how far the run has got.
  const show = json ? console.error : console.log;
  show(describeRun(machine));

  const session = new Session({
    devices,
    peers: new Peers(gpu?.manifest.architecture),
    wantedPeers: new Set(PEERS.filter(({ option }) => peer?.includes(option) ?? true).map(({ name }) => name)),
    small,
    odd,
    torchCompile,
    effort: small ? TOKEN : FULL,
    onRow: (row) => show(formatRow(row)),
  });
  function conclude(): void {
    const verdicts = small ? [] : judge(session.rows, machine.cores);
    show(["", ...verdicts.map(formatVerdict)].join("\n"));
    const run: Run = { arguments: process.argv.slice(2), machine, small, rows: session.rows, verdicts };
    if (json)
      console.log(
        JSON.stringify(run, (_, value) => (typeof value === "number" ? Number(value.toPrecision(5)) : value)),
      );
  }
  // A run takes minutes, so one that is stopped still gives the rows that it has.
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.once(signal, () => {
      conclude();
      process.stdout.write("", () => process.exit(1));
    });
  }

  const named = only?.flatMap((name) => GROUPS[name]?.map((each) => each.name) ?? [name]);
  for (const study of STUDIES.filter((each) => named?.includes(each.name) ?? !ON_REQUEST.includes(each))) {
    show();
    await study.run(session);
  }
  await Promise.all(runtimes.map((runtime) => runtime.close()));

  conclude();
  if (session.rows.some(({ status }) => status === "failed")) process.exitCode = 1;
}

const command = new Command("bench")
  .description(
    "Times offload-ts beside plain JavaScript, C with OpenMP, CUDA C++ and tuned libraries, and checks each result",
  )
  .addOption(
    new Option("--only <names...>", "run only these").choices([
      ...Object.keys(GROUPS),
      ...STUDIES.map(({ name }) => name),
    ]),
  )
  .option("--device <selectors...>", "run only on these devices")
  .addOption(
    new Option("--peer <names...>", "run only these peers").choices([...PEERS.map(({ option }) => option), "none"]),
  )
  .option("--small", "use tiny problems, to see that everything works")
  .option("--odd", "make every extent odd, such as 2047 by 2049")
  .option("--no-torch-compile", "time PyTorch only in eager mode, which starts sooner")
  .option("--json", "print the results as JSON")
  .parse();

try {
  await main(command.opts());
} catch (error) {
  if (!(error instanceof OffloadError)) throw error;
  command.error(error.message);
}
