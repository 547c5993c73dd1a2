import type { Element, Type } from "@offload-ts/compiler/ir";
import {
  bytesOfElement,
  CPU,
  type LaneArray,
  type LaneBody,
  type LaneKernel,
  type LaneStatement,
  type LaneTemp,
} from "@offload-ts/compiler/lanes";
import { ENTRY, WORKER } from "./abi.ts";
import type { Isa } from "./isa.ts";
import { addressOf } from "./memory.ts";
import { Prelude } from "./prelude.ts";
import * as registers from "./registers.ts";
import { atomic, bitsOf, literal } from "./scalars.ts";
import { Vectors } from "./vectors.ts";

/** The C for a kernel that was vectorised for `targetOf(isa)`. Nothing that the user wrote appears in it. */
export function emitC(kernel: LaneKernel, isa: Isa): string {
  const prelude = new Prelude(isa);
  const body = new Emitter(prelude, kernel).lines.join("\n");
  return `${prelude}\n${WORKER}\n\nvoid ${ENTRY}(Worker *worker) {\n${body}\n}\n`;
}

class Emitter {
  readonly lines: string[] = [];
  private readonly c: Prelude;
  private readonly vectors: Vectors;
  private readonly kernel: LaneKernel;
  private depth = 1;
  private stackBytes = 0;

  constructor(prelude: Prelude, kernel: LaneKernel) {
    this.c = prelude;
    this.vectors = new Vectors(prelude);
    this.kernel = kernel;
    this.line("const int *stopped = worker->stopped;");
    for (const array of kernel.arrays) this.line(this.declare(array));
    for (const variable of kernel.variables) {
      const zeroed = this.vectors.parts(variable).map((name) => `${name} = {0}`);
      this.line(`${this.vectors.typeOf(variable)} ${zeroed.join(", ")};`);
    }
    this.list(kernel.body);
  }

  private line(text: string): void {
    this.lines.push("  ".repeat(this.depth) + text);
  }

  private nested(head: string, build: () => void, tail = "}"): void {
    this.line(`${head}{`);
    this.depth++;
    build();
    this.depth--;
    this.line(tail);
  }

  private declare(array: LaneArray): string {
    const { element, id } = array;
    switch (array.space) {
      case "global":
        return `${element} *a${id} = worker->addresses[${this.kernel.partials.length + array.param}];`;
      case "partials":
        return `${element} *a${id} = worker->addresses[${array.list}];`;
      case "constant": {
        const type = (bitsOf(element) < 32 ? "i32" : element) as Type;
        return `static const ${element} a${id}[] = {${array.data.map((value) => literal(type, value)).join(", ") || 0}};`;
      }
      case "scratch": {
        const bytes = array.length * bytesOfElement(element);
        if (this.stackBytes + bytes > CPU.c.stackBytes)
          return `${element} *a${id} = (void *)(worker->scratch + ${array.offset});`;
        this.stackBytes += bytes;
        return `${element} a${id}[${array.length}] __attribute__((aligned(64))) = {0};`;
      }
    }
  }

  private define(result: LaneTemp, values: readonly string[]): void {
    const { vectors } = this;
    vectors.parts(result).forEach((name, at) => {
      this.line(`${vectors.typeOf(result)} ${name} = ${values[at]};`);
    });
  }

  private list(body: LaneBody): void {
    for (const statement of body) {
      const values = this.valuesOf(statement);
      if (values) this.define(statement.results[0]!, values);
      else this.effect(statement);
    }
  }

  /** The registers of a statement's one result; undefined for the other statements. */
  private valuesOf(statement: LaneStatement): readonly string[] | undefined {
    const { vectors } = this;
    if (statement.results.length === 1 && statement.results[0]!.bits) return vectors.narrowed(statement);
    switch (statement.kind) {
      case "compute":
        return vectors.compute(statement);
      case "splat": {
        const [result] = statement.results;
        return vectors.map(result, () => registers.splat(this.c, result.type, vectors.scalar(statement.args[0])));
      }
      case "iota":
        return vectors.map(statement.results[0], (at) => registers.iota(this.c, at * this.c.unit));
      case "any":
        return [vectors.any(statement.args[0])];
      case "bitmask":
        return [vectors.bitmask(statement.args[0])];
      case "trailingZeros":
        return [`__builtin_ctzll(${vectors.scalar(statement.args[0])})`];
      case "first":
        return [`${vectors.parts(statement.args[0])[0]}[0]`];
      case "shuffle": {
        const { args, mask } = statement;
        const [parts, each] = [vectors.parts(args[0]), registers.lanesOf(this.c, args[0].type)];
        return parts.map((_, at) =>
          registers.butterfly(this.c, args[0].type, parts[at ^ Math.floor(mask / each)]!, mask % each),
        );
      }
      case "slot":
        return [`worker->slots[${statement.slot}]`];
      case "get":
        return vectors.parts(statement.variable);
      case "load":
        return vectors.load(`a${statement.array.id}`, statement);
      case "atomic": {
        const [index, ...operands] = statement.args.map((arg) => vectors.scalar(arg));
        const { id, element } = statement.array;
        return [atomic(this.c, statement.op, element as Element, `a${id} + ${index}`, operands)];
      }
      case "claim":
        return ["worker->claim(worker)"];
      default:
        return undefined;
    }
  }

  private effect(statement: LaneStatement): void {
    const { vectors } = this;
    const scalars = (): string => statement.args.map((arg) => vectors.scalar(arg)).join(", ");
    switch (statement.kind) {
      case "set": {
        const values = vectors.parts(statement.args[0]);
        for (const [at, name] of vectors.parts(statement.variable).entries()) this.line(`${name} = ${values[at]};`);
        break;
      }
      case "store":
        for (const store of vectors.store(`a${statement.array.id}`, statement)) this.line(`${store};`);
        break;
      case "loadInterleaved":
      case "storeInterleaved":
        for (const line of vectors.interleaved(`a${statement.array.id}`, statement)) this.line(line);
        break;
      case "if":
        this.nested(`if (${statement.rare ? `__builtin_expect(${scalars()}, 0)` : scalars()}) `, () =>
          this.list(statement.yes),
        );
        if (statement.no.length > 0) this.nested("else ", () => this.list(statement.no));
        break;
      case "block":
      case "loop":
        this.nested(
          statement.kind === "loop" ? "for (;;) " : "",
          () => this.list(statement.body),
          `} end${statement.label}:;`,
        );
        break;
      case "exit":
        this.line(`goto end${statement.label};`);
        break;
      case "prefetch":
        this.line(`__builtin_prefetch(${addressOf(this.c, `a${statement.array.id}`, scalars(), 0)});`);
        break;
      case "poll":
        this.line("if (__builtin_expect(__atomic_load_n(stopped, __ATOMIC_RELAXED), 0)) return;");
        break;
      case "fault":
        this.line(`worker->fault(worker, ${statement.site}, ${scalars()});`);
        this.line("return;");
        break;
      case "log":
        this.line(`worker->log(worker, ${statement.site}, ${statement.args.length}, (u32[]){${scalars() || 0}});`);
        break;
    }
  }
}
