/** `teamReduce`, `teamScan` and `subgroup`. */
import type { Dim3 } from "@offload-ts/core/plugin";
import { SUBGROUP_SIZE, teamSize, threadNumber } from "../ir/teams.ts";
import { positionKey, type StatementOf, type Value } from "../ir/types.ts";
import { isBitwise, isLogical, isReduceOperator, REDUCE_OPERATORS, type ReduceOperator } from "../reductions.ts";
import { bigIntIn, toBig } from "./bigints.ts";
import type { Context } from "./context.ts";
import { isNegativeZero } from "./integer-arithmetic.ts";
import { numeric, toInt32, toReal, toWhole, truth, whole } from "./numbers.ts";
import { frozenStruct } from "./objects.ts";
import {
  type Builtin,
  bool,
  DOUBLE,
  highestRank,
  holdsBigInt,
  isBoolean,
  known,
  type Rank,
  real,
  type Val,
  WHOLE,
} from "./values.ts";

type Across = StatementOf<"collective">["across"];

function builtin(key: string, usage: readonly string[], call: (cx: Context, ...args: Val[]) => Val): Builtin {
  return {
    kind: "builtin",
    key,
    call(cx, args) {
      if (args.length !== usage.length)
        cx.fail(`\`${key}\` takes (${usage.join(", ")}), but was given ${args.length} argument(s).`);
      return call(cx, ...args);
    },
  };
}

function operatorOf(cx: Context, key: string, op: Val): ReduceOperator {
  if (op.kind === "known" && isReduceOperator(op.value)) return op.value;
  const allowed = Object.keys(REDUCE_OPERATORS).map((each) => `"${each}"`);
  return cx.fail(`The first argument of \`${key}\` must be a constant, and one of ${allowed.join(", ")}.`);
}

/** Sends a number through `exchange` as an integer, or as a real of at least that rank. */
function exchangeNumber(cx: Context, val: Val, least: Rank, exchange: (value: Value) => Value): Val {
  const number = numeric(cx, val);
  const rank = highestRank([number], least);
  if (rank !== WHOLE) return real(exchange(toReal(cx, number, cx.typeOf(rank))), rank);
  return whole(cx, exchange(toWhole(cx, number).value));
}

function combine(cx: Context, operator: ReduceOperator, val: Val, across: Across, scans?: true): Val {
  const op = REDUCE_OPERATORS[operator];
  const exchange = (value: Value): Value => cx.b.collective(op, across, value, scans);
  if (isLogical(operator)) return bool(exchange(truth(cx, val)));
  if (isBitwise(op)) return whole(cx, exchange(toInt32(cx, val)));
  // No launch can show that a product stays below 2^53.
  const mayRound = op === "mul" || cx.state.rules.rounded?.has(positionKey(cx.b.at));
  return exchangeNumber(cx, val, mayRound ? DOUBLE : WHOLE, exchange);
}

/** The lane is taken modulo the size. One that a short subgroup lacks stands for the thread's own. */
function shuffle(cx: Context, threads: Dim3, val: Val, lane: Val): Val {
  const { b } = cx;
  const [thread, size] = [threadNumber(b, threads), teamSize(threads)];
  const place = b.op("and", b.convert(toInt32(cx, lane), "u32"), SUBGROUP_SIZE - 1);
  const wanted = b.op("or", b.op("and", thread, 2 ** 32 - SUBGROUP_SIZE), place);
  const source = size % SUBGROUP_SIZE === 0 ? wanted : b.select(b.op("lt", wanted, size), wanted, thread);
  const exchange = (value: Value): Value => (value.kind === "constant" ? value : b.shuffle(value, source));
  if (isBoolean(val)) return bool(exchange(truth(cx, val)));
  if (holdsBigInt(val)) {
    const big = toBig(cx, bigIntIn(cx, val));
    return { ...big, bits: exchange(big.bits), negative: exchange(big.negative), overflow: exchange(big.overflow) };
  }
  const taken = exchangeNumber(cx, val, WHOLE, exchange);
  if (taken.kind !== "whole" || val.kind !== "whole" || !val.negativeZero) return taken;
  return { ...taken, negativeZero: exchange(isNegativeZero(cx, val)) };
}

/** The fields of a team kernel's work item through which its threads exchange values. */
export function collectives(cx: Context, threads: Dim3): Record<string, Val> {
  const subgroups: Across = teamSize(threads) <= SUBGROUP_SIZE ? "team" : "subgroup";
  const combining = (key: string, across: Across, scans?: true): Builtin =>
    builtin(key, ["op", "value"], (cx, op, val) => combine(cx, operatorOf(cx, key, op), val, across, scans));
  const subgroup = frozenStruct(cx, {
    size: known(SUBGROUP_SIZE),
    lane: whole(cx, cx.b.op("and", threadNumber(cx.b, threads), SUBGROUP_SIZE - 1)),
    reduce: combining("subgroup.reduce", subgroups),
    shuffle: builtin("subgroup.shuffle", ["value", "lane"], (cx, val, lane) => shuffle(cx, threads, val, lane)),
    any: builtin("subgroup.any", ["condition"], (cx, val) => combine(cx, "||", val, subgroups)),
    all: builtin("subgroup.all", ["condition"], (cx, val) => combine(cx, "&&", val, subgroups)),
  });
  return { teamReduce: combining("teamReduce", "team"), teamScan: combining("teamScan", "team", true), subgroup };
}
