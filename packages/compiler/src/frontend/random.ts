/** `Math.random`. Each work item counts its calls, so that no number depends on how the items are run. */
import { constant } from "../ir/fold.ts";
import type { Context } from "./context.ts";
import { type Builtin, real, type Val } from "./values.ts";

/** About how many statements a call becomes. */
const EXPANDED_SIZE = 100;

function random(cx: Context): Val {
  const { b, state } = cx;
  cx.spend(EXPANDED_SIZE);
  if (state.draws === undefined) {
    const draws = b.variable("u32");
    b.into(state.prologue, () => b.set(draws, constant("u32", 0)));
    state.draws = draws;
  }
  const [ordinal, result] = [b.get(state.draws), b.temp(cx.real)];
  b.set(state.draws, b.op("add", ordinal, 1));
  b.emit({ kind: "random", args: [ordinal], results: [result], at: b.at });
  return real(result);
}

export const RANDOM: Builtin = { kind: "builtin", key: "Math.random", call: random };
