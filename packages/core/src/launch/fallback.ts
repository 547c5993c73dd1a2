import type { Access, Program } from "../abi/program.ts";
import type { Steps } from "../awaitable.ts";
import type { DeviceState } from "../device/state.ts";
import { elementBytes } from "../elements.ts";
import { hasCode, OffloadError } from "../errors.ts";
import { NoFittingImage } from "../images/select.ts";
import { type AnyKernel, DEFINITION } from "../kernel.ts";
import { changedParts } from "../memory/changes.ts";
import { type HostRange, overlapGroups } from "../memory/host-buffer.ts";
import { hostOperand, type Operand } from "../memory/operand.ts";
import { viewOf } from "../memory/shared-array.ts";
import type { Storage } from "../memory/storage.ts";
import { download, scratch, snapshotOf, type Transfer, upload } from "../memory/transfer.ts";
import { type Operation, perform } from "../queue/operation.ts";
import type { Scheduler } from "../queue/scheduler.ts";
import { sentence } from "../wording.ts";
import { type Argument, isOperand } from "./arguments.ts";
import { imagesOf } from "./modules.ts";

interface Refused {
  readonly kernel: AnyKernel;
  readonly program: Program | undefined;
  readonly args: readonly Argument[];
  readonly access: readonly Access[];
}

/** With the bytes in which its changes are looked for. */
type Returned = Transfer & { readonly unit: 1 | 4 };

const warned = new WeakMap<AnyKernel, WeakSet<DeviceState>>();

/**
 * Runs a launch on the CPU, in its place in the queue of the device that refused it. Arrays that live on that device
 * are fetched, and what the kernel writes goes back there; `staged` is the storage that holds nothing worth fetching.
 */
export function* fallBack(
  queue: Scheduler,
  launch: Refused,
  staged: readonly Storage[],
  refusal: OffloadError,
  planOn: (scheduler: Scheduler, args: readonly Argument[]) => Operation,
): Steps<unknown> {
  const { device } = queue;
  const reason = sentence(refusal.message);
  const cpus = candidates(device, launch, refusal);
  const { args, fetched, returned } = moveToHost(launch, staged);
  yield queue.drain();
  yield* download(queue, fetched);
  // Another queue may be filling other parts of these arrays, so only what the kernel changes goes back.
  const snapshots = returned.map(({ host }) => snapshotOf(host));
  const refusals: string[] = [];
  for (const cpu of cpus) {
    // Planning writes into its operands.
    const standIn = planOn(cpu.sideQueue(), args.map(fresh));
    try {
      const result = yield* perform(standIn);
      announce(device, cpu, launch, reason);
      yield* upload(
        queue,
        returned.flatMap((transfer, at) => changedParts(transfer, snapshots[at]!, transfer.unit)),
      );
      return result;
    } catch (error) {
      if (standIn.failure === undefined) throw error;
      if (!hasCode(error, "UNSUPPORTED")) {
        announce(device, cpu, launch, reason);
        throw error;
      }
      refusals.push(`Nor can ${cpu.id}: ${sentence(error.message)}`);
    }
  }
  throw cannotRun(device, launch.kernel, refusal, refusals.join(" "));
}

/** The CPU devices to try, in order; throws where there is none. */
function candidates(device: DeviceState, { kernel, program }: Refused, refusal: OffloadError): DeviceState[] {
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
  if (able.length === 0 && program?.images?.every(({ format }) => format !== "wasm")) {
    advice = "To run on the CPU, a bundle needs the target wasm.";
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

function announce(device: DeviceState, cpu: DeviceState, { kernel, program }: Refused, reason: string): void {
  const { name } = kernel[DEFINITION];
  device.session.events.emit({ type: "fallback", device: device.id, kernel: name, to: cpu.id, reason });
  if (staysOnCpu(device, program)) return;
  const devices = warned.get(kernel) ?? new WeakSet();
  if (devices.has(device)) return;
  warned.set(kernel, devices.add(device));
  console.warn(`offload-ts: ${name} runs on ${cpu.id}, because ${device.id} cannot run it: ${reason}`);
}

function fresh(argument: Argument): Argument {
  return isOperand(argument) ? { ...argument, storage: undefined, span: undefined } : argument;
}

/** Gives the arrays that live on the device a place in host memory, overlapping as they do there. */
function moveToHost(
  { args, access }: Refused,
  staged: readonly Storage[],
): { args: Argument[]; fetched: Transfer[]; returned: Returned[] } {
  const moved = { args: [...args], fetched: [] as Transfer[], returned: [] as Returned[] };
  const resident = args.flatMap((operand, position) => {
    if (!isOperand(operand) || !livesOnDevice(operand, staged)) return [];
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
    const written = members.filter(({ position }) => access[position] === "readwrite");
    for (const group of overlapGroups(written)) {
      const isWide = group.members.every(({ operand }) => elementBytes(operand.type) >= 4);
      moved.returned.push({ ...transferOf(group), unit: isWide ? 4 : 1 });
    }
  }
  return moved;
}

/** Managed memory is on the host as much as on the device. */
function livesOnDevice({ storage, host, owner }: Operand, staged: readonly Storage[]): boolean {
  if (storage === undefined || staged.includes(storage)) return false;
  return host === undefined || storage !== owner.shared?.storage;
}
