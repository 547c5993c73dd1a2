import type { Dim3 } from "@offload-ts/core/plugin";
import { BodyParser } from "./body.ts";
import { parseParams, parseVariables, skipPragma, startsVariable } from "./declarations.ts";
import { Scope } from "./scope.ts";
import {
  alignUp,
  bytesOf,
  PtxError,
  type PtxFunction,
  type PtxModule,
  type Register,
  Unsupported,
  type Variable,
} from "./syntax.ts";
import { quote, Tokens } from "./tokens.ts";

const LINKAGES = [".visible", ".weak", ".common"];
const TUNING = [
  ".maxnreg",
  ".minnctapersm",
  ".maxnctapersm",
  ".maxclusterrank",
  ".abi_preserve",
  ".abi_preserve_control",
];
const CLUSTER_DIRECTIVES = [".reqnctapercluster", ".explicitcluster", ".blocksareclusters"];
const DATA_DIRECTIVES = [".b8", ".b16", ".b32", ".b64"];
const MAX_PARAM_BYTES = 32764;
const MAX_PARAMS = 4096;

/** The sizes of a function's results and parameters: a call must agree with them. */
export function signatureOf(results: readonly number[], params: readonly number[]): string {
  return `(${results.join(", ")}) (${params.join(", ")})`;
}

export function signatureOfFunction(fn: Pick<PtxFunction, "results" | "params">): string {
  return signatureOf(fn.results.map(bytesOf), fn.params.map(bytesOf));
}

/** The size of a kernel's block of parameters. */
export function paramBytesOf(kernel: PtxFunction): number {
  const last = kernel.params.at(-1) as Variable | undefined;
  return last?.place?.in === "kernel" ? last.place.offset + last.bytes : 0;
}

function placeParams(params: readonly (Variable | Register)[], isKernel: boolean, line: number): void {
  if (params.length > MAX_PARAMS) throw new PtxError(line, `a function may have at most ${MAX_PARAMS} parameters`);
  let end = 0;
  params.forEach((param, position) => {
    if (param.kind === "register") {
      if (isKernel) throw new PtxError(line, "a kernel's parameters must be in .param");
    } else if (isKernel) {
      param.place = { in: "kernel", offset: alignUp(end, param.align) };
      end = param.place.offset + param.bytes;
    } else param.place = { in: "caller", position };
  });
  if (end > MAX_PARAM_BYTES)
    throw new PtxError(line, `the parameters take ${end} bytes, and may take ${MAX_PARAM_BYTES}`);
}

class ModuleParser {
  private readonly scope = new Scope();
  private readonly variables = new Set<Variable>();
  private readonly functions: PtxFunction[] = [];
  private readonly files = new Map<number, string>();
  private readonly tokens: Tokens;

  constructor(text: string) {
    this.tokens = new Tokens(text);
    const scratch = { name: "the driver's scratch", line: 1, bytes: 512, elementBytes: 1, align: 16, initials: [] };
    // Cooperative groups find their shared memory through this special register.
    const reserved: Variable = { kind: "variable", space: "shared", external: false, isReserved: true, ...scratch };
    this.scope.declare("%reserved_smem_offset_1", reserved, 1);
    this.variables.add(reserved);
  }

  parse(): PtxModule {
    const { tokens } = this;
    const versionLine = tokens.line;
    tokens.expect(".version");
    if (!/^\d+\.\d$/.test(tokens.text)) throw tokens.unexpected("a version such as 8.0");
    const version = Number(tokens.next().replace(".", ""));
    const targetLine = tokens.line;
    tokens.expect(".target");
    if (!/^(sm|compute)_\d{2,3}[af]?$/.test(tokens.text)) throw tokens.unexpected("a target such as sm_90");
    const target = tokens.next().replace("compute", "sm");
    while (tokens.accept(",")) {
      if (!/^(debug|texmode_unified|texmode_independent)$/.test(tokens.text))
        throw tokens.unexpected("a target's option");
      tokens.next();
    }
    tokens.expect(".address_size");
    tokens.expect("64");
    do this.parseDirective();
    while (!tokens.isA("end"));
    return {
      version,
      versionLine,
      target,
      targetLine,
      capability: Number.parseInt(target.slice(3), 10),
      variables: [...this.variables],
      functions: this.functions,
      files: this.files,
    };
  }

  private parseDirective(): void {
    const { tokens } = this;
    if (tokens.accept(".file")) this.parseFile();
    else if (tokens.accept(".section")) this.skipSection();
    else if (tokens.accept(".pragma")) skipPragma(tokens);
    else if (tokens.accept(".alias")) this.parseAlias();
    else {
      const external = tokens.accept(".extern");
      if (!external) LINKAGES.some((linkage) => tokens.accept(linkage));
      if (tokens.is(".entry") || tokens.is(".func")) this.parseFunction();
      else if (startsVariable(tokens) && !tokens.is(".local") && !tokens.is(".param")) {
        for (const variable of parseVariables(tokens, this.scope, external)) this.variables.add(variable);
      } else throw tokens.unexpected("a function or a variable");
    }
  }

  private parseFile(): void {
    const { tokens } = this;
    const number = tokens.count("a file's number", 2 ** 32);
    const parts = [tokens.take("string", "a file's name")];
    if (tokens.isA("string")) parts.push(tokens.next());
    this.files.set(number, parts.map((part) => part.slice(1, -1)).join("/"));
    while (tokens.accept(",")) tokens.integer();
  }

  /** DWARF data, which `.loc` makes needless here. */
  private skipSection(): void {
    const { tokens } = this;
    tokens.take("dotted", "a section's name");
    tokens.expect("{");
    while (!tokens.accept("}")) {
      if (tokens.isA("name")) {
        tokens.next();
        tokens.expect(":");
        continue;
      }
      if (!DATA_DIRECTIVES.some((directive) => tokens.accept(directive))) throw tokens.unexpected("debugging data");
      do {
        tokens.accept("-");
        if (!tokens.isA("integer") && !tokens.isA("name") && !tokens.isA("dotted")) throw tokens.unexpected("a value");
        tokens.next();
      } while (tokens.accept(",") || tokens.accept("+") || tokens.is("-"));
    }
  }

  private parseAlias(): void {
    const { tokens } = this;
    const [alias, original, ...more] = tokens.list(";", () =>
      this.scope.find(tokens.take("name", "a name"), tokens.line),
    );
    const valid = alias?.kind === "function" && original?.kind === "function" && more.length === 0;
    if (!valid || alias.body || !original.body || alias.isKernel || original.isKernel) {
      throw tokens.error(".alias takes a declared function and a defined one");
    }
    Object.assign(alias, { results: original.results, params: original.params, body: original.body });
  }

  private parseFunction(): void {
    const { tokens } = this;
    const { line } = tokens;
    const isKernel = tokens.next() === ".entry";
    const scope = new Scope(this.scope, []);
    const results = isKernel ? [] : parseParams(tokens, scope);
    const name = tokens.take("name", "a function's name");
    const params = parseParams(tokens, scope);
    placeParams([...results, ...params], isKernel, line);

    let fn = this.scope.find(name, line);
    if (fn?.kind !== "function") {
      fn = { kind: "function", id: this.functions.length, name, line, isKernel, results, params };
      this.scope.declare(name, fn, line);
      this.functions.push(fn);
    }
    if (fn.isKernel !== isKernel || signatureOfFunction(fn) !== signatureOfFunction({ results, params })) {
      throw new PtxError(line, `${quote(name)} differs from its declaration on line ${fn.line}`);
    }
    this.parseAttributes(fn);
    if (tokens.accept(";")) return;
    if (fn.body !== undefined) throw new PtxError(line, `${quote(name)} is defined twice`);
    Object.assign(fn, { results, params, body: new BodyParser(tokens, this.variables).parse(scope) });
  }

  private parseAttributes(fn: PtxFunction): void {
    const { tokens } = this;
    const parseSize = (): Dim3 => {
      const size: [number, number, number] = [1, 1, 1];
      let axis = 0;
      do size[axis++] = tokens.count("a number of threads", 2 ** 31);
      while (axis < 3 && tokens.accept(","));
      return size;
    };
    while (tokens.isA("dotted")) {
      if (tokens.accept(".maxntid")) fn.maxThreads = parseSize();
      else if (tokens.accept(".reqntid")) fn.requiredThreads = parseSize();
      else if (tokens.accept(".pragma")) skipPragma(tokens);
      else if (TUNING.some((directive) => tokens.accept(directive))) tokens.integer();
      else if (CLUSTER_DIRECTIVES.includes(tokens.text)) {
        fn.unsupported = new Unsupported(tokens.line, `${quote(tokens.next())}: the simulator runs no clusters`);
        if (tokens.isA("integer")) parseSize();
      } else if (!tokens.accept(".noreturn")) throw tokens.unexpected("a function's directive or body");
    }
  }
}

/** Throws a `PtxError`. */
export function parse(text: string): PtxModule {
  return new ModuleParser(text).parse();
}
