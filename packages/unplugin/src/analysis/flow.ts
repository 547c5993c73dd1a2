/**
 * Finds the functions and classes that kernels may use, by a demand-driven flow analysis. It starts at each call that
 * takes kernel code, and follows values backwards: through variables, objects, calls and modules. A demand is an
 * expression with an access path. Finding too much costs a few bytes; what it misses is read from its text as usual.
 */
import type { Variable } from "@typescript-eslint/scope-manager";
import { followBinding, followStores } from "./assignments.ts";
import { type Call, callsNamed } from "./call-sites.ts";
import { Calls } from "./calls.ts";
import { followExpression } from "./expressions.ts";
import type { Import, Module } from "./module.ts";
import { isHostOnly, isOperand, outerNamesOf, readsThis } from "./outer-names.ts";
import { ANY, isQuestion, member, type Path, under, Visited } from "./paths.ts";
import { OFFLOAD_PACKAGE, type Sources } from "./sources.ts";
import { type Definition, type Node, wrapped } from "./syntax.ts";

/** Where the functions of offload-ts take kernel code: the index of an argument, and the path within it. */
const ROOTS: Readonly<Record<string, readonly (readonly [number, Path])[]>> = {
  kernel: [
    [1, []],
    [2, [member("reduce")]],
    [2, [member("uses"), ANY]],
  ],
  helper: [
    [0, []],
    [1, [ANY]],
  ],
  compact: [[3, []]],
  scan: [[3, [member("op")]]],
};

export class Flow {
  readonly sources: Sources;
  readonly calls: Calls = new Calls(this);
  /** The result. */
  readonly reached = new Map<Module, Set<Definition>>();
  readonly #isOffload: (specifier: string) => boolean;
  readonly #visited = new Visited();
  readonly #worklist: (() => void)[] = [];

  /** `offload` matches other specifiers under which the functions of offload-ts are imported. */
  constructor(sources: Sources, offload?: RegExp) {
    this.sources = sources;
    this.#isOffload = (specifier) => OFFLOAD_PACKAGE.test(specifier) || offload?.test(specifier) === true;
    const files = [...sources.own];
    if (!files.some((file) => sources.specifiersIn(file).some(this.#isOffload))) return;
    for (const call of callsNamed(sources, files, Object.keys(ROOTS))) this.calls.identify(call);
    for (const follow of this.#worklist) follow();
  }

  demand(module: Module, node: Node | null | undefined, path: Path): void {
    if (node) this.#once(node, path, () => followExpression(this, module, node, path));
  }

  demandVariable(module: Module, variable: Variable, path: Path): void {
    this.#once(variable, path, () => {
      const imported = module.imports.get(variable);
      if (imported) this.demandImport(module, imported, path);
      const written = variable.references.filter((each) => each.isWrite()).map(({ identifier }) => identifier);
      for (const name of new Set<Node>([...variable.identifiers, ...written])) followBinding(this, module, name, path);
      this.demandStores(module, variable, path);
    });
  }

  /** What is stored into the object that a variable holds. */
  demandStores(module: Module, { references }: Variable, path: Path): void {
    this.#once(references, path, () => {
      for (const { identifier } of references) followStores(this, module, identifier, path);
    });
  }

  demandImport(importer: Module, { specifier, name }: Import, within: Path): void {
    const path = name === undefined ? within : [member(name), ...within];
    if (this.#isOffload(specifier)) {
      const [exported, last] = path.slice(-2);
      if (exported?.kind === "member" && last?.kind === "callee") this.#demandRoot(exported.name ?? "", last.call);
      return;
    }
    // A package is not worth reading to learn whether it calls or changes something of the project's.
    const staysInProject =
      isQuestion(path) || (this.sources.own.has(importer.file) && path.some(({ kind }) => kind === "stored"));
    for (const file of this.sources.resolve(importer.file, specifier)) {
      if (staysInProject && !this.sources.own.has(file)) continue;
      const module = this.sources.moduleAt(file);
      this.#once(module, path, () => this.#followExports(module, path));
    }
  }

  /** A kernel may call it, and so may use all that it names. */
  reach(module: Module, definition: Definition): void {
    if (this.reached.get(module)?.has(definition) || isHostOnly(definition)) return;
    this.reached.set(module, (this.reached.get(module) ?? new Set<Definition>()).add(definition));
    for (const { node } of outerNamesOf(module, definition)) if (!isOperand(node)) this.demand(module, node, []);
    if (!readsThis(definition)) return;
    const holder = wrapped(definition).parent!;
    if (holder.type === "Property") this.demand(module, holder.parent, []);
    if (holder.type === "AssignmentExpression" && holder.left.type === "MemberExpression")
      this.demand(module, holder.left.object, []);
  }

  #once(place: object, path: Path, follow: () => void): void {
    if (this.#visited.add(place, path)) this.#worklist.push(follow);
  }

  #demandRoot(name: string, call: Call): void {
    if (!Object.hasOwn(ROOTS, name)) return;
    for (const [index, path] of ROOTS[name]!) this.calls.demandArgument(call, index, path);
  }

  #followExports(module: Module, path: Path): void {
    let isFound = false;
    for (const [name, value] of module.exports) {
      const rest = under(path, name);
      if (!rest) continue;
      isFound ||= path[0]?.kind === "member" && path[0].name === name;
      if ("type" in value) this.demand(module, value, rest);
      else this.demandImport(module, value, rest);
    }
    if (!isFound) for (const specifier of module.stars) this.demandImport(module, { specifier, name: undefined }, path);
    if (!module.isCommonJs) return;
    // The default export of CommonJS is `module.exports` itself.
    const [first, ...rest] = path;
    for (const each of first?.kind === "member" && first.name === "default" ? [path, rest] : [path]) {
      for (const use of module.usesOfGlobal("exports")) followStores(this, module, use, each);
      for (const use of module.usesOfGlobal("module")) followStores(this, module, use, [member("exports"), ...each]);
    }
  }
}
