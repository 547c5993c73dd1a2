import type { HostRange } from "./host-buffer.ts";
import { pieces, type Transfer } from "./transfer.ts";

/** Each run is a call to the driver, so past this many the closest ones are joined. */
const MOST_RUNS = 256;

interface Run {
  readonly start: number;
  end: number;
}

/** Runs of bytes in rising order. Those that are at most `gap` apart are one. */
class Runs {
  list: Run[] = [];
  #gap = 0;

  add(start: number, end: number): void {
    const last = this.list.at(-1);
    if (last !== undefined && start - last.end <= this.#gap) last.end = end;
    else if (this.list.push({ start, end }) > MOST_RUNS) this.#widen();
  }

  #widen(): void {
    const old = this.list;
    this.list = [];
    this.#gap = 2 * this.#gap + 1;
    for (const { start, end } of old) this.add(start, end);
  }
}

/**
 * The parts of an upload that differ from `before`, a snapshot of its host range, in units of 1 or 4 bytes. A unit that
 * is unchanged lies in a part only between changed ones, and only where the changes are very scattered.
 */
export function changedParts({ host, storage, at }: Transfer, before: HostRange, unit: 1 | 4): Transfer[] {
  const View = unit === 4 ? Int32Array : Int8Array;
  const runs = new Runs();
  for (const { start, end } of pieces(before)) {
    const length = (end - start) / unit;
    const old = new View(before.owner.buffer as ArrayBuffer, start, length);
    const now = new View(host.owner.buffer as ArrayBuffer, host.start + start, length);
    for (let index = 0; index < length; index++) {
      const first = index;
      while (index < length && old[index] !== now[index]) index++;
      if (index > first) runs.add(start + first * unit, start + index * unit);
    }
  }
  return runs.list.map(({ start, end }) => ({
    host: { owner: host.owner, start: host.start + start, end: host.start + end },
    storage,
    at: at + start,
  }));
}
