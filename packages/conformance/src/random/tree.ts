/** A `quotient` is of two whole numbers, and a `double` is any other arithmetic on those and on literals. */
export type ValueKind = "whole" | "real" | "bool" | "quotient" | "double";

/**
 * A piece of a program in two spellings: `plain` is what the compiler reads, and `checked` calls the oracle `o` for
 * whatever a device may do otherwise than JavaScript. `$0`, `$1`… stand for the parts. All that keeps a program free
 * of races and endless loops is in the spellings, so a part may be replaced by any other of its kind.
 */
export interface Tree {
  readonly kind: ValueKind | "statement" | "block" | "fixed";
  readonly plain: string;
  readonly checked: string;
  readonly parts: readonly Tree[];
  /** A whole number's magnitude should be at most 2^bits. This steers the generator; the oracle does not rely on it. */
  readonly bits: number;
}

export type Spelling = string | readonly [plain: string, checked: string];

export function tree(kind: Tree["kind"], spelling: Spelling, parts: readonly Tree[] = [], bits = 0): Tree {
  const [plain, checked] = typeof spelling === "string" ? [spelling, spelling] : spelling;
  return { kind, plain, checked, parts, bits };
}

export const whole = (bits: number, spelling: Spelling, ...parts: Tree[]): Tree => tree("whole", spelling, parts, bits);
export const real = (spelling: Spelling, ...parts: Tree[]): Tree => tree("real", spelling, parts);
export const bool = (spelling: Spelling, ...parts: Tree[]): Tree => tree("bool", spelling, parts);
export const statement = (spelling: Spelling, ...parts: Tree[]): Tree => tree("statement", spelling, parts);
export const block = (statements: readonly Tree[]): Tree => tree("block", "", statements);

/** A part that shrinking may not replace, though it may shrink the parts inside it. */
export const fixed = (spelling: Spelling, ...parts: Tree[]): Tree => tree("fixed", spelling, parts);

export function placeholders(count: number): string {
  return Array.from({ length: count }, (_, index) => `$${index}`).join(", ");
}

export function spell(node: Tree, spelling: "plain" | "checked"): string {
  const parts = node.parts.map((part) => spell(part, spelling));
  if (node.kind !== "block") return node[spelling].replace(/\$(\d+)/g, (_, index) => parts[Number(index)]);
  const lines = parts.flatMap((part) => part.split("\n"));
  return ["{", ...lines.map((line) => `  ${line}`), "}"].join("\n");
}
