/** The kit's built-in kernels on WebGPU, and the launch whose reduction they finish. */
import { Builtins, type FinisherShape, finisherFor, finishingLaunch } from "@offload-ts/backend-kit/builtins";
import type { WgslKernel } from "@offload-ts/codegen/wgsl";
import { STATUS } from "@offload-ts/codegen/wgsl/signature";
import type { Launch, Program, Report, Total } from "@offload-ts/core/plugin";
import type { Device } from "../device.ts";
import type { Memory } from "../memory/memory.ts";
import type { Stream } from "../stream.ts";
import { GeneratedModule } from "./generated.ts";

export type Compile = (device: Device, program: Program) => Promise<WgslKernel>;

export const FINISHER: FinisherShape = { threads: 64, unrolls: false };

/** They hold nothing that needs giving back. */
const builtinsByDevice = new WeakMap<Device, Builtins<GeneratedModule>>();

export function builtinsOf(device: Device, compile: Compile): Builtins<GeneratedModule> {
  let builtins = builtinsByDevice.get(device);
  if (builtins === undefined) {
    builtins = new Builtins(async (program) => new GeneratedModule(device, await compile(device, program)));
    builtinsByDevice.set(device, builtins);
  }
  return builtins;
}

/** The finishers read the partial results where the kernel leaves them, in the stream's status buffer. */
export async function launchInto(
  compile: Compile,
  module: GeneratedModule,
  launch: Launch<Memory>,
  totals: readonly Total<Memory>[],
  stream: Stream,
): Promise<void> {
  const builtins = builtinsOf(stream.device, compile);
  const { types, count } = module.partialsOf(launch.range);
  const finishers = totals.map((total) => finisherFor(total, { types, count }, FINISHER));
  await builtins.load(finishers);
  await module.launch({ ...launch, report: withoutPartials(launch.report) }, stream);
  const { memory, lastPartials } = stream.status;
  for (const [at, total] of totals.entries()) {
    const finisher = finishers[at]!;
    const partials = { memory, offset: 0, bytes: memory.bytes };
    const finishing = finishingLaunch(finisher, total, partials, STATUS.reports + lastPartials, count);
    await builtins.moduleOf(finisher).launch(finishing, stream);
  }
}

function withoutPartials(report: Report): Report {
  return {
    fault: (site, low, high) => report.fault(site, low, high),
    partials: () => {},
    log: (site, words) => report.log(site, words),
    dropped: (lines) => report.dropped(lines),
  };
}
