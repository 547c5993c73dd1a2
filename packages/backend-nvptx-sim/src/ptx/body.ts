import { parseParams, parseRegisters, parseVariables, skipPragma, startsVariable } from "./declarations.ts";
import { parseCallOperand, parseGuard, parseOperand } from "./operands.ts";
import { Scope } from "./scope.ts";
import {
  alignUp,
  type Body,
  type Instruction,
  type Location,
  type Operand,
  PtxError,
  type Variable,
} from "./syntax.ts";
import type { Tokens } from "./tokens.ts";

const MAX_NESTING = 200;
export const MAX_STACK_BYTES = 512 * 1024;

/** Parses one function's statements. */
export class BodyParser {
  private readonly instructions: Instruction[] = [];
  private readonly locations = new Map<string, Location>();
  private location: Location | undefined;
  private frameBytes = 0;
  private readonly tokens: Tokens;
  private readonly moduleVariables: Set<Variable>;

  constructor(tokens: Tokens, moduleVariables: Set<Variable>) {
    this.tokens = tokens;
    this.moduleVariables = moduleVariables;
  }

  /** `scope` has the parameters. */
  parse(scope: Scope): Body {
    this.tokens.expect("{");
    this.parseBlock(new Scope(scope), 0, 0);
    scope.close();
    return { instructions: this.instructions, registers: scope.registers, frameBytes: this.frameBytes };
  }

  /** Through the closing brace. Its variables lie above `frameTop`. */
  private parseBlock(scope: Scope, depth: number, frameTop: number): void {
    const { tokens } = this;
    if (depth > MAX_NESTING) throw tokens.error(`braces may nest at most ${MAX_NESTING} deep`);
    let top = frameTop;
    while (!tokens.accept("}")) {
      if (tokens.accept("{")) this.parseBlock(new Scope(scope), depth + 1, top);
      else if (tokens.accept(".reg")) parseRegisters(tokens, scope);
      else if (tokens.accept(".loc")) this.parseLocation();
      else if (tokens.accept(".pragma")) skipPragma(tokens);
      else if (startsVariable(tokens)) {
        for (const variable of parseVariables(tokens, scope, false)) top = this.place(variable, top);
      } else this.parseStatement(scope);
    }
    scope.close();
  }

  private place(variable: Variable, top: number): number {
    if (variable.space !== "local" && variable.space !== "param") {
      this.moduleVariables.add(variable);
      return top;
    }
    const offset = alignUp(top, variable.align);
    variable.place = { in: "frame", offset };
    this.frameBytes = Math.max(this.frameBytes, offset + variable.bytes);
    if (this.frameBytes > MAX_STACK_BYTES) {
      throw new PtxError(variable.line, `a thread may have at most ${MAX_STACK_BYTES} bytes of local memory`);
    }
    return offset + variable.bytes;
  }

  private parsePosition(): [file: number, line: number, column: number] {
    const part = (): number => this.tokens.count("a source position", 2 ** 32);
    return [part(), part(), part()];
  }

  private parseLocation(): void {
    const { tokens } = this;
    const position = this.parsePosition();
    let inlinedAt: Location | undefined;
    if (tokens.accept(",")) {
      tokens.expect("function_name");
      tokens.take(tokens.isA("dotted") ? "dotted" : "name", "a label");
      if (tokens.accept("+")) tokens.integer();
      tokens.expect(",");
      tokens.expect("inlined_at");
      const caller = this.parsePosition();
      inlinedAt = this.locations.get(caller.join()) ?? { file: caller[0], line: caller[1], inlinedAt: undefined };
    }
    const location = { file: position[0], line: position[1], inlinedAt };
    this.locations.set(position.join(), location);
    // Line 0 marks code that belongs to no line.
    if (location.line !== 0) this.location = location;
  }

  private parseStatement(scope: Scope): void {
    const { tokens } = this;
    const { line } = tokens;
    const guard = parseGuard(tokens, scope);
    const opcode = tokens.take("name", "an instruction");
    if (guard === undefined && tokens.accept(":")) {
      this.parseLabelled(opcode, scope, line);
      return;
    }
    const modifiers: string[] = [];
    while (tokens.isA("dotted")) modifiers.push(tokens.next().slice(1));
    const parseOne = opcode === "call" ? parseCallOperand : parseOperand;
    const operands: Operand[] = tokens.list(";", () => parseOne(tokens, scope));
    this.instructions.push({ opcode, modifiers, operands, guard, line, location: this.location });
  }

  private parseLabelled(name: string, scope: Scope, line: number): void {
    const { tokens } = this;
    if (tokens.accept(".branchtargets")) {
      const targets = tokens.list(";", () => scope.label(tokens.take("name", "a label"), line));
      scope.defineLabel(name, { of: "branches", targets }, line);
    } else if (tokens.accept(".calltargets")) {
      tokens.list(";", () => {
        if (parseOperand(tokens, scope).kind !== "function") throw tokens.error("a call's target must be a function");
      });
      scope.defineLabel(name, { of: "callees" }, line);
    } else if (tokens.accept(".callprototype")) {
      parseParams(tokens, new Scope(scope, []));
      tokens.expect("_");
      parseParams(tokens, new Scope(scope, []));
      tokens.accept(".noreturn");
      tokens.expect(";");
      scope.defineLabel(name, { of: "callees" }, line);
    } else scope.defineLabel(name, { of: "code", index: this.instructions.length }, line);
  }
}
