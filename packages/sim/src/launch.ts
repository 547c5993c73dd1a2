import type { Dim3, TypedArray } from "@offload-ts/core/plugin";
import type { Finding, SourceLine } from "./findings.ts";
import type { Site } from "./site.ts";

/** An array argument. */
export interface ArrayNote {
  readonly name: string;
  readonly address: number;
  readonly bytes: number;
  readonly elementBytes: number;
  /** It is the device's copy of a host array. */
  readonly mapped: boolean;
  /** That host array, where every upload to the copy came from it. */
  readonly mirrorOf: TypedArray | undefined;
}

/** What a driver is never told of a launch. A simulator runs without it too, with plainer findings. */
export interface LaunchNotes {
  readonly kernel: string;
  readonly arrays: readonly ArrayNote[];
  /** We compiled it. */
  readonly generated: boolean;
  /** The program may abort it, so it is never stuck for good. */
  readonly abortable: boolean;
  /** It was aborted, or its device interrupted. */
  isStopped(): boolean;
  /** The user's name for a symbol of the image. */
  nameOf(symbol: string): string;
  sourceOf(site: Site): SourceLine;
  /** Takes the launch's findings in place of the machine. */
  report(finding: Finding): void;
}

export interface LaunchShape {
  /** The entry's symbol. */
  readonly kernel: string;
  /** Compared with `Region.owner`. */
  readonly device: object;
  /** Whether the device can follow a pointer into this ordinary host buffer. */
  readonly reachesHost: (address: number) => boolean;
  readonly teams: Dim3;
  readonly threads: Dim3;
  readonly subgroupWidth: number;
  readonly sites: readonly Site[];
}

/** A simulated thread is slow, and its memory near, so generated kernels look at their stop flags often. */
export const POLL_INTERVAL = 1000;

export function volume([x, y, z]: Dim3): number {
  return x * y * z;
}

export function coordinates(index: number, [x, y]: Dim3): Dim3 {
  return [index % x, Math.floor(index / x) % y, Math.floor(index / (x * y))];
}
