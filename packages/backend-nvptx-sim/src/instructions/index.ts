import { quote } from "../ptx/tokens.ts";
import type { Rule, Rules, Writer } from "../translate/writer.ts";
import { ATOMIC_RULES } from "./atomic.ts";
import { BIT_RULES } from "./bits.ts";
import { COMPARE_RULES } from "./compare.ts";
import { CONTROL_RULES } from "./control.ts";
import { CONVERT_RULES } from "./convert.ts";
import { INTEGER_RULES } from "./integer.ts";
import { MEMORY_RULES } from "./memory.ts";
import { MOVE_RULES } from "./move.ts";
import { REAL_RULES } from "./real.ts";
import { SYNC_RULES } from "./sync.ts";

function table(...groups: Rules[]): ReadonlyMap<string, Rule> {
  return new Map(groups.flatMap((rules) => Object.entries(rules)));
}

const ON_REALS = table(REAL_RULES);
const OTHERS = table(
  INTEGER_RULES,
  BIT_RULES,
  COMPARE_RULES,
  CONVERT_RULES,
  MOVE_RULES,
  MEMORY_RULES,
  ATOMIC_RULES,
  SYNC_RULES,
  CONTROL_RULES,
);

export function ruleFor(w: Writer): Rule {
  const { opcode } = w.instruction;
  const onReals = ON_REALS.get(opcode);
  const rule = (w.peekType()?.kind === "real" ? onReals : undefined) ?? OTHERS.get(opcode) ?? onReals;
  if (rule === undefined) throw w.error(`the simulator does not know the instruction ${quote(opcode)}`);
  return rule;
}
