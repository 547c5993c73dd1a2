/** Commands as the nodes of a plugin's graph. */
import type { GraphNode, LaunchNode } from "../../abi/graph.ts";
import type { Launch, Report, Span } from "../../abi/launch.ts";
import type { Steps } from "../../awaitable.ts";
import type { DeviceState } from "../../memory/device.ts";
import type { DeviceOperand, Operand } from "../../memory/operand.ts";
import { Storage } from "../../memory/storage.ts";
import type { Command, Operation } from "../../scheduler/operation.ts";
import { overlaps } from "../../scheduler/undecided.ts";
import { DenseTransfer } from "../copy.ts";
import { StoredReduction, storedBytes } from "../launch/into.ts";
import { KernelLaunch } from "../launch/launch.ts";
import { planPasses } from "../launch/passes.ts";
import { withSeed } from "../launch/seed.ts";
import type { RecordedCall, RecordedLaunch } from "./calls.ts";

/** A recorded call, and its command. */
export interface Step {
  readonly call: RecordedCall;
  readonly command: Command;
}

/**
 * What the nodes of one graph share. The plugin holds it, so it reaches the program's kernels only weakly: a kernel's
 * scope may hold the graph, which could then never be collected.
 */
export interface Shared {
  readonly device: DeviceState;
  /** The operation that is replaying, if it can fault. */
  operation: Operation | undefined;
  /** The memory that passes leave their records in. */
  readonly scratch: Storage[];
}

export function launchOf({ origin }: Command): KernelLaunch | undefined {
  if (origin instanceof StoredReduction) return origin.launch;
  return origin instanceof KernelLaunch ? origin : undefined;
}

/** Loads its kernel. Undefined if it needs the host. */
export function* nodesOf({ call, command }: Step, shared: Shared): Steps<GraphNode[] | undefined> {
  const { origin, execute } = command;
  if (execute === undefined) return [];
  if (origin instanceof DenseTransfer) return transferNodes(origin, shared.device);
  const launch = launchOf(command);
  if (launch === undefined) return undefined;
  const stored = origin instanceof StoredReduction ? origin : undefined;
  if (launch.plan.isEmpty) return stored === undefined ? [] : identityNodes(stored);
  if (stored !== undefined && launch.plan.program!.folds === undefined) return undefined;
  const resolved = yield* launch.resolve(reportOf(new WeakRef(launch), shared), true);
  if (resolved === undefined) return undefined;
  const passes = passesOf(resolved.launch, shared);
  return passes.map((pass, at): LaunchNode => {
    const isLast = at === passes.length - 1;
    const totals = stored?.totals((fold) => (fold.ofRecord ? isLast : at === 0)) ?? [];
    const draws = at === 0 && pass.entry.program?.seeded === true;
    const nextArgs = draws ? seeder(pass, launch.args.length, new WeakRef(call as RecordedLaunch)) : undefined;
    return { kind: "launch", module: resolved.module, launch: pass, totals, nextArgs };
  });
}

function spanOf({ owner, start, end }: DeviceOperand): Span {
  return owner.span(start, end);
}

function transferNodes({ to, source }: DenseTransfer, device: DeviceState): GraphNode[] | undefined {
  const isHere = (operand: Operand): operand is DeviceOperand => operand.allocation?.device === device;
  if (!isHere(to)) return undefined;
  if (source instanceof Uint8Array) return [{ kind: "fill", to: spanOf(to), pattern: source }];
  return isHere(source) && !overlaps(to, source) ? [{ kind: "copy", to: spanOf(to), from: spanOf(source) }] : undefined;
}

function identityNodes({ launch, destinations }: StoredReduction): GraphNode[] {
  const identity = launch.plan.program!.finish!([]);
  return destinations.map((to) => ({ kind: "fill", to: spanOf(to), pattern: storedBytes(to, identity) }));
}

function passesOf(launch: Launch, { device, scratch }: Shared): Launch[] {
  if (launch.entry.program?.passes === undefined) return [launch];
  const { bytes, launchesOver } = planPasses(device, launch);
  const storage = new Storage(device, { start: 0, end: bytes });
  storage.allocate();
  storage.retain();
  scratch.push(storage);
  return launchesOver(storage.span(0, bytes));
}

/** The seed's words follow the kernel's own `count` arguments. */
function seeder({ entry, args }: Launch, count: number, call: WeakRef<RecordedLaunch>): () => Launch["args"] {
  const own = args.slice(0, count);
  return () => {
    const seeded = withSeed(entry, own, call.deref()!.takeSeed());
    return [...seeded, ...args.slice(seeded.length)];
  };
}

/** The launch lives as long as a replay is in flight. */
function reportOf(launch: WeakRef<KernelLaunch>, shared: Shared): Report {
  const present = (): Report => launch.deref()!.reportTo(shared.operation!);
  return {
    fault: (site, low, high) => present().fault(site, low, high),
    partials: () => {},
    log: (site, words) => present().log(site, words),
    dropped: (lines) => present().dropped(lines),
  };
}
