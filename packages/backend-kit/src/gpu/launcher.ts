import { type SlotSource, STREAM_WORDS } from "@offload-ts/codegen/gpu";
import { type GridPlan, planGrid } from "@offload-ts/compiler/grid";
import { type ArrayArgument, type Dim3, type Entry, type Launch, OffloadError } from "@offload-ts/core/plugin";
import type { Address } from "./block-pool.ts";
import type { GpuDevice } from "./device.ts";
import { checkAddresses, type EntryParam, matchEntry } from "./entries.ts";
import type { GpuDispatch, GpuKernel, GpuModule, GpuSignature } from "./module.ts";
import type { StopFlag } from "./stop-flags.ts";
import type { GpuStream } from "./stream.ts";
import { LOG_COUNTER_BYTES, logBytes, type StreamReports } from "./stream-reports.ts";
import { fill } from "./transfer.ts";

/** A parameter's place in the block. `param` is the argument or the scalar of the grid's plan that it takes. */
interface Field {
  readonly what: SlotSource["what"];
  readonly param: number;
  readonly offset: number;
  readonly bytes: number;
  readonly isReal: boolean;
}

type Hidden = Exclude<SlotSource["what"], "address" | "length" | "scalar" | "zero" | "pollInterval">;

const ZERO = new Uint8Array(4);

/** Stores an integer of 1, 2, 4 or 8 bytes, little-endian, without making a bigint. */
export function storeInteger(view: DataView, offset: number, bytes: number, value: number): void {
  if (bytes === 8) view.setUint32(offset + 4, Math.floor(value / 2 ** 32), true);
  if (bytes >= 4) view.setUint32(offset, value, true);
  else if (bytes === 2) view.setUint16(offset, value, true);
  else view.setUint8(offset, value);
}

/** An entry from elsewhere takes the user's arguments and range as they are, and reports nothing. */
function foreignSignature({ params }: Entry): GpuSignature {
  const slots = params.map(({ array, type }, param) =>
    array ? ({ what: "address", param, type: "u64" } as const) : ({ what: "scalar", param, type } as const),
  );
  const reports = { canFault: false, reductions: [], logLineWords: 0 };
  return { layout: { kind: "teams" }, threads: [1, 1, 1], slots, alignment: 1, ...reports };
}

/** Launches one entry of one module. One parameter block serves all launches, and each stores only what may differ. */
export class Launcher {
  readonly #device: GpuDevice;
  readonly #kernel: GpuKernel;
  readonly #signature: GpuSignature;
  /** Undefined for a generated kernel. */
  readonly #foreignParams: readonly EntryParam[] | undefined;
  readonly #params: Uint8Array;
  readonly #view: DataView;
  readonly #addresses: readonly Field[];
  readonly #lengths: readonly Field[];
  readonly #scalars: readonly Field[];
  readonly #planScalars: readonly Field[];
  readonly #hidden: Readonly<Partial<Record<Hidden, Field>>>;
  readonly #residentTeams: number;
  #range: Dim3 = [0, 0, 0];
  #plan: GridPlan | undefined;

  constructor(device: GpuDevice, module: GpuModule, generated: GpuSignature | undefined, entry: Entry) {
    const signature = generated ?? foreignSignature(entry);
    const [symbol, places] = generated
      ? [...module.contents.entries][0]!
      : [entry.name, matchEntry(module.contents, entry)];
    const fields = signature.slots.map((slot, at): Field => {
      const { offset, bytes } = places[at]!;
      const isReal = slot.type === "f32" || slot.type === "f64";
      return { what: slot.what, param: "param" in slot ? slot.param : -1, offset, bytes, isReal };
    });
    const all = (what: Field["what"]): Field[] => fields.filter((field) => field.what === what);
    const argumentCount = entry.params.length;

    this.#device = device;
    this.#kernel = module.kernel(symbol, entry.name);
    this.#signature = signature;
    this.#foreignParams = generated ? undefined : places;
    this.#view = new DataView(new ArrayBuffer(Math.max(0, ...places.map(({ offset, bytes }) => offset + bytes))));
    this.#params = new Uint8Array(this.#view.buffer);
    this.#addresses = all("address");
    this.#lengths = all("length");
    this.#scalars = all("scalar").filter(({ param }) => param < argumentCount);
    this.#planScalars = all("scalar").flatMap((field) =>
      field.param < argumentCount ? [] : { ...field, param: field.param - argumentCount },
    );
    const [errorWord, stopFlag, stopId] = [all("errorWord")[0], all("stopFlag")[0], all("stopId")[0]];
    const [faultRecord, tag, partials] = [all("faultRecord")[0], all("tag")[0], all("partials")[0]];
    const [logLines, logCounter] = [all("logLines")[0], all("logCounter")[0]];
    this.#hidden = { errorWord, stopFlag, stopId, faultRecord, tag, partials, logLines, logCounter };
    this.#store(all("pollInterval")[0], device.pollInterval);

    const { threads, sharedBytes = 0 } = signature;
    this.#checkTeam(entry, threads, sharedBytes);
    this.#residentTeams = generated ? this.#kernel.residentTeams(volume(threads), sharedBytes) : 0;
  }

  /** False when the launch's reports would grow the pinned pool past its cap. */
  hasRoom(range: Dim3): boolean {
    const { reductions, logLineWords } = this.#signature;
    const { pinned } = this.#device;
    if (reductions.length > 0 && !pinned.hasRoom(8 * reductions.length * volume(this.#teamsFor(range)))) return false;
    return logLineWords === 0 || pinned.hasRoom(logBytes(this.#signature));
  }

  /** How many partial results each reduction has for a range. */
  partialCount(range: Dim3): number {
    return volume(this.#teamsFor(range));
  }

  /** With `partials`, the partial results go to that device memory and are not reported. */
  launch(launch: Launch<Address>, stream: GpuStream, partials?: Address): void {
    const writesHost = this.#storeArguments(launch);
    if (this.#foreignParams === undefined) this.#launchGenerated(launch, stream, partials);
    else {
      this.#checkForeign(launch);
      const { range, threads, sharedBytes } = launch;
      if (launch.cooperative) stream.launchCooperative(this.#kernel, range, threads!, sharedBytes, this.#params);
      else stream.launch(this.#kernel, range, threads!, sharedBytes, this.#params);
    }
    if (writesHost) stream.noteHostWrite();
  }

  /** The launch as a node of a graph, which has words and a stop flag of its own. It must not log. */
  encode(launch: Launch<Address>, reports: StreamReports, flag: StopFlag, tag: number, partials: Address): GpuDispatch {
    const kernel = this.#kernel;
    this.#storeArguments(launch);
    if (this.#foreignParams !== undefined) {
      this.#checkForeign(launch);
      const { range: teams, threads, sharedBytes } = launch;
      return { kernel, teams, threads: threads!, sharedBytes, params: this.#params.slice() };
    }
    const { threads, sharedBytes = 0 } = this.#signature;
    const teams = this.#teamsFor(launch.range);
    this.#storeReporting(reports, flag, tag, partials);
    return { kernel, teams, threads, sharedBytes, params: this.#params.slice() };
  }

  #checkForeign(launch: Launch<Address>): void {
    this.#checkTeam(launch.entry, launch.threads!, launch.sharedBytes);
    checkAddresses(this.#foreignParams!, launch);
    if (launch.cooperative) this.#checkResident(launch);
  }

  #checkResident({ entry, range, threads, sharedBytes }: Launch<Address>): void {
    const most = this.#kernel.residentTeams(volume(threads!), sharedBytes);
    if (volume(range) <= most) return;
    throw new OffloadError(
      "ARGUMENT",
      `The cooperative launch of "${entry.name}" has ${volume(range)} teams, but the device holds ${most} of that ` +
        "size at once. Launch at most that many, and loop over the work.",
    );
  }

  /** Says whether the kernel may write a user's array in place. */
  #storeArguments({ entry, args }: Launch<Address>): boolean {
    let writesHost = false;
    for (const field of this.#addresses) {
      const array = args[field.param] as ArrayArgument<Address>;
      const { span } = array;
      this.#store(field, span === undefined ? this.#addressInPlace(array) : span.memory + span.offset);
      writesHost ||= span === undefined && entry.access[field.param] === "readwrite";
    }
    for (const field of this.#lengths) this.#store(field, (args[field.param] as ArrayArgument).length);
    for (const field of this.#scalars) {
      const value = args[field.param] as number | bigint;
      if (typeof value === "bigint") this.#storeBits(field, value);
      else this.#store(field, value);
    }
    return writesHost;
  }

  #storeReporting(reports: StreamReports, flag: StopFlag, tag: number, partials: Address | undefined): void {
    const hidden = this.#hidden;
    this.#store(hidden.errorWord, reports.words);
    this.#store(hidden.stopFlag, flag.block.address);
    this.#store(hidden.stopId, flag.id);
    this.#store(hidden.faultRecord, reports.faultRecord.address);
    this.#store(hidden.tag, tag);
    if (partials !== undefined) this.#store(hidden.partials, partials);
  }

  #launchGenerated({ range, report, signal }: Launch<Address>, stream: GpuStream, onDevice?: Address): void {
    const { pinned, stopFlags, hasHostAtomics } = this.#device;
    if (stopFlags.isRaised(signal)) return;
    const signature = this.#signature;
    const { reductions, logLineWords } = signature;
    const { reports } = stream;
    if (!reports.areWordsZeroed) fill(stream, reports.words, ZERO, STREAM_WORDS.end);
    reports.areWordsZeroed = true;

    const grid = this.#teamsFor(range);
    const teams = volume(grid);
    const tag = reports.nextTag();
    const flag = signal === undefined ? stopFlags.common : stream.hold(stopFlags.acquire(signal));
    const reportsPartials = reductions.length > 0 && onDevice === undefined;
    const partials = reportsPartials ? stream.hold(pinned.take(8 * reductions.length * teams)) : undefined;
    const log = logLineWords > 0 ? stream.hold(pinned.take(logBytes(signature))) : undefined;
    const hidden = this.#hidden;
    this.#storeReporting(reports, flag, tag, partials?.address ?? onDevice);
    if (log !== undefined) {
      log.bytes.fill(0, 0, logBytes(signature));
      this.#store(hidden.logLines, log.address + LOG_COUNTER_BYTES);
      this.#store(hidden.logCounter, hasHostAtomics ? log.address : reports.logCounter);
      if (!hasHostAtomics) fill(stream, reports.logCounter, ZERO, LOG_COUNTER_BYTES);
    }

    stream.launch(this.#kernel, grid, signature.threads, signature.sharedBytes ?? 0, this.#params);
    if (signature.canFault || partials !== undefined || log !== undefined) {
      reports.expect({ batch: stream.batch, tag, signature, report, flag, teams, partials, log, linesRead: 0 });
    }
    if (log !== undefined && !hasHostAtomics) stream.download(log, reports.logCounter, LOG_COUNTER_BYTES);
  }

  /** The grid for a range. The plan's scalars stay in the block until the range changes. */
  #teamsFor(range: Dim3): Dim3 {
    const last = this.#range;
    if (range[0] !== last[0] || range[1] !== last[1] || range[2] !== last[2]) {
      this.#plan = planGrid(this.#signature.layout, range, this.#residentTeams);
      this.#range = [...range];
      for (const field of this.#planScalars) this.#store(field, this.#plan.scalars[field.param]!);
    }
    return this.#plan!.teams;
  }

  #store(field: Field | undefined, value: number): void {
    if (field === undefined) return;
    if (!field.isReal) storeInteger(this.#view, field.offset, field.bytes, value);
    else if (field.bytes === 4) this.#view.setFloat32(field.offset, value, true);
    else this.#view.setFloat64(field.offset, value, true);
  }

  /** A 64-bit integer, or all of a struct. */
  #storeBits({ offset, bytes }: Field, value: bigint): void {
    if (bytes === 8) this.#view.setBigUint64(offset, value, true);
    else for (let at = 0; at < bytes; at++) this.#params[offset + at] = Number((value >> BigInt(8 * at)) & 0xffn);
  }

  #addressInPlace({ host, length }: ArrayArgument): Address {
    const { alignment } = this.#signature;
    const address = host === undefined || length === 0 ? 0 : this.#device.addressOf(host);
    if (address % alignment === 0) return address;
    throw new OffloadError(
      "UNSUPPORTED",
      `An array's buffer does not start at a multiple of ${alignment} bytes, so the GPU cannot use it in place. ` +
        'Copy it into a new typed array, or set memory: "copy".',
    );
  }

  #checkTeam({ name }: Entry, threads: Dim3, sharedBytes: number): void {
    const { maxThreads, maxSharedBytes } = this.#kernel;
    if (volume(threads) > maxThreads) {
      const problem = `${volume(threads)} threads in a team, but its registers or launch bounds allow ${maxThreads}`;
      throw new OffloadError("ARGUMENT", `"${name}" was launched with ${problem}. Use smaller teams.`);
    }
    if (sharedBytes > maxSharedBytes) {
      const problem = `${sharedBytes} bytes of sharedBytes, but its own team memory leaves ${maxSharedBytes}`;
      throw new OffloadError("ARGUMENT", `"${name}" was launched with ${problem}. Ask for fewer.`);
    }
  }
}

function volume(extents: Dim3): number {
  return extents[0] * extents[1] * extents[2];
}
