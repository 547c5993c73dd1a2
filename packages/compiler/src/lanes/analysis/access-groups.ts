/**
 * Interleaved access groups. Lanes that are far apart in memory often each touch a record of neighbouring elements: the
 * fields of a point, the channels of a pixel, or a row in successive trips of a loop. Moving the records whole, and
 * transposing them in registers, is several times as quick as a gather or scatter for each field.
 */

import { Affine, atomsOf, constantOf } from "../../analysis/affine.ts";
import type { Uniformity } from "../../analysis/uniformity.ts";
import { CPU } from "../../costs.ts";
import { terminates } from "../../ir/effects.ts";
import type { Body, Statement, StatementOf, Value, Variable } from "../../ir/types.ts";
import { bodiesOf, contains, mayOverlap, walk } from "../../ir/walk.ts";
import { bytesOfElement, GATHERED_FIELDS, MAX_FIELDS, type Target } from "../ir/types.ts";
import type { Loops } from "./counted-loops.ts";

export type Access = StatementOf<"load" | "store">;
type Loop = StatementOf<"loop">;

export interface AccessGroup {
  readonly fields: number;
  /** Each lane's record follows the last one's. Otherwise they may be anywhere. */
  readonly packed: boolean;
  /** For loads with gaps, the fields that are there. The others may lie past the end of the array. */
  readonly present?: ReadonlySet<number>;
}

/** An access's part in a group, which is loaded at its first access, or stored at its last. */
export interface Member {
  /** The same object for all its members. */
  readonly group: AccessGroup;
  readonly field: number;
  readonly isLast: boolean;
}

/** A loop that can be unrolled to make {@link GATHERED_FIELDS} trips at a time, while every lane's counter is that far below its limit. */
export interface GroupedLoop {
  readonly counter: Variable;
  readonly limit: Value;
  /** The body, without its test. */
  readonly trip: Body;
  /** The accesses that move on by one element in each trip. */
  readonly groups: ReadonlyMap<Statement, AccessGroup>;
}

export interface AccessGroups {
  readonly members: ReadonlyMap<Statement, Member>;
  readonly unrolled: ReadonlyMap<Statement, GroupedLoop>;
}

const NO_GROUPS: AccessGroups = { members: new Map(), unrolled: new Map() };

/** Accesses of one kind, a constant apart, that nothing between them keeps from being made at once. */
interface Chain {
  readonly key: string;
  readonly accesses: { readonly access: Access; readonly offset: number }[];
  /** The offsets that have been stored to since the chain began. */
  readonly stored: Set<number>;
}

function isAccess(statement: Statement): statement is Access {
  return statement.kind === "load" || statement.kind === "store";
}

function groupFor(access: Access, uniformity: Uniformity, target: Target): AccessGroup | undefined {
  const { stride, exact } = uniformity.shape(access.args[0]);
  const bytes = bytesOfElement(access.array.element);
  if (access.array.space === "private" || stride === 0 || stride === 1) return undefined;
  if (exact && stride > 1 && stride <= MAX_FIELDS) {
    return target.narrowLanes || bytes >= 4 || bytes * stride === 4 ? { fields: stride, packed: true } : undefined;
  }
  return bytes === 2 ? undefined : { fields: GATHERED_FIELDS, packed: false };
}

export function findAccessGroups(body: Body, uniformity: Uniformity, loops: Loops, target: Target): AccessGroups {
  const mayJoin = (each: Statement): boolean => isAccess(each) && groupFor(each, uniformity, target) !== undefined;
  return contains(body, mayJoin) ? new GroupFinder(body, uniformity, loops, target) : NO_GROUPS;
}

class GroupFinder implements AccessGroups {
  readonly members = new Map<Statement, Member>();
  readonly unrolled = new Map<Statement, GroupedLoop>();
  private readonly affine: Affine;
  private readonly loops: Loops;
  private readonly uniformity: Uniformity;
  private readonly target: Target;

  constructor(body: Body, uniformity: Uniformity, loops: Loops, target: Target) {
    this.affine = new Affine({ body });
    this.loops = loops;
    this.uniformity = uniformity;
    this.target = target;
    this.list(body);
  }

  private list(body: Body): void {
    const open = new Set<Chain>();
    const close = (hinders: (chain: Chain, first: Access) => boolean): void => {
      for (const chain of open) {
        if (hinders(chain, chain.accesses[0]!.access) && open.delete(chain)) this.cut(chain);
      }
    };
    for (const statement of body) {
      if (!isAccess(statement)) {
        for (const inner of bodiesOf(statement)) this.list(inner);
        if (statement.kind === "loop") this.findAcrossTrips(statement);
        close((_, { array }) =>
          contains([statement], (each) => terminates(each) || ("array" in each && mayOverlap(each.array, array))),
        );
        continue;
      }
      const form = this.affine.of(statement.args[0]);
      // Terms that cancel can hide an index's shape, and a record has only one.
      const { stride, exact } = this.uniformity.shape(statement.args[0]);
      const [key, offset] = [`${statement.array.id} ${form.key} ${stride} ${exact}`, form.offset];
      close((chain, first) => {
        if (!mayOverlap(first.array, statement.array)) return false;
        if (chain.key !== key) return first.kind === "store" || statement.kind === "store";
        return chain.stored.has(offset);
      });
      let own = [...open].find((chain) => chain.key === key && chain.accesses[0]!.access.kind === statement.kind);
      if (!own && groupFor(statement, this.uniformity, this.target)) {
        // Stores that are still held back will not be in the record that a load reads now.
        const held = statement.kind === "load" ? [...open].find((chain) => chain.key === key)?.stored : undefined;
        own = { key, accesses: [], stored: new Set(held) };
        open.add(own);
      }
      own?.accesses.push({ access: statement, offset });
      if (statement.kind === "store") for (const chain of open) if (chain.key === key) chain.stored.add(offset);
    }
    close(() => true);
  }

  /** Cuts a chain into groups, from its lowest offset up. */
  private cut({ accesses }: Chain): void {
    const offsets = [...new Set(accesses.map(({ offset }) => offset))].sort((a, b) => a - b);
    const first = accesses[0]!.access;
    let end = Number.NEGATIVE_INFINITY;
    for (const start of offsets) {
      if (start < end) continue;
      const shape = groupFor(first, this.uniformity, this.target)!;
      const inside = accesses.filter(({ offset }) => offset >= start && offset < start + shape.fields);
      const present = new Set(inside.map(({ offset }) => offset - start));
      const isWhole = present.size === shape.fields;
      if (!isWhole && !(shape.packed && first.kind === "load")) continue;
      const group = isWhole ? shape : { ...shape, present };
      end = start + group.fields;
      inside.forEach(({ access, offset }, at) => {
        this.members.set(access, { group, field: offset - start, isLast: at === inside.length - 1 });
      });
    }
  }

  private findAcrossTrips(loop: Loop): void {
    const counted = this.loops.get(loop);
    if (!counted?.isUnit) return;
    const { counter, test, original } = counted;
    const [induction, limit] = [original.results[0].id, original.args[1]];
    // Rows whose ends are read from memory are most often short and uneven.
    if (!this.uniformity.isUniform(test.args[0]!) && !this.isFromInputs(limit, 0)) return;
    const trip = loop.body.filter((statement) => statement.kind !== "if" || statement.args[0] !== test.args[0]);
    const all: Statement[] = [];
    walk(trip, (statement) => all.push(statement));
    if (all.length > CPU.unrolling.maxGroupedTrip || all.some((each) => terminates(each) || each.kind === "loop"))
      return;

    const changing = new Set(all.flatMap(({ results }) => results.map(({ id }) => id)));
    const movesOn = ({ args: [index] }: Access): boolean => {
      const { coefficient, rest } = this.affine.along(this.affine.of(index), induction) ?? {};
      return constantOf(coefficient) === 1 && !atomsOf(rest!).some((atom) => changing.has(atom));
    };
    const groups = new Map<Statement, AccessGroup>();
    for (const access of trip.filter(isAccess)) {
      const group = groupFor(access, this.uniformity, this.target);
      if (!group || group.fields !== GATHERED_FIELDS || this.members.has(access)) continue;
      if (movesOn(access) && this.keepsOrder(access, trip, all)) groups.set(access, group);
    }
    if (groups.size > 0) this.unrolled.set(loop, { counter, limit, trip, groups });
  }

  private isFromInputs(value: Value, depth: number): boolean {
    const definition = this.affine.definitionOf(value);
    if (!definition || definition.kind === "input" || this.uniformity.isUniform(value)) return true;
    return (
      definition.kind === "compute" &&
      depth < CPU.searchDepth &&
      definition.args.every((arg) => this.isFromInputs(arg, depth + 1))
    );
  }

  /** Nothing in the loop writes to the array, or else each trip has one element of it, and ends by storing that. */
  private keepsOrder(access: Access, trip: Body, all: Body): boolean {
    const touching = all.filter((each) => "array" in each && mayOverlap(each.array, access.array));
    if (touching.every(({ kind }) => kind === "load")) return true;
    const placeOf = ({ array, args: [index] }: Access): string =>
      `${array.id} ${this.affine.of(index).key} ${this.affine.of(index).offset}`;
    return touching.every(
      (each) =>
        isAccess(each) &&
        trip.includes(each) &&
        placeOf(each) === placeOf(access) &&
        (each.kind === "load" || each === touching.at(-1)),
    );
  }
}
