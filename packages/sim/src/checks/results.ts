/** Follows what kernels write to mapped arrays, to find results that never reach the host. */
import { type Finding, makeFinding } from "../findings.ts";
import type { Region } from "../memory/region.ts";

/** A mapped array's writes since it was last copied back. */
interface Result {
  readonly finding: Finding;
  /** It, or something computed from it, has left the device's mapped arrays. */
  delivered: boolean;
}

export interface MappedWrite {
  readonly region: Region;
  readonly finding: () => Finding;
}

/** A scratch array is fine as long as something that was computed from it comes back. */
export class ResultTracker {
  private readonly own = new Map<Region, Result>();
  /** The results that a region's contents were computed from. */
  private readonly carried = new Map<Region, Set<Result>>();

  /** `escapes` says that the launch also wrote something else: a reduction, a line of output, a `DeviceArray`. */
  launched(reads: Iterable<Region>, writes: readonly MappedWrite[], escapes: boolean): void {
    for (const { region, finding } of writes) {
      if (this.own.has(region)) continue;
      const result = { finding: finding(), delivered: false };
      this.own.set(region, result);
      this.carried.set(region, new Set(this.carried.get(region)).add(result));
    }
    const inputs = [...reads].flatMap((region) => [...(this.carried.get(region) ?? [])]);
    for (const result of inputs) {
      if (escapes) result.delivered = true;
      if (result.delivered) continue;
      for (const { region } of writes) this.carried.get(region)!.add(result);
    }
  }

  copiedFrom(region: Region): void {
    for (const result of this.carried.get(region) ?? []) result.delivered = true;
    this.own.delete(region);
    this.carried.delete(region);
  }

  /** The finding, if the region's result is lost with it. What it passed on to live arrays is judged with them. */
  freed(region: Region): Finding | undefined {
    const result = this.own.get(region);
    this.own.delete(region);
    this.carried.delete(region);
    if (result === undefined || result.delivered) return undefined;
    return [...this.carried.values()].some((results) => results.has(result)) ? undefined : result.finding;
  }

  /** After a failure, results are dropped on purpose. */
  forget(): void {
    this.own.clear();
    this.carried.clear();
  }
}

export function lostResult(kernel: string, array: string, index: number, writer: Finding["threads"]): Finding {
  return makeFinding({
    kind: "stale",
    kernel,
    array,
    index,
    threads: writer,
    problem: `the device wrote ${array}[${index}], and neither that array nor anything computed from it came back to the host`,
    advice: `Map ${array} with from or tofrom, or call update({ from: [${array}] }) before its mapping ends.`,
  });
}
