/** Launches a kernel that we compiled. */
import type { AmdSignature } from "@offload-ts/codegen/amd";
import { planGrid } from "@offload-ts/compiler/grid";
import type { ArrayArgument, Awaitable, Launch } from "@offload-ts/core/plugin";
import type { FoundDevice } from "../discovery.ts";
import type { Address } from "../driver/api.ts";
import { LOG_COUNTER_BYTES, logBytes } from "../reports.ts";
import type { Stream } from "../stream.ts";
import { type ArgumentValue, arrayAddress, type Kernel } from "./kernel.ts";

/** How many teams of this size the GPU's compute units run at once. */
function residentTeams(
  { computeUnits, wavesPerUnit, waveSize }: FoundDevice,
  { threads: [x, y, z] }: AmdSignature,
): number {
  return computeUnits * Math.max(Math.floor(wavesPerUnit / Math.ceil((x * y * z) / waveSize)), 1);
}

function submit(
  kernel: Kernel,
  signature: AmdSignature,
  { entry, range, args, report, signal }: Launch<Address>,
  stream: Stream,
): void {
  const { device, reports } = stream;
  if (device.stopFlags.isRaised(signal)) return;
  stream.clearWords();
  const flag = device.stopFlags.hold(signal);
  if (signal) stream.hold(flag.release);
  const plan = planGrid(signature.layout, range, residentTeams(device.found, signature));
  const teams = plan.teams[0] * plan.teams[1] * plan.teams[2];
  const partials =
    signature.reductions.length > 0
      ? stream.borrow(device.scratch, 8 * teams * signature.reductions.length)
      : undefined;
  const log = signature.logLineWords > 0 ? stream.borrow(device.scratch, logBytes(signature)) : undefined;
  log?.bytes.fill(0, 0, logBytes(signature));

  const argumentFor = (slot: AmdSignature["slots"][number]): ArgumentValue => {
    switch (slot.what) {
      case "address":
        return arrayAddress(
          device,
          args[slot.param] as ArrayArgument<Address>,
          signature.alignment,
          entry.access[slot.param] === "readwrite",
        );
      case "length":
        return (args[slot.param] as ArrayArgument).length;
      case "scalar": {
        const value = (args[slot.param] ?? plan.scalars[slot.param - args.length]) as number;
        return slot.type === "u32" ? value : { real: value };
      }
      case "zero":
        return 0;
      case "errorWord":
        return stream.errorWord;
      case "stopFlag":
        return flag.block.address;
      case "stopId":
        return flag.id;
      case "pollInterval":
        return device.pollInterval;
      case "faultRecord":
        return reports.faultRecord.address;
      case "tag":
        return reports.nextTag;
      case "partials":
        return partials!.address;
      case "logCounter":
        return log!.address;
      case "logLines":
        return log!.address + LOG_COUNTER_BYTES;
    }
  };
  kernel.dispatch(stream, entry.name, plan.teams, signature.threads, 0, signature.slots.map(argumentFor));
  if (signature.canFault || partials || log)
    reports.expect({ batch: stream.batch, signature, report, teams, partials, log, flag });
}

export function launchGenerated(
  kernel: Kernel,
  signature: AmdSignature,
  launch: Launch<Address>,
  stream: Stream,
): Awaitable<void> {
  const needsScratch = signature.reductions.length > 0 || signature.logLineWords > 0;
  if (!needsScratch || stream.device.scratch.hasRoom) return submit(kernel, signature, launch, stream);
  return stream.drain().then(() => submit(kernel, signature, launch, stream));
}
