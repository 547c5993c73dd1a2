/** What happens once all the lanes of a warp that an instruction names have arrived at it. */
import { dealMatrices } from "./matrices.ts";
import { multiplyFragments } from "./tensor-core.ts";
import type { Thread } from "./thread.ts";

export interface Collective {
  /** For a finding. */
  readonly name: string;
  /** Barriers take the lanes on to the team; the others let them go on. */
  readonly barrier: "aligned" | "any" | "arrive" | undefined;
  /** Sets each member's `result` and `flag` from their inputs `a`, `b` and `c`. `lanes` is by lane. */
  complete(members: readonly Thread[], lanes: readonly (Thread | undefined)[], mask: number): void;
}

function collective(name: string, complete: Collective["complete"], barrier?: Collective["barrier"]): Collective {
  return { name, barrier, complete };
}

export function giveAll(members: readonly Thread[], result: number, flag: boolean): void {
  for (const member of members) {
    member.result = result;
    member.flag = flag;
  }
}

export function maskOf(members: readonly Thread[], test: (member: Thread) => boolean): number {
  return members.reduce((mask, member) => (test(member) ? mask | (1 << member.lane) : mask), 0);
}

/** `source` takes the lane, the operand, and the first lane of the lane's segment with the bits that vary in it. */
function shuffle(
  source: (lane: number, operand: number, first: number, varying: number) => number,
  up = false,
): Collective {
  return collective("a shuffle", (members, lanes, mask) => {
    const { checker, order } = members[0]!.grid;
    if (checker !== undefined) order.relay(members);
    for (const member of members) {
      const varying = ~(member.c >> 8) & 31;
      const first = member.lane & ~varying;
      const limit = first | (member.c & varying);
      const lane = source(member.lane, member.b & 31, first, varying);
      member.flag = up ? lane >= limit : lane <= limit;
      // What comes from a lane that takes no part is unspecified.
      member.result = member.flag && (mask >>> lane) & 1 ? lanes[lane]!.a : member.a;
    }
  });
}

function reduction(combine: (a: number, b: number) => number): Collective {
  return collective("a warp reduction", (members) => {
    giveAll(
      members,
      members.map((member) => member.a).reduce((total, value) => combine(total, value)),
      false,
    );
  });
}

function sameValue(first: Thread): (second: Thread) => boolean {
  return (second) => first.a === second.a && first.b === second.b;
}

function syncLanes(members: readonly Thread[]): void {
  const { checker, order } = members[0]!.grid;
  if (checker !== undefined) order.syncLanes(members);
}

/** An instruction that all 32 lanes must reach at one place. */
function ofWholeWarp(name: string, complete: (members: readonly Thread[]) => void): Collective {
  return collective(name, (members) => {
    const first = members[0]!;
    if (members.length < 32 || members.some(({ site }) => site !== first.site)) throw first.grid.partialWarp(first);
    complete(members);
  });
}

const nothing = (): void => undefined;

export const COLLECTIVES = {
  alignedBarrier: collective("a barrier", nothing, "aligned"),
  barrier: collective("a barrier", nothing, "any"),
  arrive: collective("a barrier", nothing, "arrive"),
  syncWarp: collective("a warp barrier", syncLanes),
  wmma: collective("a matrix product", (members) => {
    syncLanes(members);
    multiplyFragments(members);
  }),
  mma: ofWholeWarp("a matrix product", multiplyFragments),
  ldmatrix: ofWholeWarp("a load of matrices", dealMatrices),
  "shuffle.up": shuffle((lane, delta) => lane - delta, true),
  "shuffle.down": shuffle((lane, delta) => lane + delta),
  "shuffle.bfly": shuffle((lane, bits) => lane ^ bits),
  "shuffle.idx": shuffle((_, index, first, varying) => first | (index & varying)),
  vote: collective("a vote", (members, _, mask) => {
    const ballot = maskOf(members, (member) => member.a !== 0);
    giveAll(members, ballot, ballot === mask);
  }),
  "match.any": collective("a match", (members) => {
    for (const member of members) member.result = maskOf(members, sameValue(member));
  }),
  "match.all": collective("a match", (members, _, mask) => {
    const alike = members.every(sameValue(members[0]!));
    giveAll(members, alike ? mask : 0, alike);
  }),
  "reduce.add": reduction((a, b) => (a + b) | 0),
  "reduce.min": reduction(Math.min),
  "reduce.max": reduction(Math.max),
  "reduce.and": reduction((a, b) => a & b),
  "reduce.or": reduction((a, b) => a | b),
  "reduce.xor": reduction((a, b) => a ^ b),
  elect: collective("an election", (members) => {
    giveAll(members, members[0]!.lane, false);
    members[0]!.flag = true;
  }),
};

export type CollectiveName = keyof typeof COLLECTIVES;
