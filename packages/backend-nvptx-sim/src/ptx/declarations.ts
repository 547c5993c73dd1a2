import { parseLiteral, parseOffset, startsLiteral } from "./expressions.ts";
import { realBits } from "./operands.ts";
import type { Scope } from "./scope.ts";
import type { Initial, Register, Space, Variable } from "./syntax.ts";
import { quote, type Tokens } from "./tokens.ts";
import { TYPES, type Type } from "./types.ts";

const SPACES: ReadonlySet<string> = new Set([".global", ".const", ".shared", ".local", ".param"]);
const MAX_VARIABLE_BYTES = 2 ** 31;
const MAX_DIMENSIONS = 16;

interface Shape {
  readonly type: Type;
  readonly lanes: number;
  readonly align: number;
}

export function startsVariable(tokens: Tokens): boolean {
  return SPACES.has(tokens.text);
}

function parseAlignment(tokens: Tokens): number {
  const align = tokens.count("the alignment", 2 ** 16);
  if (!Number.isInteger(Math.log2(align))) throw tokens.error(`the alignment ${align} is not a power of two`);
  return align;
}

function parseShape(tokens: Tokens): Shape {
  let align = 1;
  let lanes = 1;
  for (;;) {
    if (tokens.accept(".align")) align = parseAlignment(tokens);
    else if (/^\.v[248]$/.test(tokens.text)) lanes = Number(tokens.next()[2]);
    else if (tokens.accept(".attribute")) for (const part of ["(", ".managed", ")"]) tokens.expect(part);
    else break;
  }
  const type = tokens.isA("dotted") ? TYPES.get(tokens.text.slice(1)) : undefined;
  if (type === undefined) throw tokens.unexpected("a type that the simulator supports");
  tokens.next();
  // What a pointer parameter points to is a hint.
  if (tokens.accept(".ptr") && startsVariable(tokens)) tokens.next();
  if (tokens.accept(".align")) parseAlignment(tokens);
  return { type, lanes, align: Math.max(align, (type.bits / 8) * lanes) };
}

/** After `.reg`, in a list of parameters. A vector is a parameter for each lane. */
function parseRegisterParam(tokens: Tokens, scope: Scope): Register[] {
  const { type, lanes } = parseShape(tokens);
  const { line } = tokens;
  const name = tokens.take("name", "a name");
  const registers = scope.newRegisters(name, type, lanes, line);
  if (name !== "_") scope.declareRegisters(name, registers, line);
  return registers;
}

/** After `.reg`, through the semicolon. */
export function parseRegisters(tokens: Tokens, scope: Scope): void {
  const { type, lanes } = parseShape(tokens);
  do {
    const { line } = tokens;
    const name = tokens.take("name", "a register's name");
    if (tokens.accept("<")) {
      scope.declareFamily(name, tokens.count("the number of registers", 10 ** 9), type, lanes, line);
      tokens.expect(">");
    } else scope.declareRegisters(name, scope.newRegisters(name, type, lanes, line), line);
  } while (tokens.accept(","));
  tokens.expect(";");
}

function parseSymbolic(tokens: Tokens, scope: Scope): Pick<Initial, "symbol" | "value"> {
  const generic = tokens.accept("generic");
  if (generic) tokens.expect("(");
  const name = tokens.take("name", "a value");
  const symbol = scope.find(name, tokens.line);
  const isData = symbol?.kind === "variable" && (symbol.space === "global" || symbol.space === "const");
  if (!isData && symbol?.kind !== "function") {
    throw tokens.error(`${quote(name)} is not a declared function, or a global or constant variable`);
  }
  if (generic) tokens.expect(")");
  return { symbol, value: parseOffset(tokens) };
}

function parseInitial(tokens: Tokens, scope: Scope, type: Type): Omit<Initial, "offset" | "bytes"> {
  if (!startsLiteral(tokens)) return parseSymbolic(tokens, scope);
  const literal = parseLiteral(tokens);
  if (literal.kind === "real") {
    if (type.bits < 32 || type.kind === "signed" || type.kind === "unsigned") {
      throw tokens.error(`a real number cannot initialise a .${type.name}`);
    }
    return { value: realBits(literal, type.bits) };
  }
  if (type.kind === "real") throw tokens.error(`an integer cannot initialise a .${type.name}`);
  if (!tokens.accept("(")) {
    const { value } = literal;
    if (value >> BigInt(type.bits) > 0n) throw tokens.error(`${value} does not fit in a .${type.name}`);
    return { value };
  }
  const byte = [0n, 1n, 2n, 3n, 4n, 5n, 6n, 7n].find((at) => BigInt.asUintN(64, literal.value) === 0xffn << (8n * at));
  if (byte === undefined) throw tokens.error("a mask must select one byte");
  const masked = startsLiteral(tokens) ? { value: tokens.integer() } : parseSymbolic(tokens, scope);
  tokens.expect(")");
  return { ...masked, shift: 8n * byte };
}

/** Fills `variable.initials`, and its size if that was left open. */
function parseInitialiser(tokens: Tokens, scope: Scope, variable: Variable, type: Type, lengths: number[]): void {
  const initials: Initial[] = [];
  const parseLevel = (depth: number, offset: number): number => {
    if (depth === lengths.length) {
      initials.push({ ...parseInitial(tokens, scope, type), offset, bytes: variable.elementBytes });
      return variable.elementBytes;
    }
    const stride = lengths.slice(depth + 1).reduce((product, length) => product * length, variable.elementBytes);
    let count = 0;
    tokens.expect("{");
    tokens.list("}", () => {
      if (count === lengths[depth] && (depth > 0 || count > 0))
        throw tokens.error("there are more values than elements");
      parseLevel(depth + 1, offset + stride * count++);
    });
    return count * stride;
  };
  const filled = parseLevel(0, 0);
  variable.bytes ||= filled;
  variable.initials = initials;
}

function parseDeclarator(tokens: Tokens, scope: Scope, space: Space, shape: Shape, external: boolean): Variable {
  const { line } = tokens;
  const name = tokens.take("name", "a variable's name");
  const lengths: number[] = [];
  while (lengths.length < MAX_DIMENSIONS && tokens.accept("[")) {
    lengths.push(tokens.is("]") ? 0 : tokens.count("an array's length", MAX_VARIABLE_BYTES));
    tokens.expect("]");
  }
  if (shape.lanes > 1) lengths.push(shape.lanes);
  if (shape.type.kind === "predicate") throw tokens.error("a predicate can only be a register");
  const elementBytes = shape.type.bits / 8;
  const bytes = lengths.reduce((product, length) => product * length, elementBytes);
  const { align } = shape;
  const variable: Variable = {
    kind: "variable",
    name,
    line,
    space,
    elementBytes,
    align,
    external,
    bytes,
    initials: [],
  };

  // An initialiser may point at a variable that is declared first and defined later.
  const declared = scope.outer === undefined ? scope.find(name, line) : undefined;
  const completes = declared?.kind === "variable" && declared.external && declared.space === space;
  const defined = completes ? Object.assign(declared, variable) : variable;
  if (!completes && name !== "_") scope.declare(name, variable, line);
  if ((space === "global" || space === "const") && !external && tokens.accept("=")) {
    parseInitialiser(tokens, scope, defined, shape.type, lengths);
  }
  if (defined.bytes > MAX_VARIABLE_BYTES)
    throw tokens.error(`${quote(name)} is larger than ${MAX_VARIABLE_BYTES} bytes`);
  if (defined.bytes === 0 && !external) throw tokens.error(`${quote(name)} has no length`);
  return defined;
}

function parseMemoryParam(tokens: Tokens, scope: Scope): Variable {
  tokens.expect(".param");
  return parseDeclarator(tokens, scope, "param", parseShape(tokens), false);
}

/** From the state space through the semicolon. */
export function parseVariables(tokens: Tokens, scope: Scope, external: boolean): Variable[] {
  const space = tokens.next().slice(1) as Space;
  const shape = parseShape(tokens);
  if (tokens.is(";")) throw tokens.unexpected("a variable's name");
  return tokens.list(";", () => parseDeclarator(tokens, scope, space, shape, external));
}

export function parseParams(tokens: Tokens, scope: Scope): (Variable | Register)[] {
  if (!tokens.accept("(")) return [];
  return tokens
    .list(")", () => (tokens.accept(".reg") ? parseRegisterParam(tokens, scope) : [parseMemoryParam(tokens, scope)]))
    .flat();
}

/** After `.pragma`. */
export function skipPragma(tokens: Tokens): void {
  tokens.list(";", () => tokens.take("string", "a string"));
}
