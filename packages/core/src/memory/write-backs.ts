import { OffloadError } from "../errors.ts";
import type { Operation } from "../queue/operation.ts";
import { isOrdered, isOver } from "../queue/ordering.ts";
import { describeRange, type HostRange } from "./host-buffer.ts";
import { type ByteRange, RangeSet } from "./range-set.ts";

interface Claim extends ByteRange {
  operation: Operation;
}

const FIRST_SWEEP = 64;

/** For each byte of a host buffer, the last operation that was asked to bring results back to it. */
export class WriteBacks {
  #claims = new RangeSet<Claim>();
  #sweepAt = FIRST_SWEEP;

  check(range: ByteRange, operation: Operation): void {
    if (this.#exactly(range)?.operation.scheduler === operation.scheduler) return;
    for (const claim of this.#claims.allOverlapping(range.start, range.end)) {
      if (isOrdered(claim.operation, operation)) continue;
      throw new OffloadError(
        "MAPPING",
        `This operation writes back ${describeRange(range)} of a buffer, while another queue is writing back ` +
          `${describeRange(claim)}, so one would overwrite the other's results. Give each queue its own subarray, ` +
          "order them with waitFor, or map the array once around both with data.",
      );
    }
  }

  claim(range: ByteRange, operation: Operation): void {
    const same = this.#exactly(range);
    if (same !== undefined) {
      same.operation = operation;
      return;
    }
    if (this.#claims.size >= this.#sweepAt) this.#sweep();
    const { start, end } = range;
    for (const old of this.#claims.allOverlapping(start, end)) {
      this.#claims.delete(old);
      if (old.start < start) this.#claims.add({ start: old.start, end: start, operation: old.operation });
      if (end < old.end) this.#claims.add({ start: end, end: old.end, operation: old.operation });
    }
    this.#claims.add({ start, end, operation });
  }

  #exactly({ start, end }: ByteRange): Claim | undefined {
    const claim = this.#claims.overlapping(start, end);
    return claim?.start === start && claim.end === end ? claim : undefined;
  }

  /** Claims stay when their operation ends, which makes a repeated launch cheap. They go when they have piled up. */
  #sweep(): void {
    const all = this.#claims.allOverlapping(0, Number.POSITIVE_INFINITY);
    this.#claims = new RangeSet();
    for (const claim of all) {
      if (!isOver(claim.operation)) this.#claims.add(claim);
    }
    this.#sweepAt = FIRST_SWEEP + 2 * this.#claims.size;
  }
}

/**
 * Records that an operation will overwrite these host ranges, or throws `MAPPING` and records nothing. Devices that
 * work in place claim too, so that a program that would lose results on one device is refused on all.
 */
export function claimWriteBacks(ranges: readonly HostRange[], operation: Operation): void {
  for (const range of ranges) range.owner.writeBacks?.check(range, operation);
  for (const range of ranges) {
    range.owner.writeBacks ??= new WriteBacks();
    range.owner.writeBacks.claim(range, operation);
  }
}
