import { ENTRY_NAME, type Signature, type Slot, type StopFlag } from "@offload-ts/codegen/ptx";
import { type GridPlan, planGrid } from "@offload-ts/compiler/grid";
import type { ArrayArgument, Awaitable, Dim3, Launch } from "@offload-ts/core/plugin";
import type { Context } from "../context.ts";
import type { Address, Handle } from "../driver/api.ts";
import { type Operation, partialBytes, tagOf } from "../in-flight.ts";
import { LogReader } from "../log-reader.ts";
import type { Block } from "../memory/pinned-pool.ts";
import { download } from "../memory/transfer.ts";
import type { Module } from "../module.ts";
import type { Stream } from "../stream.ts";
import { allowSharedBytes, type Launcher, writesHost } from "./launcher.ts";
import { arrayAddress, ParamBlock } from "./param-block.ts";

/** Launches a kernel that we compiled. */
export class GeneratedLauncher implements Launcher {
  readonly #context: Context;
  readonly #signature: Signature;
  readonly #fn: Handle;
  readonly #params: ParamBlock;
  /** How many of its teams the GPU runs at once. */
  readonly #residentTeams: number;
  readonly #reports: boolean;
  #planned: Dim3 = [0, 0, 0];
  #plan: GridPlan | undefined;

  constructor(module: Module, signature: Signature) {
    const context = module.device.context;
    const { threads, sharedBytes } = signature;
    this.#context = context;
    this.#signature = signature;
    this.#fn = module.function(ENTRY_NAME);
    this.#params = new ParamBlock(signature.paramBytes);
    this.#reports = signature.canFault || signature.reductions.length > 0 || signature.logLineWords > 0;
    if (sharedBytes > 0) allowSharedBytes(context, this.#fn, sharedBytes);
    const teamSize = threads[0] * threads[1] * threads[2];
    const perMultiprocessor = context.get("cuOccupancyMaxActiveBlocksPerMultiprocessor", (out) =>
      context.driver.cuOccupancyMaxActiveBlocksPerMultiprocessor(out, this.#fn, teamSize, sharedBytes),
    );
    this.#residentTeams = Math.max(1, perMultiprocessor) * context.found.attributes.MULTIPROCESSOR_COUNT;
  }

  launch(launch: Launch<Address>, stream: Stream): Awaitable<void> {
    const plan = this.#planFor(launch.range);
    if (this.#hasRoom(plan, stream)) this.#submit(launch, plan, stream);
    else return this.#submitLater(launch, plan, stream);
  }

  #planFor(range: Dim3): GridPlan {
    const planned = this.#planned;
    if (this.#plan === undefined || range[0] !== planned[0] || range[1] !== planned[1] || range[2] !== planned[2]) {
      this.#plan = planGrid(this.#signature.layout, range, this.#residentTeams);
      this.#planned = [range[0], range[1], range[2]];
    }
    return this.#plan;
  }

  #hasRoom(plan: GridPlan, { device }: Stream): boolean {
    const { reductions, logLineWords } = this.#signature;
    if (reductions.length > 0 && !device.pinned.hasRoom(partialBytes(reductions.length, teamCount(plan)))) return false;
    return logLineWords === 0 || device.pinned.hasRoom(LogReader.bytesFor(logLineWords));
  }

  async #submitLater(launch: Launch<Address>, plan: GridPlan, stream: Stream): Promise<void> {
    await stream.drain();
    while (stream.device.quiet.gate !== undefined) await stream.device.quiet.gate;
    this.#submit(launch, plan, stream);
  }

  #submit(launch: Launch<Address>, plan: GridPlan, stream: Stream): void {
    const { signal } = launch;
    if (stream.device.stopFlags.isRaised(signal)) return;
    const operation = this.#reports || signal ? this.#prepareReports(launch, plan, stream) : undefined;
    const { slots, threads, sharedBytes } = this.#signature;
    const context = this.#context;
    const flag = operation?.flag ?? stream.device.stopFlags.common;
    for (let position = 0; position < slots.length; position++) {
      const slot = slots[position]!;
      this.#params.set(slot.offset, slot.type, this.#valueOf(slot, launch, plan, stream, flag, operation));
    }

    const log = operation?.log;
    if (log !== undefined) {
      context.check(context.enter().cuMemsetD32Async(stream.logCounter, 0, 2, stream.handle), "cuMemsetD32Async");
    }
    stream.launch(launch.entry.name, this.#fn, plan.teams, threads, sharedBytes, this.#params.bytes);
    if (operation !== undefined) operation.report = launch.report;
    if (writesHost(launch, stream)) stream.noteHostWrite();
    if (log !== undefined) {
      download(stream, log.block.bytes, stream.logCounter, 8);
      stream.inFlight.follow(log);
    }
  }

  /** The stream owns the blocks from the start, so that it gives them back whatever fails. */
  #prepareReports({ report, signal }: Launch<Address>, plan: GridPlan, stream: Stream): Operation {
    const { reductions, logLineWords } = this.#signature;
    const { pinned, stopFlags } = stream.device;
    const operation = stream.inFlight.add();
    operation.flag = stopFlags.hold(signal);
    if (reductions.length > 0) {
      operation.reductions = reductions;
      operation.teams = teamCount(plan);
      operation.block = pinned.take(partialBytes(reductions.length, operation.teams));
    }
    if (logLineWords > 0) {
      operation.log = new LogReader(pinned.take(LogReader.bytesFor(logLineWords)), logLineWords, report);
    }
    return operation;
  }

  #valueOf(
    slot: Slot,
    { args }: Launch<Address>,
    plan: GridPlan,
    stream: Stream,
    flag: StopFlag<Block>,
    operation?: Operation,
  ): number {
    switch (slot.what) {
      case "address":
        return arrayAddress(
          this.#context.driver,
          args[slot.param] as ArrayArgument<Address>,
          this.#signature.alignment,
        );
      case "length":
        return (args[slot.param] as ArrayArgument).length;
      case "scalar":
        return slot.param < args.length ? (args[slot.param] as number) : plan.scalars[slot.param - args.length]!;
      case "zero":
        return 0;
      case "errorWord":
        return stream.errorWord;
      case "stopFlag":
        return flag.block.address;
      case "stopId":
        return flag.id;
      case "pollInterval":
        return stream.device.pollInterval;
      case "faultRecord":
        return stream.faultRecord.address;
      case "tag":
        return tagOf(operation!.serial);
      case "partials":
        return operation!.block!.address;
      case "logLines":
        return operation!.log!.address;
      case "logCounter":
        return stream.logCounter;
    }
  }
}

function teamCount({ teams }: GridPlan): number {
  return teams[0] * teams[1] * teams[2];
}
