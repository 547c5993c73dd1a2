/** The flow analysis's rules for calls: from a result to what is returned, and from a parameter to its arguments. */
import type { TSESTree } from "@typescript-eslint/types";
import { followBinding } from "./assignments.ts";
import { type Call, callsOf } from "./call-sites.ts";
import type { Flow } from "./flow.ts";
import type { Module } from "./module.ts";
import { ANY, isQuestion, type Path, RESULT, under } from "./paths.ts";
import {
  type CallSite,
  calleeOf,
  callOf,
  type FunctionNode,
  isFunction,
  lastNameOf,
  type Node,
  nameOf,
  returnedBy,
  stringIn,
  unwrap,
  wrapped,
} from "./syntax.ts";

// Summaries, by name, of functions that have no text to follow: JavaScript's own, and those that frameworks dispatch.
const GIVES_ARGUMENT = /^(?:freeze|seal|assign|defineProperty|__name|resolve|useCallback|markRaw|reactive|readonly)$/;
const HOLDS_ARGUMENT = /^(?:useState|useRef|ref|shallowRef|of)$/;
const REGROUPS_ARGUMENT = /^(?:values|entries|fromEntries|from|all|Map|Set)$/;
const GIVES_ELEMENT = /^(?:get|at|find|findLast|pop|shift)$/;
const GIVES_RECEIVER = /^(?:filter|slice|concat|reverse|sort|toReversed|toSorted|values|catch|finally)$/;

/** From `__name(fn, "name")`, by which esbuild keeps names. */
function keptNameOf({ parent }: FunctionNode): string | undefined {
  const isKept = parent.type === "CallExpression" && lastNameOf(parent.callee) === "__name";
  return isKept ? stringIn(parent.arguments[1]) : undefined;
}

function requiredBy(node: Node): string | undefined {
  const isRequire = node.type === "CallExpression" && /^_*require$/.test(lastNameOf(node.callee) ?? "");
  return isRequire ? stringIn(node.arguments[0]) : undefined;
}

/** As in `__toESM(require("lib"))` and `module.exports = __toCommonJS(all)`, whatever a minifier has called them. */
function adaptsModule({ parent }: CallSite, argument: Node): boolean {
  const isExported = parent.type === "AssignmentExpression" && lastNameOf(parent.left) === "exports";
  return isExported || requiredBy(argument) !== undefined;
}

interface Parameters {
  readonly callers: Map<CallSite, Call>;
  /** For each parameter that was demanded, what demands it of a caller. */
  readonly demands: ((call: Call) => void)[];
  hasSearched: boolean;
}

export class Calls {
  readonly #flow: Flow;
  readonly #functions = new Map<FunctionNode, Parameters>();

  constructor(flow: Flow) {
    this.#flow = flow;
  }

  /** Makes a call known to the function that it calls. */
  identify(call: Call): void {
    this.#flow.demand(call.module, calleeOf(call.site), [{ kind: "callee", call }]);
  }

  followResult(module: Module, site: TSESTree.CallExpression | TSESTree.NewExpression, path: Path): void {
    const [flow, callee] = [this.#flow, calleeOf(site)];
    const name = lastNameOf(callee) ?? "";
    const specifier = requiredBy(site);
    if (specifier !== undefined) {
      flow.demandImport(module, { specifier, name: undefined }, path);
      return;
    }
    flow.demand(module, callee, [{ kind: "result", call: { module, site } }, ...path]);
    const inner = under(path, undefined);
    for (const argument of site.arguments) {
      if (isFunction(unwrap(argument))) {
        // A callback's result becomes the call's, as with `then`, or a part of that, as with `map`.
        for (const each of [path, inner]) if (each) flow.demand(module, argument, [RESULT, ...each]);
      } else if (REGROUPS_ARGUMENT.test(name) && !isQuestion(path)) flow.demand(module, argument, []);
      if (GIVES_ARGUMENT.test(name) || adaptsModule(site, argument)) flow.demand(module, argument, path);
      if (HOLDS_ARGUMENT.test(name) && inner) flow.demand(module, argument, inner);
    }
    if (callee.type !== "MemberExpression") return;
    if (GIVES_ELEMENT.test(name)) flow.demand(module, callee.object, [ANY, ...path]);
    if (GIVES_RECEIVER.test(name)) flow.demand(module, callee.object, path);
  }

  followFunction(module: Module, fn: FunctionNode, path: Path): void {
    const [flow, [step, ...rest]] = [this.#flow, path];
    if (!step) flow.reach(module, fn);
    if (!step || step.kind === "member") return;
    if (step.call) this.#addCaller(fn, step.call);
    if (step.kind === "callee") return;
    if (step.kind === "result") {
      if (step.call?.site.type === "NewExpression" && rest.length === 0) flow.reach(module, fn);
      for (const returned of returnedBy(fn)) flow.demand(module, returned, rest);
      return;
    }
    const parameter = fn.params[step.index];
    const variable = parameter && module.variableOf(parameter);
    if (variable) flow.demandStores(module, variable, rest);
  }

  /** `path` is demanded of the instance, whose fields may be TypeScript's parameter properties. */
  followConstructor(module: Module, fn: FunctionNode, call: Call | undefined, path: Path | undefined): void {
    if (call) this.#addCaller(fn, call);
    for (const each of path ? fn.params : []) {
      if (each.type !== "TSParameterProperty") continue;
      const name = each.parameter.type === "AssignmentPattern" ? each.parameter.left : each.parameter;
      const rest = under(path!, lastNameOf(name));
      if (rest) followBinding(this.#flow, module, name, rest);
    }
  }

  demandParameter(module: Module, fn: FunctionNode, parameter: Node, path: Path): void {
    const hasThis = fn.params[0]?.type === "Identifier" && fn.params[0].name === "this";
    const index = fn.params.indexOf(parameter as never) - Number(hasThis);
    const demand = (call: Call): void => {
      if (parameter.type !== "RestElement") this.demandArgument(call, index, path);
      else if (call.site.type !== "JSXOpeningElement")
        for (let at = index; at < call.site.arguments.length; at++) this.demandArgument(call, at, path.slice(1));
    };
    const parameters = this.#parametersOf(fn);
    if (!parameters.hasSearched) for (const call of this.#candidateCallers(module, fn)) this.identify(call);
    parameters.hasSearched = true;
    parameters.demands.push(demand);
    for (const call of parameters.callers.values()) demand(call);
    this.#demandOfCallback(module, fn, path);
  }

  demandArgument({ module, site }: Call, index: number, path: Path): void {
    const flow = this.#flow;
    if (site.type !== "JSXOpeningElement") {
      const spread = site.arguments.slice(0, index + 1).find((each) => each.type === "SpreadElement");
      if (spread) flow.demand(module, spread.argument, [ANY, ...path]);
      else flow.demand(module, site.arguments[index], path);
      return;
    }
    for (const attribute of index === 0 ? site.attributes : []) {
      if (attribute.type === "JSXSpreadAttribute") {
        flow.demand(module, attribute.argument, path);
        continue;
      }
      const rest = under(path, lastNameOf(attribute.name));
      if (rest) flow.demand(module, attribute.value, rest);
    }
  }

  #parametersOf(fn: FunctionNode): Parameters {
    if (!this.#functions.has(fn)) this.#functions.set(fn, { callers: new Map(), demands: [], hasSearched: false });
    return this.#functions.get(fn)!;
  }

  #addCaller(fn: FunctionNode, call: Call): void {
    const { callers, demands } = this.#parametersOf(fn);
    if (callers.has(call.site)) return;
    callers.set(call.site, call);
    for (const demand of demands) demand(call);
  }

  /** A package's function has only the callers through which the analysis entered it. */
  #candidateCallers(module: Module, fn: FunctionNode): Call[] {
    const [immediate, name] = [callOf(fn), nameOf(fn) ?? keptNameOf(fn)];
    if (immediate) return [{ module, site: immediate }];
    const { sources } = this.#flow;
    if (!sources.own.has(module.file)) return [];
    const isConstructor = fn.parent.type === "MethodDefinition" && fn.parent.kind === "constructor";
    if (name !== undefined)
      return [name, ...(isConstructor ? ["super"] : [])].flatMap((each) => callsOf(sources, module, each));
    // In `const make = (f) => (g) => …`, the inner function is called as `make(f)(g)`.
    let outer: Node | undefined = fn.parent;
    while (outer && !isFunction(outer)) outer = outer.parent;
    if (!outer || !returnedBy(outer).some((returned) => unwrap(returned) === fn)) return [];
    return this.#candidateCallers(module, outer).flatMap(({ module: caller, site }) => {
      const [next, holder] = [callOf(site), wrapped(site).parent];
      if (next) return [{ module: caller, site: next }];
      const stored = holder?.type === "VariableDeclarator" ? lastNameOf(holder.id) : undefined;
      return stored === undefined ? [] : callsOf(sources, caller, stored);
    });
  }

  /** A callback may be given its call's receiver, as by `then`, or an element of that, as by `map` or `test.each`. */
  #demandOfCallback(module: Module, fn: FunctionNode, path: Path): void {
    const site = wrapped(fn).parent;
    if (site?.type !== "CallExpression" || callOf(fn)) return;
    const callee = calleeOf(site);
    if (callee.type === "MemberExpression") {
      for (const each of [path, [ANY, ...path]]) this.#flow.demand(module, callee.object, each);
    } else if (callee.type === "CallExpression") {
      for (const each of [[ANY], [ANY, ANY]]) this.#flow.demand(module, callee.arguments[0], [...each, ...path]);
    }
  }
}
