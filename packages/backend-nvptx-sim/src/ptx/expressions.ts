/** PTX's constant expressions: C's operators on `.s64`, `.u64` and `.f64`, evaluated by precedence climbing. */
import { f64Bits, f64FromBits } from "@offload-ts/sim/float";
import type { Operand } from "./syntax.ts";
import { quote, type Tokens } from "./tokens.ts";

export type Literal = Extract<Operand, { kind: "integer" | "real" }>;

interface Integer {
  readonly value: bigint;
  readonly unsigned: boolean;
}

type Constant = Integer | number;

const MAX_NESTING = 200;
const UNARY = ["+", "-", "!", "~"];
const COMPARISONS = ["==", "!=", "<", ">", "<=", ">="];

/** From the loosest to the tightest. */
const LEVELS = ["||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"];
const PRECEDENCE = new Map(LEVELS.flatMap((level, rank) => level.split(" ").map((operator) => [operator, rank])));

function integer(value: bigint, unsigned: boolean): Integer {
  return { value: unsigned ? BigInt.asUintN(64, value) : BigInt.asIntN(64, value), unsigned };
}

function truth(holds: boolean): Integer {
  return integer(BigInt(holds), false);
}

function compare<T extends bigint | number>(operator: string, a: T, b: T): Integer {
  if (operator === "!=") return truth(a !== b);
  return truth((operator.includes("=") && a === b) || (operator[0] === "<" && a < b) || (operator[0] === ">" && a > b));
}

function onReals(operator: string, a: number, b: number): Constant | undefined {
  if (COMPARISONS.includes(operator)) return compare(operator, a, b);
  return { "+": a + b, "-": a - b, "*": a * b, "/": a / b }[operator];
}

/** Unlike C's, the remainder takes its operands as unsigned. */
function onIntegers(operator: string, left: Integer, right: Integer): Integer {
  if (operator === "<<") return integer(left.value << (right.value & 63n), left.unsigned);
  if (operator === ">>") return integer(left.value >> (right.value & 63n), left.unsigned);
  const unsigned = left.unsigned || right.unsigned || operator === "%";
  const [a, b] = [integer(left.value, unsigned).value, integer(right.value, unsigned).value];
  if (COMPARISONS.includes(operator)) return compare(operator, a, b);
  if (operator === "&&") return truth(a !== 0n && b !== 0n);
  if (operator === "||") return truth(a !== 0n || b !== 0n);
  if (operator === "/" || operator === "%") return integer(operator === "/" ? a / b : a % b, unsigned);
  return integer({ "+": a + b, "-": a - b, "*": a * b, "&": a & b, "|": a | b, "^": a ^ b }[operator]!, unsigned);
}

function asInteger(tokens: Tokens, constant: Constant): Integer {
  if (typeof constant === "number") throw tokens.error("expected an integer, but found a real number");
  return constant;
}

function parsePrimary(tokens: Tokens): Constant {
  if (tokens.accept("WARP_SZ")) return integer(32n, false);
  if (tokens.isA("real") && !/^0f/i.test(tokens.text)) {
    const text = tokens.next();
    return /^0d/i.test(text) ? f64FromBits(BigInt(`0x${text.slice(2)}`)) : Number(text);
  }
  const isMarked = tokens.text.endsWith("U");
  const value = tokens.integer();
  return integer(value, isMarked || value >= 1n << 63n);
}

function parseUnary(tokens: Tokens, depth: number): Constant {
  if (depth > MAX_NESTING) throw tokens.error(`an expression may nest at most ${MAX_NESTING} deep`);
  if (tokens.accept("(")) {
    const cast = tokens.is(".s64") || tokens.is(".u64") ? tokens.next() : undefined;
    const inner = cast === undefined ? parseConditional(tokens, depth + 1) : undefined;
    tokens.expect(")");
    return inner ?? integer(asInteger(tokens, parseUnary(tokens, depth + 1)).value, cast === ".u64");
  }
  if (!UNARY.includes(tokens.text)) return parsePrimary(tokens);
  const operator = tokens.next();
  const operand = parseUnary(tokens, depth + 1);
  if (operator === "+") return operand;
  if (operator === "-") return typeof operand === "number" ? -operand : integer(-operand.value, operand.unsigned);
  const { value } = asInteger(tokens, operand);
  return operator === "!" ? truth(value === 0n) : integer(~value, true);
}

function parseBinary(tokens: Tokens, loosest: number, depth: number): Constant {
  let left = parseUnary(tokens, depth);
  while ((PRECEDENCE.get(tokens.text) ?? -1) >= loosest) {
    const operator = tokens.next();
    const right = parseBinary(tokens, PRECEDENCE.get(operator)! + 1, depth + 1);
    const isZero = typeof right === "number" ? right === 0 : right.value === 0n;
    if (isZero && (operator === "/" || operator === "%")) throw tokens.error("a constant is divided by zero");
    let result: Constant | undefined;
    if (typeof left === "number" && typeof right === "number") result = onReals(operator, left, right);
    else if (typeof left !== "number" && typeof right !== "number") result = onIntegers(operator, left, right);
    if (result === undefined) throw tokens.error(`${quote(operator)} has constants of the wrong types`);
    left = result;
  }
  return left;
}

function parseConditional(tokens: Tokens, depth: number): Constant {
  const condition = parseBinary(tokens, 0, depth);
  if (!tokens.accept("?")) return condition;
  const ifTrue = parseConditional(tokens, depth + 1);
  tokens.expect(":");
  const ifFalse = parseConditional(tokens, depth + 1);
  return asInteger(tokens, condition).value !== 0n ? ifTrue : ifFalse;
}

export function startsLiteral(tokens: Tokens): boolean {
  // An exclamation mark also negates a predicate.
  if (tokens.is("!")) return !/^(?!WARP_SZ$)[A-Za-z_$%]/.test(tokens.peek());
  return tokens.isA("integer") || tokens.isA("real") || ["(", "WARP_SZ", ...UNARY].includes(tokens.text);
}

export function parseInteger(tokens: Tokens): bigint {
  return BigInt.asIntN(64, asInteger(tokens, parseConditional(tokens, 0)).value);
}

/** A real that is given by its bits, and is no part of an expression, keeps them: a number would lose a NaN's payload. */
function parseEncoded(tokens: Tokens): Literal | undefined {
  const isEncoded = (text: string): boolean => /^0[fd]/i.test(text);
  if (tokens.is("(") && /^0f/i.test(tokens.peek())) {
    tokens.next();
    const inner = parseEncoded(tokens);
    tokens.expect(")");
    return inner;
  }
  const signs = tokens.is("-") ? 1 : 0;
  if (!isEncoded(tokens.peek(signs))) return undefined;
  const following = tokens.peek(signs + 1);
  if (PRECEDENCE.has(following) || following === "?") return undefined;
  const negative = tokens.accept("-");
  const text = tokens.next();
  const width = /^0f/i.test(text) ? 32 : 64;
  return { kind: "real", width, bits: BigInt(`0x${text.slice(2)}`) ^ (BigInt(negative) << BigInt(width - 1)) };
}

export function parseLiteral(tokens: Tokens): Literal {
  const encoded = parseEncoded(tokens);
  if (encoded !== undefined) return encoded;
  const constant = parseConditional(tokens, 0);
  if (typeof constant === "number") return { kind: "real", width: 64, bits: f64Bits(constant) };
  return { kind: "integer", value: BigInt.asIntN(64, constant.value) };
}

/** What may follow a name: `+ 4`, `- 4` or `+ 2 * 4`. */
export function parseOffset(tokens: Tokens): bigint {
  return tokens.accept("+") || tokens.is("-") ? parseInteger(tokens) : 0n;
}
