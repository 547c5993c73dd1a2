import { f32Bits, f32FromBits, f64Bits, f64FromBits } from "@offload-ts/sim/float";
import { parseInteger, parseLiteral, parseOffset, startsLiteral } from "./expressions.ts";
import type { Scope } from "./scope.ts";
import type { Operand, Variable } from "./syntax.ts";
import { quote, type Tokens } from "./tokens.ts";

type RealLiteral = Extract<Operand, { kind: "real" }>;

const COMPONENTS = new Map([".x", ".y", ".z", ".w", ".r", ".g", ".b", ".a"].map((name, index) => [name, index % 4]));

/** The encoding of a real literal as an `f32` or an `f64`. */
export function realBits({ bits, width }: RealLiteral, wanted: number): bigint {
  if (width === wanted) return bits;
  return wanted === 32 ? BigInt(f32Bits(f64FromBits(bits)) >>> 0) : f64Bits(f32FromBits(Number(bits)));
}

function parseNamed(tokens: Tokens, scope: Scope): Operand {
  const { line } = tokens;
  const name = tokens.take("name", "an operand");
  if (name === "_") return { kind: "sink" };
  const found = scope.find(name, line);
  if (found === undefined && name.startsWith("%")) {
    return { kind: "special", name: tokens.isA("dotted") ? name + tokens.next() : name };
  }
  if (found === undefined || found.kind === "label") return scope.label(name, line);
  if (found.kind === "register" && /^\.[bh]\d+$/.test(tokens.text)) {
    return { kind: "selection", register: found, selector: tokens.next().slice(1) };
  }
  if (found.kind !== "vector" || !tokens.isA("dotted")) return found;
  const component = found.items[COMPONENTS.get(tokens.text) ?? -1];
  if (component === undefined) throw tokens.unexpected(`a component of ${quote(name)}`);
  tokens.next();
  return component;
}

function parseScalar(tokens: Tokens, scope: Scope): Operand {
  if (startsLiteral(tokens)) return parseLiteral(tokens);
  const negated = tokens.accept("!");
  const operand = parseNamed(tokens, scope);
  if (negated) {
    if (operand.kind !== "register") throw tokens.error("only a predicate register can follow !");
    return { kind: "not", register: operand };
  }
  if (operand.kind !== "variable" && operand.kind !== "register") return operand;
  if (tokens.is("+") || tokens.is("-")) return { kind: "offset", base: operand, offset: parseOffset(tokens) };
  return operand.kind === "variable" && tokens.accept("[") ? parseElement(tokens, scope, operand) : operand;
}

/** After the bracket of `array[4]` or `array[register + 4]`. */
function parseElement(tokens: Tokens, scope: Scope, base: Variable): Operand {
  const index = startsLiteral(tokens) ? undefined : parseNamed(tokens, scope);
  if (index !== undefined && index.kind !== "register") throw tokens.error("an index is a register or a constant");
  const offset = (index === undefined ? parseInteger(tokens) : parseOffset(tokens)) * BigInt(base.elementBytes);
  tokens.expect("]");
  return { kind: "offset", base, offset, index };
}

function parseAddress(tokens: Tokens, scope: Scope): Operand {
  const name = tokens.text;
  const base = startsLiteral(tokens) ? undefined : parseNamed(tokens, scope);
  if (base !== undefined && base.kind !== "register" && base.kind !== "variable") {
    throw tokens.error(`${quote(name)} is not a declared register or variable`);
  }
  const offset = base === undefined ? parseInteger(tokens) : parseOffset(tokens);
  if (tokens.accept(",")) return { kind: "coordinates", items: tokens.list("]", () => parseValue(tokens, scope)) };
  tokens.expect("]");
  return { kind: "address", base, offset };
}

function parseValue(tokens: Tokens, scope: Scope): Operand {
  const scalar = (): Operand => parseScalar(tokens, scope);
  return tokens.accept("{") ? { kind: "vector", items: tokens.list("}", scalar) } : scalar();
}

export function parseGuard(tokens: Tokens, scope: Scope): Operand | undefined {
  return tokens.accept("@") ? parseScalar(tokens, scope) : undefined;
}

export function parseOperand(tokens: Tokens, scope: Scope): Operand {
  if (tokens.accept("[")) return parseAddress(tokens, scope);
  const first = parseValue(tokens, scope);
  return tokens.accept("|") ? { kind: "both", items: [first, parseScalar(tokens, scope)] } : first;
}

/** Only in a call do parentheses make a list. A vector is passed as its components. */
export function parseCallOperand(tokens: Tokens, scope: Scope): Operand {
  if (!tokens.accept("(")) return parseScalar(tokens, scope);
  const values = tokens.list(")", () => parseValue(tokens, scope));
  return { kind: "list", items: values.flatMap((value) => (value.kind === "vector" ? value.items : value)) };
}
