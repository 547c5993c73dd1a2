import { Command } from "commander";
import type { Device, Runtime } from "offload-ts";
import { gravity } from "../demo/gravity.ts";
import { mandelbrot } from "../demo/mandelbrot.ts";
import { bestTime, type Sample } from "../demo/sample.ts";
import { waves } from "../demo/waves.ts";
import { describeError, EXIT, examples, indent, printSkipped } from "../output.ts";
import { title, withRuntime } from "../runtime.ts";

export function demoCommand(): Command {
  return new Command("demo")
    .description("run sample kernels on each device, check them against plain JavaScript, and print the speed-ups")
    .option("--device <selector>", "run on this device only")
    .addHelpText("after", examples("offload demo", "offload demo --device cpu:wasm"))
    .action(({ device }: { device?: string }) => withRuntime({ device }, (runtime) => run(runtime, device)));
}

interface Baseline {
  sample: Sample;
  milliseconds: number;
}

async function run(runtime: Runtime, selector: string | undefined): Promise<void> {
  // With no device at all, asking for the default one gives the error that explains why.
  const devices = selector === undefined && runtime.devices.length > 0 ? runtime.devices : [runtime.device(selector)];
  console.log("Each kernel runs as plain JavaScript on one core, then on each device, and the answers are compared.");
  console.log("Times are the best of a few runs. They include copying the arrays, but not compiling.\n");

  let fullSize: Baseline[] | undefined;
  for (const device of devices) {
    console.log(title(device));
    console.log(row("", "JavaScript", "device", "speed-up", "answer"));
    // A simulator is slow, so it gets a small share of the work.
    if (!device.manifest.simulated) fullSize ??= await baselines(1);
    for (const baseline of device.manifest.simulated ? await baselines(1 / 16) : fullSize!) {
      if (!(await compare(baseline, device))) process.exitCode = EXIT.failed;
    }
    console.log();
  }
  if (selector === undefined) printSkipped(runtime);
}

async function baselines(scale: number): Promise<Baseline[]> {
  const list: Baseline[] = [];
  for (const sample of [mandelbrot(scale), gravity(scale), waves(scale)]) {
    list.push({ sample, milliseconds: await bestTime(sample.plain, 2) });
  }
  return list;
}

/** Prints one row, and says whether the device's answer was right. */
async function compare({ sample, milliseconds }: Baseline, device: Device): Promise<boolean> {
  try {
    const right = await sample.check(device);
    const time = await bestTime(() => sample.run(device), device.manifest.simulated ? 1 : 5);
    const speedUp = right && !device.manifest.simulated ? `${(milliseconds / time).toFixed(1)}x` : "-";
    const times = [milliseconds, time].map((value) => `${value.toFixed(value < 10 ? 2 : 1)} ms`);
    console.log(row(sample.name, ...times, speedUp, right ? "agrees" : "WRONG"));
    return right;
  } catch (error) {
    console.log(`${row(sample.name, "-", "-", "-", "FAILED")}\n${indent(describeError(error), 4)}`);
    return false;
  }
}

function row(name: string, ...cells: string[]): string {
  return `  ${name.padEnd(32)}${cells.map((cell) => cell.padStart(11)).join("")}`;
}
