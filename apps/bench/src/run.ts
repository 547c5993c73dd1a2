/** What `--json` prints. */
import { spawnSync } from "node:child_process";
import { availableParallelism, cpus } from "node:os";
import type { Device } from "offload-ts";
import { nameOf, type Row } from "./session.ts";
import type { Verdict } from "./targets.ts";

export interface Machine {
  readonly processor: string;
  readonly cores: number;
  /** Each with its version. */
  readonly tools: readonly string[];
  readonly devices: readonly { readonly name: string; readonly description: string }[];
}

export interface Run {
  /** What a reader of a recorded run should know of it. The command writes none. */
  readonly note?: string;
  readonly arguments: readonly string[];
  readonly machine: Machine;
  readonly small: boolean;
  readonly rows: readonly Row[];
  readonly verdicts: readonly Verdict[];
}

function versionOf(name: string, [program, ...args]: readonly [string, ...string[]]): string[] {
  const [version] = /\d+\.\d+(\.\d+)?/.exec(spawnSync(program, args, { encoding: "utf8" }).stdout ?? "") ?? [];
  return version === undefined ? [] : [`${name} ${version}`];
}

export function describeMachine(devices: readonly Device[]): Machine {
  const tools = [`Node ${process.versions.node}`, ...versionOf("gcc", ["gcc", "-dumpfullversion"])];
  if (devices.some(({ manifest }) => manifest.name === "nvptx")) {
    tools.push(...versionOf("nvcc", ["nvcc", "--version"]));
    tools.push(...versionOf("driver", ["nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader"]));
  }
  return {
    processor: cpus()[0]?.model ?? "an unknown processor",
    cores: availableParallelism(),
    tools,
    devices: devices.map((each) => ({ name: nameOf(each), description: each.manifest.description })),
  };
}

export function describeRun({ processor, cores, tools, devices }: Machine): string {
  const lines = devices.map(({ name, description }) => `${name}: ${description}`);
  return [`${processor}, ${cores} cores; ${tools.join(", ")}`, ...lines].join("\n");
}
