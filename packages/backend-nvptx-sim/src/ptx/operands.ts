import { f32Bits, f32FromBits, f64Bits, f64FromBits } from "@offload-ts/sim/float";
import type { Scope } from "./scope.ts";
import type { Operand } from "./syntax.ts";
import { quote, type Tokens } from "./tokens.ts";

export type Literal = Extract<Operand, { kind: "integer" | "real" }>;
type RealLiteral = Extract<Operand, { kind: "real" }>;

const COMPONENTS = new Map([".x", ".y", ".z", ".w", ".r", ".g", ".b", ".a"].map((name, index) => [name, index % 4]));

/** The encoding of a real literal as an `f32` or an `f64`. */
export function realBits({ bits, width }: RealLiteral, wanted: number): bigint {
  if (width === wanted) return bits;
  return wanted === 32 ? BigInt(f32Bits(f64FromBits(bits)) >>> 0) : f64Bits(f32FromBits(Number(bits)));
}

export function startsLiteral(tokens: Tokens): boolean {
  return tokens.isA("integer") || tokens.isA("real") || tokens.is("-") || tokens.is("~");
}

function signedInteger(tokens: Tokens): bigint {
  if (tokens.accept("~")) return ~tokens.integer();
  return tokens.accept("-") ? -tokens.integer() : tokens.integer();
}

/** Any number of `+ 4`, `- 4` and `+ -4`. */
export function parseOffset(tokens: Tokens): bigint {
  let offset = 0n;
  while (tokens.accept("+") || tokens.is("-")) offset += signedInteger(tokens);
  return BigInt.asIntN(64, offset);
}

export function parseLiteral(tokens: Tokens): Literal {
  const negative = tokens.accept("-");
  if (!tokens.isA("real")) {
    const first = negative ? -tokens.integer() : signedInteger(tokens);
    return { kind: "integer", value: BigInt.asIntN(64, first + parseOffset(tokens)) };
  }
  const text = tokens.next();
  const width = /^0f/i.test(text) ? 32 : 64;
  const bits = /^0[fd]/i.test(text) ? BigInt(`0x${text.slice(2)}`) : f64Bits(Number(text));
  return { kind: "real", width, bits: negative ? bits ^ (1n << BigInt(width - 1)) : bits };
}

function parseNamed(tokens: Tokens, scope: Scope): Operand {
  const { line } = tokens;
  const name = tokens.take("name", "an operand");
  if (name === "_") return { kind: "sink" };
  if (name === "WARP_SZ") return { kind: "integer", value: 32n };
  const found = scope.find(name, line);
  if (found === undefined && name.startsWith("%")) {
    return { kind: "special", name: tokens.isA("dotted") ? name + tokens.next() : name };
  }
  if (found === undefined || found.kind === "label") return scope.label(name, line);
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
  if (operand.kind !== "variable") return operand;
  if (tokens.is("+") || tokens.is("-")) return { kind: "offset", base: operand, offset: parseOffset(tokens) };
  if (!tokens.accept("[")) return operand;
  const offset = tokens.integer() * BigInt(operand.elementBytes);
  tokens.expect("]");
  return { kind: "offset", base: operand, offset };
}

function parseAddress(tokens: Tokens, scope: Scope): Operand {
  const name = tokens.text;
  const base = startsLiteral(tokens) ? undefined : parseNamed(tokens, scope);
  if (base !== undefined && base.kind !== "register" && base.kind !== "variable") {
    throw tokens.error(`${quote(name)} is not a declared register or variable`);
  }
  const offset = (base === undefined ? signedInteger(tokens) : 0n) + parseOffset(tokens);
  tokens.expect("]");
  return { kind: "address", base, offset };
}

export function parseGuard(tokens: Tokens, scope: Scope): Operand | undefined {
  return tokens.accept("@") ? parseScalar(tokens, scope) : undefined;
}

export function parseOperand(tokens: Tokens, scope: Scope): Operand {
  const scalar = (): Operand => parseScalar(tokens, scope);
  if (tokens.accept("[")) return parseAddress(tokens, scope);
  if (tokens.accept("{")) return { kind: "vector", items: tokens.list("}", scalar) };
  if (tokens.accept("(")) return { kind: "list", items: tokens.list(")", scalar) };
  const first = scalar();
  return tokens.accept("|") ? { kind: "both", items: [first, scalar()] } : first;
}
