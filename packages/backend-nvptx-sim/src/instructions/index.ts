import { quote } from "../ptx/tokens.ts";
import type { Rule, Rules, Writer } from "../translate/writer.ts";
import { ASYNC_COPY_RULES } from "./async-copy.ts";
import { ATOMIC_RULES } from "./atomic.ts";
import { BIT_RULES } from "./bits.ts";
import { COMPARE_RULES } from "./compare.ts";
import { CONTROL_RULES } from "./control.ts";
import { CONVERT_RULES } from "./convert.ts";
import { INTEGER_RULES } from "./integer.ts";
import { MATRIX_RULES } from "./matrix.ts";
import { MBARRIER_RULES } from "./mbarrier.ts";
import { MEMORY_RULES } from "./memory.ts";
import { MOVE_RULES } from "./move.ts";
import { REAL_RULES } from "./real.ts";
import { SYNC_RULES } from "./sync.ts";
import { VIDEO_RULES } from "./video.ts";
import { WMMA_RULES } from "./wmma.ts";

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
  ASYNC_COPY_RULES,
  MBARRIER_RULES,
  SYNC_RULES,
  VIDEO_RULES,
  WMMA_RULES,
  MATRIX_RULES,
  CONTROL_RULES,
);

/** The families of PTX's other instructions. */
const LEFT_OUT: readonly [RegExp, string][] = [
  [/^(wgmma|tcgen05|stmatrix|movmatrix|tensormap)$/, "tensor-core"],
  [/^(tex|tld4|txq|suld|sust|sured|suq|istypep)$/, "texture and surface"],
  [/^(mapa|getctarank|multimem|clusterlaunchcontrol)$/, "cluster"],
  [/^vmad$/, "video"],
];

export function ruleFor(w: Writer): Rule {
  const { opcode } = w.instruction;
  const onReals = ON_REALS.get(opcode);
  const rule = (w.peekType()?.kind === "real" ? onReals : undefined) ?? OTHERS.get(opcode) ?? onReals;
  if (rule !== undefined) return rule;
  const family = LEFT_OUT.find(([pattern]) => pattern.test(opcode))?.[1];
  if (family !== undefined) throw w.lacks(`${quote(opcode)}: the simulator runs no such ${family} instruction`);
  throw w.lacks(`the simulator does not know the instruction ${quote(opcode)}`);
}
