/** The compiler's own jobs. Each is given all that it needs, so any thread can run it; what they keep is only a cache. */
import type { LaunchFacts } from "@offload-ts/core/internal";
import { Compilation } from "../compilation.ts";
import type { Coverage } from "../coverage.ts";
import type { Settings } from "../definition.ts";
import type { Changing, Read } from "../outer/capture.ts";
import { readKernel } from "../outer/versions.ts";
import { type Packed, pack } from "./packed.ts";
import { OWN_FILE, register } from "./server.ts";
import { type Node, replicaOf } from "./snapshot.ts";

/** A kernel with one set of outer values. */
export interface Source {
  readonly id: number;
  readonly settings: Omit<Settings, "body" | "uses">;
  readonly nodes: readonly Node[];
  readonly changing: Changing;
}

export interface Reading extends Pick<Compilation, "failure" | "axes" | "access" | "classifier"> {
  readonly reads: readonly Read[];
  /** The values that became arguments, and those that cannot. */
  readonly changing: Changing;
  readonly pinned: Set<string>;
}

export interface Specialisation {
  /** The same for launches that share a program, in any thread. */
  readonly key: string;
  /** Left out if the caller has it. */
  readonly packed: Packed | undefined;
  readonly coverage: Coverage;
  readonly reads: readonly Read[];
}

const compilations = new Map<number, Compilation>();

function settingsOf({ settings, nodes }: Source): Settings {
  return { ...settings, body: replicaOf(nodes), uses: undefined };
}

function read(source: Source, pinned: Set<string>): Reading {
  const compilation = readKernel(settingsOf(source), source.changing, pinned);
  const { failure, axes, access, classifier, captures } = compilation;
  if (failure === undefined) compilations.set(source.id, compilation);
  const changing = new Map(captures.arguments.map(({ path }) => [path, source.changing.get(path)!]));
  return { failure, axes, access, classifier, reads: captures.reads, changing, pinned };
}

function specialise(source: Source, facts: LaunchFacts, known: readonly string[]): Specialisation {
  const compilation = compilations.get(source.id) ?? new Compilation(settingsOf(source), source.changing);
  compilations.set(source.id, compilation);
  const { variant, coverage } = compilation.specialiserFor(facts).cover(facts);
  const packed = known.includes(variant.key) ? undefined : pack(variant.module);
  return { key: variant.key, packed, coverage, reads: compilation.captures.reads };
}

function forget(id: number): void {
  compilations.delete(id);
}

export const READ = register("read", read, OWN_FILE);
export const SPECIALISE = register("specialise", specialise, OWN_FILE);
export const FORGET = register("forget", forget, OWN_FILE);
