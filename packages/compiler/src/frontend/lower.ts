/**
 * The front end's driver. What it makes is wide IR: every whole number is an `i64` whose sums and products may
 * overflow, and no access is checked yet. `narrow` makes of that the IR that backends get.
 */
import type { Dim3, Param } from "@offload-ts/core/plugin";
import type { Body, KernelIR } from "../ir/types.ts";
import { arraysIn } from "../ir/walk.ts";
import { LIMITS } from "../limits.ts";
import { checkBarriers } from "../passes/barriers.ts";
import { removeDeadCode } from "../passes/dead-code.ts";
import { repairScopes } from "../passes/scopes.ts";
import { share } from "../passes/share.ts";
import type { Narrowed } from "../ranges/narrow.ts";
import type { Output, Reduce } from "../reductions.ts";
import { call } from "./calls.ts";
import { Context, type Session } from "./context.ts";
import { completes, widenCarried } from "./flow.ts";
import { importFunction } from "./outer.ts";
import { contributeResult } from "./result.ts";
import { type AnyFunction, type Uses, usesOf } from "./uses.ts";
import type { Closure } from "./values.ts";
import { argumentsObject, whereGiven, workItem } from "./work-item.ts";

export interface Definition {
  readonly name: string;
  readonly params: readonly Param[];
  readonly body: AnyFunction;
  readonly uses: Uses | undefined;
  readonly reduce: Reduce | undefined;
  readonly threads: Dim3 | undefined;
}

/** An index outside its array is an error even if the element is never used. */
function withoutDeadCode(session: Session, body: Body): Body {
  return removeDeadCode(body, (statement) => session.checked && "array" in statement);
}

/** Runs `read` until its loops hold no surprise. Throws a `Problem`. */
export function lowerWith(
  session: Session,
  head: Pick<KernelIR, "name" | "params" | "threads">,
  read: (cx: Context) => readonly Output[],
): Narrowed {
  for (let reading = 1; ; reading++) {
    const cx = new Context(session);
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

    const { sources } = session;
    const raw: KernelIR = {
      ...head,
      rank: 3,
      aligned: false,
      arrays: [],
      reductions: [],
      sources,
      body: withoutDeadCode(session, body),
      nextId: cx.b.nextId,
    };
    const shared = share(repairScopes(raw));
    const live = withoutDeadCode(session, shared.body);
    return { ir: { ...shared, body: live, arrays: arraysIn(live) }, sites: cx.sites, outputs };
  }
}

export function lowerKernel(session: Session, { name, params, body, uses, reduce, threads }: Definition): Narrowed {
  const advice = (names: string, missing: string): string => {
    const listing = `to the kernel's options:\n\n    uses: () => [${names}]`;
    const given = whereGiven(missing, params);
    return given ? `${given} If it is an outer value, add it ${listing}` : `Add it ${listing}`;
  };
  let closure: Closure | undefined;
  const lowered = lowerWith(session, { name, params, threads }, (cx) => {
    closure ??= importFunction(cx, body, "the body", uses ?? usesOf(body), advice);
    if (closure.node.params.length > 2) {
      const names = params.map((param) => param.name).join(", ");
      cx.at(closure.node, closure.scope.unit, () =>
        cx.fail(
          `A body takes two objects, the arguments and the work item, as in \`({ ${names} }, { ${threads ? "team, thread" : "i"} }) =>\`.`,
        ),
      );
    }
    const result = call(cx, closure, name, [argumentsObject(cx, params), workItem(cx, threads)]);
    const { node, scope } = closure;
    return reduce ? cx.at(node, scope.unit, () => contributeResult(cx, reduce, result, scope.unit.text)) : [];
  });
  checkBarriers(lowered.ir);
  return lowered;
}
