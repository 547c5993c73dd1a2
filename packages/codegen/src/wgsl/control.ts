import type { Body, Statement, StatementOf } from "@offload-ts/compiler/ir";
import { operand } from "./values.ts";

/** A block or loop that is being written. */
interface Construct {
  readonly label: number;
  /** The shader ends where it does, so leaving it is a `return`. */
  readonly isLast: boolean;
  /** A `break` of its own is written. */
  broken: boolean;
  /** Some exit reaches it from within another, by a flag. */
  flagged: boolean;
  /** The outer constructs that exits inside it are on their way to. */
  readonly passing: Set<Construct>;
}

/** Gives the lines of a statement that is not control flow. */
type Step = (statement: Statement) => readonly string[];

/**
 * Writes branches, blocks and loops. WGSL can only leave the innermost loop or `switch`, so a block is a `switch`, and
 * a longer way out sets a flag and breaks again at each level. Nothing unreachable is written, since Dawn prints a
 * warning for it.
 */
export class Control {
  readonly lines: string[] = [];
  /** The deepest nesting of braces so far. */
  deepest = 0;
  readonly #step: Step;
  readonly #open: Construct[] = [];
  #depth = 1;

  constructor(step: Step) {
    this.#step = step;
  }

  /** Returns whether the end of the list can be reached. With `isLast`, the shader ends there. */
  list(body: Body, isLast: boolean): boolean {
    const end = body.findLastIndex((statement) => !("body" in statement) || statement.body.length > 0);
    return body.every((statement, at) => at > end || this.#statement(statement, isLast && at === end));
  }

  #line(text: string): void {
    this.lines.push("  ".repeat(this.#depth) + text);
  }

  #nested(body: Body, isLast: boolean, levels = 1): boolean {
    this.#depth += levels;
    this.deepest = Math.max(this.deepest, this.#depth);
    const goesOn = this.list(body, isLast);
    this.#depth -= levels;
    return goesOn;
  }

  #statement(statement: Statement, isLast: boolean): boolean {
    if (statement.kind === "if") return this.#if(statement, isLast);
    if ("body" in statement) return this.#labelled(statement, isLast);
    if (statement.kind === "exit") this.#exit(statement.label);
    else for (const line of this.#step(statement)) this.#line(line);
    return statement.kind !== "exit" && statement.kind !== "halt";
  }

  #if({ args, yes, no }: StatementOf<"if">, isLast: boolean): boolean {
    const [first, second] = yes.length === 0 ? [no, yes] : [yes, no];
    this.#line(`if (${yes.length === 0 ? "!" : ""}${operand(args[0])}) {`);
    const afterFirst = this.#nested(first, isLast);
    if (second.length > 0) this.#line("} else {");
    const afterSecond = this.#nested(second, isLast);
    this.#line("}");
    return afterFirst || afterSecond;
  }

  #exit(label: number): void {
    const at = this.#open.findLastIndex((construct) => construct.label === label);
    const target = this.#open[at]!;
    if (target.isLast) {
      this.#line("return;");
      return;
    }
    const inner = this.#open.slice(at + 1);
    for (const construct of inner) construct.passing.add(target);
    for (const construct of [target, ...inner]) construct.broken = true;
    if (inner.length > 0) {
      target.flagged = true;
      this.#line(`leave${label} = true;`);
    }
    this.#line("break;");
  }

  #labelled(statement: StatementOf<"block" | "loop" | "for">, isLast: boolean): boolean {
    const { kind, label, body } = statement;
    const passing = new Set<Construct>();
    const construct = { label, isLast: isLast && kind === "block", broken: false, flagged: false, passing };
    const start = this.lines.length;
    this.#open.push(construct);
    const goesOn =
      kind === "for"
        ? this.#for(statement)
        : kind === "loop"
          ? this.#loop(construct, body)
          : this.#block(construct, body);
    this.#open.pop();
    if (construct.flagged) this.lines.splice(start, 0, `${"  ".repeat(this.#depth)}var leave${label} = false;`);
    if (passing.size === 0) return goesOn;
    this.#line(`if (${[...passing].map((outer) => `leave${outer.label}`).join(" | ")}) { break; }`);
    return true;
  }

  #block(construct: Construct, body: Body): boolean {
    if (construct.isLast) return this.list(body, true);
    this.#line("switch 0 { default {");
    const goesOn = this.#nested(body, false, 2);
    this.#line("} }");
    return goesOn || construct.broken;
  }

  #loop(construct: Construct, body: Body): boolean {
    const start = this.lines.length;
    this.#line("loop {");
    this.#nested(body, false);
    this.#line("}");
    // A loop that plainly never ends is refused.
    if (!construct.broken) this.lines[start] += " if (params.zero != 0u) { break; }";
    return true;
  }

  /**
   * Browsers and Dawn add a 64-bit countdown to each loop that they cannot prove to end, which costs a tight loop much
   * and keeps the driver from unrolling it. They recognise only a `for` statement that counts by one.
   */
  #for({ args: [start, end, step], results: [induction], body }: StatementOf<"for">): boolean {
    const name = operand(induction);
    const by = step.kind === "constant" ? step.value : undefined;
    const next = by === 1 ? `${name}++` : by === -1 ? `${name}--` : `${name} += ${operand(step)}`;
    this.#line(
      `for (var ${name} = ${operand(start)}; ${name} ${(by ?? 1) > 0 ? "<" : ">"} ${operand(end)}; ${next}) {`,
    );
    this.#nested(body, false);
    this.#line("}");
    return true;
  }
}
