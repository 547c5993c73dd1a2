/**
 * The front end's driver. What it makes is wide IR: every whole number is an `i64` whose sums and products may
 * overflow, and no access is checked yet. `narrow` makes of that the IR that backends get.
 */
import type { Dim3 } from "@offload-ts/core/plugin";
import type { KernelIR, Statement } from "../ir/types.ts";
import { arraysIn, contains, walk } from "../ir/walk.ts";
import type { KernelModule } from "../kernel-module.ts";
import { LIMITS } from "../limits.ts";
import { eliminateCommonSubexpressions } from "../passes/common-subexpressions.ts";
import { removeDeadWideCode } from "../passes/dead-code.ts";
import { replaceByScalars } from "../passes/scalar-replacement.ts";
import { repairScopes } from "../passes/scopes.ts";
import { BODY } from "../reduce-option.ts";
import type { NamedReducer, Output } from "../reductions.ts";
import { checkBarriers } from "./barriers.ts";
import { call } from "./calls.ts";
import { Context, type LoweringState } from "./context.ts";
import { completes, widenCarried } from "./flow.ts";
import { importChild, importFunction } from "./outer.ts";
import { argumentsObject, type Signature } from "./parameters.ts";
import { contributeResult, isContribution } from "./result.ts";
import type { Closure, Val } from "./values.ts";
import { whereGiven, workItem } from "./work-item.ts";

export interface Definition extends Signature {
  readonly name: string;
  readonly reduce: readonly NamedReducer[] | undefined;
  readonly threads: Dim3 | undefined;
  readonly arithmetic: KernelIR["arithmetic"];
}

export interface Lowered extends KernelModule {
  /** How many axes of a loop kernel's range the body reads. */
  readonly axes: KernelIR["rank"];
  /** As `Context` has it. */
  readonly disjoint: Context["disjoint"];
  /** As `LoweringState` has it. */
  readonly outerArithmetic: ReadonlySet<string>;
}

/** Runs `read` until its loops hold no surprise. Throws a `Problem`. */
export function lowerWith(
  state: LoweringState,
  head: Pick<KernelIR, "name" | "params" | "threads" | "arithmetic">,
  read: (cx: Context) => readonly Output[],
): KernelModule {
  for (let reading = 1; ; reading++) {
    const cx = new Context(state);
    let outputs: readonly Output[] = [];
    const body = cx.b.collect(() =>
      completes(cx, () => {
        outputs = read(cx);
      }),
    );
    widenCarried(cx);
    if (cx.stale && reading < LIMITS.readings) continue;
    if (cx.stale)
      cx.refuse(
        `The types of the variables in a loop had not settled after ${reading} rounds. Start real ones with Math.fround.`,
      );
    if (cx.problems.length > 0) throw cx.problems[0];

    const { sources, prologue, captures, rules } = state;
    const raw: KernelIR = {
      ...head,
      params: [...head.params, ...captures.arguments.map(({ param }) => param)],
      real: rules.real,
      rank: 3,
      aligned: false,
      arrays: [],
      reductions: [],
      sources,
      body: removeDeadWideCode([...prologue, ...body], rules.checked),
      nextId: cx.b.nextId,
    };
    const shared = eliminateCommonSubexpressions(replaceByScalars(repairScopes(raw), cx.dissolving));
    const live = removeDeadWideCode(shared.body, rules.checked);
    return { ir: { ...shared, body: live, arrays: arraysIn(live) }, sites: cx.sites, outputs };
  }
}

function hasEffect(statement: Statement): boolean {
  if (statement.kind === "store" || statement.kind === "atomic") return statement.array.space === "global";
  return statement.kind === "log";
}

function axesRead({ body }: KernelIR): KernelIR["rank"] {
  let axes = 1;
  walk(body, (statement) => {
    if (statement.kind === "input" && statement.input.what === "index") axes = Math.max(axes, statement.input.axis + 1);
  });
  return axes as KernelIR["rank"];
}

export function lowerKernel(state: LoweringState, definition: Definition): Lowered {
  const { name, params, declarations, reduce, threads, arithmetic } = definition;
  const advice = (names: string, missing: string): string => {
    const listing = `to the kernel's options:\n\n    uses: () => [${names}]`;
    const given = whereGiven(missing, declarations);
    return given ? `${given} If it is an outer value, add it ${listing}` : `Add it ${listing}`;
  };
  const { captures } = state;
  const isRooted = reduce?.some(({ how }) => typeof how === "object");
  const parts = isRooted ? (captures.body.uses as Record<string, unknown>) : undefined;
  const captureOfBody = parts ? captures.child(captures.body, BODY, BODY, () => parts[BODY]) : captures.body;
  let closure: Closure | undefined;
  let disjoint: Lowered["disjoint"] = [];
  const lowered = lowerWith(state, { name, params, threads, arithmetic }, (cx) => {
    closure ??= importFunction(cx, captureOfBody, "the body", advice);
    if (closure.node.params.length > 2) {
      const names = declarations.map((param) => param.name).join(", ");
      cx.at(closure.node, closure.scope.unit, () =>
        cx.fail(
          `A body takes two objects, the arguments and the work item, as in \`({ ${names} }, { ${threads ? "team, thread" : "i"} }) =>\`.`,
        ),
      );
    }
    const result = call(cx, closure, name, [argumentsObject(cx, definition), workItem(cx, threads)]);
    const { node, scope } = closure;
    disjoint = cx.disjoint;
    const combineOf = (position: number): Val => importChild(cx, captures.body, parts!, String(position), "combine");
    return cx.at(node, scope.unit, () => {
      if (reduce) return contributeResult(cx, reduce, result, scope.unit.text, combineOf);
      const throws = cx.sites.some(({ code }) => code === "THROWN");
      if (
        !cx.stale &&
        cx.problems.length === 0 &&
        isContribution(result) &&
        !throws &&
        !contains(cx.b.list, hasEffect)
      ) {
        cx.fail(
          "The body only returns a value, and nothing takes it. Store it in an array, or combine what the work items " +
            'return with the option `reduce`, as in `{ reduce: "+" }`.',
        );
      }
      return [];
    });
  });
  checkBarriers(lowered.ir);
  return { ...lowered, axes: axesRead(lowered.ir), disjoint, outerArithmetic: state.outerArithmetic };
}
