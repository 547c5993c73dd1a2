/** Runs on the CPU what a device has refused. */
import { CPU_FORMAT } from "@offload-ts/formats";
import type { Program } from "../../abi/program.ts";
import type { Steps } from "../../awaitable.ts";
import { elementBytes, viewOf } from "../../elements.ts";
import { hasCode, OffloadError } from "../../errors.ts";
import { NoFittingImage } from "../../images/select.ts";
import { type AnyKernel, DEFINITION } from "../../kernel.ts";
import { changedParts } from "../../memory/changes.ts";
import type { DeviceState } from "../../memory/device.ts";
import { type HostRange, overlapGroups } from "../../memory/host-buffer.ts";
import { imagesOf } from "../../memory/modules.ts";
import { hostOperand } from "../../memory/operand.ts";
import { download, scratch, snapshotOf, type Transfer, upload } from "../../memory/transfer.ts";
import { sentence } from "../../messages.ts";
import { unsubscribe } from "../../scheduler/abort.ts";
import { type Command, EFFECTS, Operation, perform } from "../../scheduler/operation.ts";
import { type Argument, factsOf } from "./arguments.ts";
import { isArray, type Placed, type PlacedArgument } from "./placement.ts";
import type { LaunchCall, Plan } from "./plan.ts";

/** With the bytes in which its changes are looked for. */
type Returned = Transfer & { readonly unit: 1 | 4 };

const warned = new WeakMap<AnyKernel, WeakSet<DeviceState>>();

/**
 * Runs a launch on the CPU, in its place in the queue of the device that refused it. Arrays that live on that device
 * are fetched, and what the kernel writes goes back there.
 */
export function* fallBack(
  operation: Operation,
  plan: Plan,
  placed: readonly PlacedArgument[],
  refusal: OffloadError,
  planOn: (cpu: DeviceState, call: LaunchCall) => Command,
): Steps<unknown> {
  const { queue } = operation;
  candidates(plan, refusal);
  yield queue.drain();
  operation.engaged = "generated";
  const { args, fetched, returned } = moveToHost(placed);
  yield* download(queue, fetched);
  // Another queue may be filling other parts of these arrays, so only what the kernel changes goes back.
  const snapshots = returned.map(({ host }) => snapshotOf(host));
  const result = yield* onFirstAbleCpu(plan, refusal, function* (cpu) {
    const standIn = new Operation(
      cpu.sideQueue(),
      planOn(cpu, { kernel: plan.kernel, shape: plan.shape, args, facts: factsOf(plan.shape, args) }),
    );
    standIn.signal = operation.signal;
    standIn.seed = operation.seed;
    try {
      return yield* perform(standIn);
    } finally {
      if (!hasCode(standIn.failure?.error, "UNSUPPORTED")) announce(plan, cpu, sentence(refusal.message));
    }
  });
  unsubscribe(operation);
  yield* upload(
    queue,
    returned.flatMap((transfer, at) => changedParts(transfer, snapshots[at]!, transfer.unit)),
  );
  return result;
}

export function* onFirstAbleCpu<T>(plan: Plan, refusal: OffloadError, work: (cpu: DeviceState) => Steps<T>): Steps<T> {
  const refusals: string[] = [];
  for (const cpu of candidates(plan, refusal)) {
    try {
      return yield* work(cpu);
    } catch (error) {
      if (!hasCode(error, "UNSUPPORTED")) throw error;
      refusals.push(`Nor can ${cpu.id}: ${sentence(error.message)}`);
    }
  }
  throw cannotRun(plan.device, plan.kernel, refusal, refusals.join(" "));
}

/** The CPU devices to try, in order; throws where there is none. */
function candidates({ device, kernel, program }: Plan, refusal: OffloadError): DeviceState[] {
  const { policy, devices } = device.session;
  const images = imagesOf(kernel, program);
  const cpus = devices.filter(
    (other) => other !== device && other.manifest.kind === "cpu" && !other.manifest.simulated,
  );
  const able = cpus.filter(
    ({ manifest }) => images === undefined || images.some(({ format }) => manifest.imageFormats.includes(format)),
  );
  if ((policy !== "mandatory" || staysOnCpu(device, program)) && able.length > 0) return able;
  let advice = "";
  if (able.length > 0) advice = 'The policy is "mandatory", so it does not fall back to the CPU.';
  else if (images === undefined && device.manifest.kind !== "cpu") {
    advice = 'There is no CPU device to fall back to: add "cpu" to the plugins, or see why it is in runtime.skipped.';
  }
  if (able.length === 0 && program?.images?.every(({ format }) => format !== CPU_FORMAT)) {
    advice = `To run on the CPU, a bundle needs the target ${CPU_FORMAT}.`;
  }
  throw cannotRun(device, kernel, refusal, advice);
}

/** A bundle's code for the CPU is WebAssembly, whichever CPU device was asked. That is no reason to warn or refuse. */
function staysOnCpu(device: DeviceState, program: Program | undefined): boolean {
  return device.manifest.kind === "cpu" && program?.images !== undefined;
}

function cannotRun(device: DeviceState, kernel: AnyKernel, refusal: OffloadError, advice: string): OffloadError {
  const message = `${device.id} cannot run ${kernel[DEFINITION].name}: ${sentence(refusal.message)} ${advice}`;
  const code = refusal instanceof NoFittingImage ? "IMAGE" : "UNSUPPORTED";
  return new OffloadError(code, message.trimEnd(), { cause: refusal });
}

function announce({ device, kernel, program }: Plan, cpu: DeviceState, reason: string): void {
  const { name } = kernel[DEFINITION];
  device.session.events.emit({ type: "fallback", device: device.id, kernel: name, to: cpu.id, reason });
  if (staysOnCpu(device, program)) return;
  const devices = warned.get(kernel) ?? new WeakSet();
  if (devices.has(device)) return;
  warned.set(kernel, devices.add(device));
  console.warn(`offload-ts: ${name} runs on ${cpu.id}, because ${device.id} cannot run it: ${reason}`);
}

/** Gives the arrays that live on the device a place in host memory, overlapping as they do there. */
function moveToHost(args: readonly PlacedArgument[]): { args: Argument[]; fetched: Transfer[]; returned: Returned[] } {
  // A placed array has all that an operand has.
  const moved = { args: [...args] as Argument[], fetched: [] as Transfer[], returned: [] as Returned[] };
  const resident = args.flatMap((operand, position) => {
    if (!isArray(operand) || !livesOnDevice(operand)) return [];
    return [{ owner: operand.storage!, start: operand.start, end: operand.end, operand, position }];
  });
  for (const { owner: storage, start, end, members } of overlapGroups(resident)) {
    // Each view needs its own alignment in the copy too.
    const origin = start - (start % 16);
    const { owner } = scratch(end - origin);
    const transferOf = (range: Omit<HostRange, "owner">): Transfer => ({
      host: { owner, start: range.start - origin, end: range.end - origin },
      storage,
      at: range.start,
    });
    moved.fetched.push(transferOf({ start, end }));
    for (const { operand, position } of members) {
      const view = viewOf(operand.type, owner.buffer, operand.start - origin, operand.length);
      moved.args[position] = hostOperand(view, operand.type, "A copy");
    }
    const written = members.filter(({ operand }) => EFFECTS[operand.effect].writes);
    for (const group of overlapGroups(written)) {
      const isWide = group.members.every(({ operand }) => elementBytes(operand.type) >= 4);
      moved.returned.push({ ...transferOf(group), unit: isWide ? 4 : 1 });
    }
  }
  return moved;
}

/** Managed memory is on the host as much as on the device. */
function livesOnDevice({ storage, resource }: Placed): boolean {
  return storage !== undefined && storage === resource;
}
