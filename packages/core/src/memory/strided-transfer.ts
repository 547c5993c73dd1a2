/**
 * Moves a shaped array's elements, and no other byte, between a device and the host. Drivers copy only runs of bytes,
 * so the elements go through a buffer on the host: run by run, or all in one piece where that is quicker.
 */
import type { Steps } from "../awaitable.ts";
import { type ByteRange, contains } from "../range-set.ts";
import type { Executor } from "../scheduler/operation.ts";
import { copyElements, extentOf, type HostLattice, type Lattice, runsOf, startsOf } from "./lattice.ts";
import type { Storage } from "./storage.ts";
import { download, scratch, type Transfer, upload } from "./transfer.ts";

/** A call to a driver takes about as long as moving this many bytes. */
export const CALL_BYTES = 2 ** 15;

/** The bytes of a lattice that a device has. */
export interface Held extends ByteRange {
  readonly storage: Storage;
}

/** What it takes to move a lattice run by run, and in one piece, in bytes. */
export function costsOf(lattice: Lattice): { byRuns: number; whole: number } {
  const [{ count, bytes }, { start, end }] = [runsOf(lattice, lattice), extentOf(lattice)];
  return { byRuns: count * (CALL_BYTES + bytes), whole: CALL_BYTES + end - start };
}

/**
 * Whether storing these elements also reads what lies between them, and writes it back. No other queue may write the
 * array meanwhile.
 */
export function rewritesGaps(lattice: Lattice): boolean {
  const { byRuns, whole } = costsOf(lattice);
  return 2 * whole < byRuns;
}

/** The elements with the gaps between their runs closed up, from byte 0. */
export function packed(lattice: Lattice): Lattice {
  const { shape, size } = lattice;
  const stride = [...lattice.stride];
  const axes = [...shape.keys()].filter((axis) => shape[axis]! > 1);
  let [covered, isInRun] = [size, true];
  for (const axis of axes.sort((a, b) => Math.abs(stride[a]!) - Math.abs(stride[b]!))) {
    isInRun &&= Math.abs(stride[axis]!) <= covered;
    if (!isInRun) stride[axis] = Math.sign(stride[axis]!) * covered;
    covered += (shape[axis]! - 1) * Math.abs(stride[axis]!);
  }
  return fromZero({ origin: 0, size, shape, stride });
}

function fromZero(lattice: Lattice): Lattice {
  return { ...lattice, origin: lattice.origin - extentOf(lattice).start };
}

/** A buffer for the elements on the host, and the transfers between it and what the device holds. */
function bufferFor(lattice: Lattice, held: Held, isWhole: boolean): { buffer: HostLattice; transfers: Transfer[] } {
  const own = isWhole ? fromZero(lattice) : packed(lattice);
  const { owner, end: length } = scratch(extentOf(own).end);
  const runs = isWhole ? { to: extentOf(lattice).start, from: 0, bytes: length, loops: [] } : runsOf(lattice, own);
  const transfers: Transfer[] = [];
  for (const [there, here] of startsOf(runs)) {
    const [start, end] = [Math.max(there, held.start), Math.min(there + runs.bytes, held.end)];
    const host = { owner, start: start - there + here, end: end - there + here };
    if (start < end) transfers.push({ host, storage: held.storage, at: start });
  }
  return { buffer: { ...own, owner }, transfers };
}

/** Those bytes of `to` whose counterparts the device does not hold stay as they are. */
export function* gather(queue: Executor, to: HostLattice, from: Lattice, held: Held): Steps {
  const { byRuns, whole } = costsOf(from);
  const { buffer, transfers } = bufferFor(from, held, whole < byRuns);
  if (!contains(held, extentOf(from))) copyElements(buffer, to);
  yield* download(queue, transfers);
  copyElements(to, buffer);
}

/** No work that writes `from` may be in flight. */
export function* scatter(queue: Executor, to: Lattice, held: Held, from: HostLattice): Steps {
  const isWhole = rewritesGaps(to);
  const { buffer, transfers } = bufferFor(to, held, isWhole);
  if (isWhole) yield* download(queue, transfers);
  copyElements(buffer, from);
  yield* upload(queue, transfers);
}

/** With `elements`, which lie as the device has them, it moves only those bytes of its range. */
export interface StridedTransfer extends Transfer {
  readonly elements?: Lattice | undefined;
}

function sidesOf({ host, storage, at }: Transfer, elements: Lattice): [HostLattice, Held] {
  const onHost = { ...elements, origin: elements.origin - at + host.start, owner: host.owner };
  return [onHost, { storage, ...extentOf(elements) }];
}

function plainOf(transfers: readonly StridedTransfer[]): Transfer[] {
  return transfers.filter(({ elements }) => elements === undefined);
}

export function* uploadElements(queue: Executor, transfers: readonly StridedTransfer[]): Steps {
  yield* upload(queue, plainOf(transfers));
  for (const { elements, ...transfer } of transfers) {
    if (elements === undefined) continue;
    const [host, held] = sidesOf(transfer, elements);
    yield queue.drain();
    yield* scatter(queue, elements, held, host);
  }
}

export function* downloadElements(queue: Executor, transfers: readonly StridedTransfer[]): Steps {
  yield* download(queue, plainOf(transfers));
  for (const { elements, ...transfer } of transfers) {
    if (elements === undefined) continue;
    const [host, held] = sidesOf(transfer, elements);
    yield* gather(queue, host, elements, held);
  }
}
