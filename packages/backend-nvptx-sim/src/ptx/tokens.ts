import { PtxError } from "./syntax.ts";

/** A "dotted" token is a directive, a modifier or a component. */
export type TokenKind = "name" | "dotted" | "integer" | "real" | "string" | "mark" | "end";

const PATTERNS: readonly [TokenKind, RegExp][] = [
  ["name", /[A-Za-z_$%][\w$]*/y],
  ["mark", /<<|>>|[<>=!]=|&&|\|\||[{}()[\],;:@!|<>=+\-~*/&^?]/y],
  ["dotted", /\.\w+(?:::\w+){0,4}/y],
  ["real", /(?:0[fF][\da-fA-F]{8}|0[dD][\da-fA-F]{16}|\d{1,400}(?:\.\d*(?:[eE][-+]?\d+)?|[eE][-+]?\d+))(?![\w$])/y],
  ["integer", /(?:0[xX][\da-fA-F]{1,32}|0[bB][01]{1,64}|0[0-7]{0,32}|[1-9]\d{0,19})U?(?![\w$])/y],
  ["string", /"[^"\n]*"/y],
];

const MAX_QUOTED = 60;

export function quote(text: string): string {
  return JSON.stringify(text.length > MAX_QUOTED ? `${text.slice(0, MAX_QUOTED)}...` : text);
}

/** Reads PTX one token at a time. */
export class Tokens {
  kind: TokenKind = "end";
  text = "";
  line = 1;
  private at = 0;
  private readonly source: string;

  constructor(source: string) {
    this.source = source;
    this.next();
  }

  /** Returns the token that it passes. */
  next(): string {
    const passed = this.text;
    this.skipSpace();
    if (this.at >= this.source.length) {
      [this.kind, this.text] = ["end", ""];
      return passed;
    }
    for (const [kind, pattern] of PATTERNS) {
      pattern.lastIndex = this.at;
      if (!pattern.test(this.source)) continue;
      this.kind = kind;
      this.text = this.source.slice(this.at, pattern.lastIndex);
      this.at = pattern.lastIndex;
      return passed;
    }
    throw this.error(`cannot read ${quote(this.source.slice(this.at, this.at + 24).split("\n")[0]!)}`);
  }

  /** The text of the token that many after this one. */
  peek(ahead = 1): string {
    const { kind, text, line, at } = this;
    for (let passed = 0; passed < ahead; passed++) this.next();
    const found = this.text;
    [this.kind, this.text, this.line, this.at] = [kind, text, line, at];
    return found;
  }

  is(text: string): boolean {
    return this.text === text;
  }

  isA(kind: TokenKind): boolean {
    return this.kind === kind;
  }

  accept(text: string): boolean {
    if (this.text !== text) return false;
    this.next();
    return true;
  }

  expect(text: string): void {
    if (!this.accept(text)) throw this.unexpected(quote(text));
  }

  take(kind: TokenKind, description: string): string {
    if (this.kind !== kind) throw this.unexpected(description);
    return this.next();
  }

  integer(): bigint {
    const { line } = this;
    const text = this.take("integer", "an integer").replace(/U$/, "");
    const value = BigInt(/^0\d/.test(text) ? `0o${text}` : text);
    if (value >= 1n << 64n) throw new PtxError(line, `${text} does not fit in 64 bits`);
    return value;
  }

  count(what: string, most: number): number {
    const { line } = this;
    const value = this.integer();
    if (value > most) throw new PtxError(line, `${what} is ${value}, and may be at most ${most}`);
    return Number(value);
  }

  /** Items between commas, up to and past `close`. */
  list<Item>(close: string, item: () => Item): Item[] {
    const items: Item[] = [];
    if (this.accept(close)) return items;
    do items.push(item());
    while (this.accept(","));
    this.expect(close);
    return items;
  }

  error(problem: string): PtxError {
    return new PtxError(this.line, problem);
  }

  unexpected(wanted: string): PtxError {
    return this.error(`expected ${wanted}, but ${this.kind === "end" ? "the text ends" : `found ${quote(this.text)}`}`);
  }

  private skipSpace(): void {
    const { source } = this;
    while (this.at < source.length) {
      const character = source[this.at];
      let end = this.at + 1;
      if (character === "/" && source[end] === "/") {
        end = source.indexOf("\n", end);
        if (end < 0) end = source.length;
      } else if (character === "/" && source[end] === "*") {
        end = source.indexOf("*/", end + 1) + 2;
        if (end < 2) throw this.error("a comment never ends");
      } else if (character !== " " && character !== "\t" && character !== "\n" && character !== "\r") return;
      for (; this.at < end; this.at++) if (source[this.at] === "\n") this.line++;
    }
  }
}
