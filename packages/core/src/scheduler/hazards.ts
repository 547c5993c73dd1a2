/** All that follows from the arrays that commands use: dependencies, conflicting write-backs, and poison. */
import { OffloadError } from "../errors.ts";
import { type ByteRange, describeRange, RangeMap } from "../range-set.ts";
import { type Failure, nextMoment } from "./failure.ts";
import {
  Command,
  EFFECTS,
  type Executor,
  NOTHING,
  type Operation,
  type Resource,
  type Tracked,
  type Use,
} from "./operation.ts";
import { type Bytes, overlaps, replaceCommand, undecided, undecidedWith } from "./undecided.ts";

/** Whether the program can know that an operation has ended. One that ends within its own call is not over yet. */
function isOver(operation: Operation): boolean {
  // One that was aborted while it was held keeps its place, but will touch nothing.
  if (operation.failure?.received && operation.engaged === undefined && operation.signal !== undefined) return true;
  return operation.state === "settled" && operation.moment <= operation.queue.observedUpTo;
}

/** Whether a queue's next operation is sure to come after `earlier`, however fast the devices are. */
function happensBefore(earlier: Operation, queue: Executor): boolean {
  if (earlier.queue === queue || isOver(earlier)) return true;
  const links = new Set([queue.lastWait]);
  for (const link of links) {
    if (link?.edges === undefined || link.wait.moment < earlier.moment) continue;
    const { target, previous } = link.edges;
    if (target.queue === earlier.queue && target.moment >= earlier.moment) return true;
    links.add(target.lastWait).add(previous);
  }
  return false;
}

/**
 * The error for a write-after-write hazard on host memory. Devices that work in place have it too, so that a program
 * that would lose results on one device is refused on all.
 */
export function conflictOf({ uses }: Command, queue: Executor): OffloadError | undefined {
  for (const use of uses) {
    const conflict = use.writesBack ? conflictWith(use, queue) : undefined;
    if (conflict !== undefined) return conflict;
  }
  return undefined;
}

function conflictWith(use: Use, queue: Executor): OffloadError | undefined {
  if (undecided.size > 0) unorderedUndecided(use, queue).forEach(decide);
  const claims = use.owner.writeBacks;
  if (claims === undefined || claims.exactly(use)?.value.queue === queue) return undefined;
  const [other] = unorderedClaims(use, queue);
  return other && conflictError(use, other);
}

function unorderedClaims(use: Use, queue: Executor): ByteRange[] {
  return use.owner.writeBacks?.overlapping(use).filter(({ value }) => !happensBefore(value, queue)) ?? [];
}

function unorderedUndecided(use: Use, queue: Executor): Operation[] {
  return undecidedWith((other) => overlaps(use, other)).filter((other) => !happensBefore(other, queue));
}

function conflictError(use: Use, other: ByteRange): OffloadError {
  return new OffloadError(
    "MAPPING",
    `This operation writes back ${describeRange(use)} of a buffer, while another queue is writing back ` +
      `${describeRange(other)}, so one would overwrite the other's results. Give each queue its own subarray, ` +
      "order them with waitFor, or map the array once around both with data.",
  );
}

/** Orders a new operation behind the earlier users of its arrays, and records it for the later ones. */
export function track(operation: Operation): void {
  const { uses, fences } = operation.command;
  for (let at = 0; at < uses.length; at++) {
    const use = uses[at]!;
    const { owner, resource, effect } = use;
    if (fences || owner.fence !== undefined) passFence(owner, operation);
    if (owner.poisoned !== undefined) operation.metPoison = true;
    if (use.writesBack) claim(use, operation);
    if (resource === undefined || effect === "keep") continue;
    if (effect === "create") resource.creator = operation;
    else if (resource.creator !== undefined || resource.initialiser !== undefined) awaitCreation(resource, operation);
    if (effect === "write" || effect === "overwrite") noteWriter(resource, operation);
    else if (effect === "gather") awaitWriters(resource, operation);
  }
}

/** The write-backs that are not ordered before an undecided operation. Order is judged at the call, as for any other. */
interface Unordered {
  readonly claims: readonly Bytes[];
  readonly operations: ReadonlySet<Operation>;
}

const unorderedOf = new WeakMap<Operation, Unordered>();
/** What operations that were undecided came to write back. They may have settled when another is decided. */
const decidedClaims = new WeakMap<Operation, readonly Bytes[]>();

/** For a provisional command, after `track`. */
export function awaitDecision(operation: Operation): void {
  const { command, queue } = operation;
  const claimsOn = (use: Use): Bytes[] =>
    unorderedClaims(use, queue).map(({ start, end }) => ({ owner: use.owner, start, end }));
  const operations = new Set(command.uses.flatMap((use) => unorderedUndecided(use, queue)));
  unorderedOf.set(operation, { claims: command.uses.flatMap(claimsOn), operations });
  undecided.add(operation);
  void command.provisional!.ready.then(() => decide(operation));
}

/** Makes an operation's uses known, now, and records them as its call would have. */
export function decide(operation: Operation): void {
  const { provisional } = operation.command;
  if (provisional === undefined) return;
  let command: Command;
  try {
    command = provisional.decide();
  } catch (error) {
    command = new Command(provisional.writesIfRefused(error));
    operation.fail(error);
  }
  const conflict = lateConflictOf(command.uses, unorderedOf.get(operation)!);
  if (conflict !== undefined) {
    command = NOTHING;
    operation.fail(conflict);
  }
  unorderedOf.delete(operation);
  replaceCommand(operation, command);
  decidedClaims.set(
    operation,
    command.uses.filter(({ writesBack }) => writesBack).map(({ owner, start, end }) => ({ owner, start, end })),
  );
  for (const use of command.uses) trackLate(use, operation);
}

function lateConflictOf(uses: readonly Use[], { claims, operations }: Unordered): OffloadError | undefined {
  const written = uses.filter(({ writesBack }) => writesBack);
  if (written.length === 0) return undefined;
  operations.forEach(decide);
  const others = [...claims, ...[...operations].flatMap((other) => decidedClaims.get(other)!)];
  for (const use of written) {
    const other = others.find((each) => overlaps(use, each));
    if (other !== undefined) return conflictError(use, other);
  }
  return undefined;
}

/** As in `track`, but what later calls have recorded since then stays on top. */
function trackLate(use: Use, operation: Operation): void {
  const { owner, resource, effect } = use;
  const isLater = (other: Operation): boolean => other.moment > operation.moment;
  if (use.writesBack) {
    const later =
      owner.writeBacks
        ?.overlapping(use)
        .filter(({ value }) => isLater(value))
        .map((entry) => ({ ...entry })) ?? [];
    claim(use, operation);
    for (const entry of later) owner.writeBacks!.set(entry, entry.value);
  }
  if (resource === undefined || effect === "keep") return;
  if (resource.creator !== undefined || resource.initialiser !== undefined) awaitCreation(resource, operation);
  if (!EFFECTS[effect].writes || resource.writers.some((other) => other.queue === operation.queue && isLater(other)))
    return;
  noteWriter(resource, operation);
  resource.writers.sort((a, b) => a.moment - b.moment);
}

function passFence(owner: Tracked, operation: Operation): void {
  if (owner.fence?.state === "settled") owner.fence = undefined;
  if (owner.fence !== undefined) operation.dependOn(owner.fence, "never");
  if (operation.command.fences) owner.fence = operation;
}

function claim(use: Use, operation: Operation): void {
  use.owner.writeBacks ??= new RangeMap();
  use.owner.writeBacks.set(use, operation, isOver);
}

function awaitCreation(resource: Resource, operation: Operation): void {
  if (resource.creator?.state === "settled" && resource.creator.failure === undefined) resource.creator = undefined;
  if (resource.creator !== undefined) operation.dependOn(resource.creator, "always", resource);
  operation.awaitsContents = true;
}

function awaitWriters(resource: Resource, operation: Operation): void {
  for (const other of undecidedWith((use) => use.resource === resource)) {
    if (!happensBefore(other, operation.queue)) decide(other);
  }
  for (const writer of resource.writers) if (writer.queue !== operation.queue) operation.dependOn(writer, "unreceived");
}

/** It has yet to end, or the program has yet to hear how. */
function isOutstanding(operation: Operation): boolean {
  return operation.state !== "settled" || operation.failure?.received === false;
}

/** The queue that is still writing a resource. Where only one can be, that stands without a decision. */
export function writingQueueOf(resource: Resource): Executor | undefined {
  const candidates = undecidedWith((use) => use.resource === resource);
  const queues = new Set([...resource.writers.filter(isOutstanding), ...candidates].map(({ queue }) => queue));
  if (queues.size <= 1) return [...queues][0];
  candidates.forEach(decide);
  return resource.writers.findLast(isOutstanding)?.queue;
}

function noteWriter(resource: Resource, operation: Operation): void {
  const { writers } = resource;
  if (writers.length === 1 && writers[0]!.queue === operation.queue) writers[0] = operation;
  else resource.writers = [...othersOf(writers, operation), operation];
}

function othersOf(writers: readonly Operation[], { queue }: Operation): Operation[] {
  return writers.filter((writer) => writer.queue !== queue && isOutstanding(writer));
}

/** Operations that were called since then have seen all the poison on their arrays, in `track`. */
let lastPoisonedAt = 0;

/** Marks all that a failed operation was to write. `isStale` tells the marks that can stop nothing any more. */
export function poison(operation: Operation, isStale: (failed: Operation) => boolean): void {
  lastPoisonedAt = nextMoment();
  for (const use of operation.command.uses) {
    if (!use.writesBack && !EFFECTS[use.effect].writes) continue;
    use.owner.poisoned ??= new RangeMap();
    use.owner.poisoned.set(use, operation, isStale);
  }
}

/** The failure of an earlier operation that was to write what this one uses, unless the program knew of it by the call. */
export function poisonFor(operation: Operation): Failure | undefined {
  if (!operation.metPoison && operation.moment > lastPoisonedAt) return undefined;
  for (const use of operation.command.uses) {
    const failure = use.owner.poisoned && poisonIn(use, operation);
    if (failure !== undefined) return failure;
  }
  return undefined;
}

function poisonIn(use: Use, { moment, queue }: Operation): Failure | undefined {
  const stops = (failed: Operation): boolean =>
    failed.moment < moment && moment < failed.failure!.receivedAt && failed.queue.driver.events === queue.driver.events;
  if (!EFFECTS[use.effect].checked) return undefined;
  return use.owner.poisoned!.overlapping(use).find(({ value }) => stops(value))?.value.failure;
}

/**
 * Lazy initialisation, for an operation that is about to start. It either overwrites a resource that has no contents
 * yet, or comes to depend on the operation that gives them. Returns another queue's overwrite, to wait for first: if
 * that fails, the resource still has no contents.
 */
export function requireContents(operation: Operation): Operation | undefined {
  let needsContents = false;
  for (const { resource, effect } of operation.command.uses) {
    if (resource?.initialiser === undefined || !(EFFECTS[effect].contents || effect === "overwrite")) continue;
    const { provider, initialiser } = resource;
    if (provider !== undefined && provider.command !== initialiser && provider.queue !== operation.queue)
      return provider;
    needsContents = true;
  }
  if (!needsContents) return undefined;
  for (const { resource, effect } of operation.command.uses) {
    if (resource?.initialiser === undefined) continue;
    if (effect === "overwrite") resource.provider ??= operation;
    operation.provides ||= resource.provider === operation;
    if (EFFECTS[effect].contents || effect === "overwrite") {
      operation.dependOn(resource.provider ?? resource.initialise(), "always");
    }
  }
  return undefined;
}
