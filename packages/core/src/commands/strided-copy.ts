/** `copy` and `fill` for elements that are not one run of bytes. What lies between them stays as it is. */
import type { Steps } from "../awaitable.ts";
import type { DeviceState } from "../memory/device.ts";
import { HostBuffer } from "../memory/host-buffer.ts";
import { copyElements, extentOf, type HostLattice, type Lattice, runsOf, startsOf } from "../memory/lattice.ts";
import type { Operand } from "../memory/operand.ts";
import { CALL_BYTES, costsOf, gather, packed, rewritesGaps, scatter } from "../memory/strided-transfer.ts";
import { scratch } from "../memory/transfer.ts";
import { Command, type Executor, type Use, useOf } from "../scheduler/operation.ts";
import { copyOnDevices, newestParts, onDeviceOf, type Part, partsOf, readsOf } from "./parts.ts";

/** Elements of an operand, from its first byte to its last. */
export interface Strided {
  readonly operand: Operand;
  readonly elements: Lattice;
}

function onHost({ operand, elements }: Strided): HostLattice | undefined {
  return operand.host && { ...elements, owner: operand.owner };
}

function mayOverlap({ operand: a }: Strided, { operand: b }: Strided): boolean {
  return a.owner === b.owner && a.start < b.end && b.start < a.end;
}

/** Where the gaps are read and written back, it waits for the other queues' writes, and later work waits for it. */
function commandOf(to: Strided, targets: Part[], reads: Use[], steps: (queue: Executor) => Steps): Command<void> {
  const { operand, elements } = to;
  const fences = rewritesGaps(elements) && targets.some(({ storage }) => !storage.inPlace);
  const on = (effect: "gather" | "write"): Use[] =>
    targets.map((part) => useOf({ ...part, owner: operand.owner }, part.storage, effect));
  const uses = [...reads, useOf(operand, undefined, "write"), ...(fences ? on("gather") : []), ...on("write")];
  return new Command(uses, ({ queue }) => steps(queue), { fences });
}

function* storeOnDevices(queue: Executor, { elements }: Strided, targets: Part[], from: HostLattice): Steps {
  for (const part of targets) {
    if (!part.storage.inPlace) yield* onDeviceOf(queue, part, (there) => scatter(there, elements, part, from));
  }
}

/** The host's elements go first, and then the newer parts over them. */
function* load(queue: Executor, to: HostLattice, from: Strided, sources: Part[]): Steps {
  const host = onHost(from);
  if (host !== undefined) copyElements(to, host);
  for (const part of sources) yield* onDeviceOf(queue, part, (there) => gather(there, to, from.elements, part));
}

/** The elements of `from` on the host, where writing `to` cannot change them. */
function* fetch(queue: Executor, to: Strided, from: Strided, sources: Part[]): Steps<HostLattice> {
  const isApart = !mayOverlap(to, from);
  if (isApart && from.operand.host !== undefined && sources.length === 0) return onHost(from)!;
  const layout = packed(from.elements);
  const copy = { ...layout, owner: scratch(extentOf(layout).end).owner };
  yield* load(queue, copy, from, sources);
  return copy;
}

function* copyThroughHost(queue: Executor, to: Strided, from: Strided, sources: Part[], targets: Part[]): Steps {
  yield queue.drain();
  const host = onHost(to);
  if (host !== undefined && !mayOverlap(to, from)) yield* load(queue, host, from, sources);
  else if (host !== undefined) copyElements(host, yield* fetch(queue, to, from, sources));
  yield* storeOnDevices(queue, to, targets, host ?? (yield* fetch(queue, to, from, sources)));
}

function* copyRuns(queue: Executor, to: Strided, from: Strided, source: Part, target: Part): Steps {
  const runs = runsOf(to.elements, from.elements);
  const within = (part: Part, start: number): Part => ({ ...part, start, end: start + runs.bytes });
  for (const [toStart, fromStart] of startsOf(runs)) {
    yield* copyOnDevices(queue, within(target, toStart), within(source, fromStart));
  }
}

/** Whether two `DeviceArray`s have so few runs that the driver copies them sooner than the host would. */
function staysOnDevices(to: Strided, from: Strided): boolean {
  if (to.operand.host !== undefined || from.operand.host !== undefined || mayOverlap(to, from)) return false;
  const throughHost = [to, from].map(({ elements }) => Math.min(...Object.values(costsOf(elements))));
  return runsOf(to.elements, from.elements).count * CALL_BYTES <= throughHost[0]! + throughHost[1]!;
}

/** The two have one shape. */
export function planStridedCopy(device: DeviceState, to: Strided, from: Strided): Command<void> {
  const [sources, targets] = [newestParts(device, from.operand), partsOf(device, to.operand)];
  return commandOf(to, targets, readsOf(from.operand, sources), (queue) =>
    staysOnDevices(to, from)
      ? copyRuns(queue, to, from, sources[0]!, targets[0]!)
      : copyThroughHost(queue, to, from, sources, targets),
  );
}

/** `element` holds the bytes of one. A fill is a copy from an array whose strides are 0. */
export function planStridedFill(device: DeviceState, to: Strided, element: ArrayBufferLike): Command<void> {
  const { size, shape } = to.elements;
  const from = { origin: 0, size, shape, stride: shape.map(() => 0), owner: new HostBuffer(element) };
  const [host, targets] = [onHost(to), partsOf(device, to.operand)];
  return commandOf(to, targets, [], function* (queue) {
    if (host !== undefined) {
      yield queue.drain();
      copyElements(host, from);
    }
    yield* storeOnDevices(queue, to, targets, from);
  });
}
