/**
 * Dispatch: which program serves a launch. It takes only plain data and runs no analysis, so the compiler and a caller
 * on another thread share it. A launch's magnitudes give its number types, those and `familyOf` give its family, and
 * each family has a list of boxes.
 */

import type { LaunchFacts } from "@offload-ts/core/internal";
import { paramsOfSummary, type Summary, type Verdict, verdictFor } from "./analysis/dependences.ts";
import { type KernelIR, PITCH_MULTIPLE } from "./ir/types.ts";
import { coarseMagnitudes, fineMagnitudes, type Groups, keyOfMagnitudes } from "./precision/magnitudes.ts";
import { type Box, covers } from "./ranges/box.ts";
import { type Nest, paramsOfNest } from "./schedule/nest.ts";
import { proposeTraversal } from "./schedule/traversal.ts";

/** What is known of a kernel that sorts its launches. */
export interface Classifier {
  /** The parameters that are the lengths of rows. */
  readonly pitches: readonly number[];
  readonly nest: Nest | undefined;
  readonly checked: boolean;
  /** Undefined where every launch has the same number types. */
  readonly groups: Groups | undefined;
  readonly dependences: Summary;
}

/** What passes may assume of a launch, besides the ranges of its values. */
export type Family = Pick<LaunchFacts, "rank" | "aliases" | "aligned"> &
  Pick<KernelIR, "multiples" | "traversal"> &
  Pick<Verdict, "collisions"> & {
    /** Some arrays overlap, and all that do start at the same byte. */
    readonly inPlace?: boolean;
  };

/**
 * All that distinguishes families of launches. It depends on no earlier launch, whereas a box does. So whatever can change
 * a result's bits is decided by the family.
 */
export function familyOf({ pitches, nest, dependences }: Classifier, launch: LaunchFacts): Family {
  const { rank, aliases, starts, aligned, values } = launch;
  const { collisions } = verdictFor(dependences, launch);
  const hasAlignedRows = aligned && pitches.every((param) => values[param]! % PITCH_MULTIPLE === 0);
  const traversal = nest && proposeTraversal(nest, launch);
  const inPlace = starts?.every((start) => start === 0) ?? false;
  return { rank, aliases, inPlace, aligned, multiples: hasAlignedRows ? pitches : [], collisions, traversal };
}

/** A choice of number types, by name, and the key of the magnitudes that lead to it. */
export interface PrecisionKey {
  readonly name: string;
  readonly magnitudes: string;
}

export function keyOfFamily(precision: string, family: Family): string {
  let key = precision;
  for (const field in family) key += `|${family[field as keyof Family]}`;
  return key;
}

/** The launches that a program serves. */
export interface Coverage {
  readonly precision: PrecisionKey;
  /** By `keyOfFamily`. */
  readonly family: string;
  readonly box: Box;
}

/** The parameters on whose values a launch's number types or family may depend. */
function decidingParams({ pitches, nest, groups = [], dependences }: Classifier): number[] {
  const grouped = groups.slice(3).flatMap((group, param) => (group ? param : []));
  return [...new Set([...pitches, ...grouped, ...(nest ? paramsOfNest(nest) : []), ...paramsOfSummary(dependences)])];
}

function isAlike(a: LaunchFacts, b: LaunchFacts, params: readonly number[]): boolean {
  if (a.aliases !== b.aliases || a.starts !== b.starts || a.rank !== b.rank || a.aligned !== b.aligned) return false;
  for (let axis = 0; axis < 3; axis++) if (a.range[axis] !== b.range[axis]) return false;
  for (const param of params) if (a.values[param] !== b.values[param]) return false;
  return true;
}

const MAX_MAGNITUDES = 4096;
const MAX_BOXES = 256;

export class CoverageTable<T> {
  readonly #classifier: Classifier;
  readonly #deciding: readonly number[];
  /** An inline cache, since finding a family takes longer than all the rest of a launch. */
  #last: { readonly launch: LaunchFacts; readonly family: string } | undefined;
  readonly #precisions = new Map<string, string>();
  /** The oldest first, so that a shape keeps its exact program after a general one has come to cover it. */
  readonly #families = new Map<string, { readonly box: Box; readonly value: T }[]>();

  constructor(classifier: Classifier) {
    this.#classifier = classifier;
    this.#deciding = decidingParams(classifier);
  }

  lookUp(launch: LaunchFacts): T | undefined {
    if (this.#last === undefined || !isAlike(this.#last.launch, launch, this.#deciding)) {
      const precision = this.#precisionOf(launch);
      if (precision === undefined) return undefined;
      this.#last = { launch, family: keyOfFamily(precision, familyOf(this.#classifier, launch)) };
    }
    return this.find(this.#last.family, launch)?.value;
  }

  find(family: string, launch: LaunchFacts): { readonly box: Box; readonly value: T } | undefined {
    for (const entry of this.#families.get(family) ?? []) if (covers(entry.box, launch)) return entry;
    return undefined;
  }

  boxesOf(family: string): Box[] {
    return this.#families.get(family)?.map(({ box }) => box) ?? [];
  }

  add(launch: LaunchFacts, { precision, family, box }: Coverage, value: T): void {
    if (this.#precisions.size === MAX_MAGNITUDES) this.#precisions.clear();
    this.#precisions.set(precision.magnitudes, precision.name);
    if (!this.find(family, launch))
      this.#families.set(family, [...(this.#families.get(family) ?? []), { box, value }].slice(-MAX_BOXES));
  }

  #precisionOf(launch: LaunchFacts): string | undefined {
    const { groups } = this.#classifier;
    if (!groups) return "";
    const fine = fineMagnitudes(groups, launch);
    const coarse = coarseMagnitudes(groups, fine, launch.rank);
    return this.#precisions.get(keyOfMagnitudes(coarse)) ?? this.#precisions.get(keyOfMagnitudes(fine));
  }
}
