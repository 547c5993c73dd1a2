import type { Operand } from "../ptx/syntax.ts";
import { BITS, HALVES, INTEGERS, MOVABLE, REALS, S32, type Type } from "../ptx/types.ts";
import type { Pair } from "../translate/values.ts";
import type { Rules, Writer } from "../translate/writer.ts";
import { ON_PREDICATES } from "./bits.ts";
import { below } from "./integer.ts";
import { flushed } from "./real.ts";
import { pairsEqual } from "./wide.ts";

const COMPARABLE = [...BITS, ...INTEGERS, ...REALS];

const ON_REALS = new Map<string, (a: string, b: string) => string>([
  ["eq", (a, b) => `${a} === ${b}`],
  ["ne", (a, b) => `${a} < ${b} || ${a} > ${b}`],
  ["lt", (a, b) => `${a} < ${b}`],
  ["le", (a, b) => `${a} <= ${b}`],
  ["gt", (a, b) => `${a} > ${b}`],
  ["ge", (a, b) => `${a} >= ${b}`],
  ["equ", (a, b) => `!(${a} < ${b} || ${a} > ${b})`],
  ["neu", (a, b) => `${a} !== ${b}`],
  ["ltu", (a, b) => `!(${a} >= ${b})`],
  ["leu", (a, b) => `!(${a} > ${b})`],
  ["gtu", (a, b) => `!(${a} <= ${b})`],
  ["geu", (a, b) => `!(${a} < ${b})`],
  ["num", (a, b) => `${a} === ${a} && ${b} === ${b}`],
  ["nan", (a, b) => `${a} !== ${a} || ${b} !== ${b}`],
]);

const UNSIGNED_NAMES = { lo: "lt", ls: "le", hi: "gt", hs: "ge" } as const;

function compareIntegers(w: Writer, type: Type, a: Operand, b: Operand): string {
  const unsigned = type.kind === "unsigned" ? w.option("lo", "ls", "hi", "hs") : undefined;
  const ordered = type.kind === "bits" ? [] : (["lt", "le", "gt", "ge"] as const);
  const relation = unsigned ? UNSIGNED_NAMES[unsigned] : w.choice("eq", "ne", ...ordered);
  const [left, right] = [w.words(a, type), w.words(b, type)];
  const equal = type.bits === 64 ? pairsEqual(left as Pair, right as Pair) : `(${left[0]} === ${right[0]})`;
  const [less, greater] = [below(left, right, type), below(right, left, type)];
  return { eq: equal, ne: `!${equal}`, lt: less, ge: `!${less}`, gt: greater, le: `!${greater}` }[relation];
}

/** The outcome for each lane. */
function compare(w: Writer, type: Type, a: Operand, b: Operand): string[] {
  if (type.kind !== "real") return [w.temp(compareIntegers(w, type, a, b))];
  const relation = ON_REALS.get(w.choice(...ON_REALS.keys()))!;
  const flushes = w.flag("ftz");
  const [left, right] = [a, b].map((operand) =>
    w.reals(operand, type).map((value) => (flushes ? w.temp(flushed(value, type)) : value)),
  );
  return left!.map((value, lane) => w.temp(relation(value, right![lane]!)));
}

/** Takes the operands of `set` and `setp`. `combine` joins an outcome with the last operand, where there is one. */
function comparison(w: Writer, type: Type): { to: Operand; outcomes: string[]; combine: (outcome: string) => string } {
  const logic = w.option("and", "or", "xor");
  const [to, a, b, c] = logic === undefined ? w.operands(3) : w.operands(4);
  const other = logic && `${ON_PREDICATES[logic]} ${w.temp(w.predicate(c!))}`;
  return { to, outcomes: compare(w, type, a, b), combine: (outcome) => (other ? `(${outcome} ${other})` : outcome) };
}

function select(w: Writer, type: Type, to: Operand, a: Operand, b: Operand, condition: string): void {
  w.emit(`if (${condition}) {`);
  w.copy(to, a, type);
  w.emit("} else {");
  w.copy(to, b, type);
  w.emit("}");
}

export const COMPARE_RULES: Rules = {
  setp(w) {
    const { to, outcomes, combine } = comparison(w, w.type(COMPARABLE));
    const [first, second] = to.kind === "both" ? to.items : [to];
    w.setPredicate(first!, combine(outcomes[0]!));
    if (second !== undefined) w.setPredicate(second, combine(outcomes[1] ?? `!${outcomes[0]}`));
  },

  set(w) {
    const resultType = w.type(["u16", "s16", "u32", "s32", "f32", ...HALVES]);
    const type = w.type(COMPARABLE);
    if (resultType.kind === "real" ? resultType.packed !== type.packed : type.packed && resultType.bits !== 32) {
      throw w.error(`the types of ${w.name} do not go together`);
    }
    const { to, outcomes, combine } = comparison(w, type);
    const [low, high] = outcomes.map(combine);
    if (resultType.kind === "real")
      w.setReals(
        to,
        resultType,
        outcomes.map((outcome) => `${combine(outcome)} ? 1 : 0`),
      );
    else w.setInt(to, resultType, high ? `(${low} ? 0xffff : 0) | (${high} ? 0xffff0000 : 0)` : `${low} ? -1 : 0`);
  },

  selp(w) {
    const [to, a, b, condition] = w.operands(4);
    select(w, w.type(MOVABLE), to, a, b, w.predicate(condition));
  },

  slct(w) {
    const [type, testType] = [w.type(MOVABLE), w.type(["s32", "f32"])];
    const [to, a, b, c] = w.operands(4);
    const value = testType === S32 ? w.int(c, S32) : w.real(c, testType);
    select(w, type, to, a, b, `${testType !== S32 && w.flag("ftz") ? flushed(value, testType) : value} >= 0`);
  },
};
