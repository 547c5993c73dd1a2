/** The functions through which a shader reaches an array, whatever variable holds it. */
import { type AtomicOperator, type Element, typeOfElement } from "@offload-ts/compiler/ir";
import { elementBytes } from "@offload-ts/core/plugin";
import type { ArrayUse, Operation } from "./signature.ts";
import { bitcast } from "./values.ts";

/** A WGSL array of 32-bit words, which may hold several of the kernel's arrays. */
export interface Holder {
  readonly name: string;
  readonly word: string;
  /** `vectors` have four words, and `pairs` two, which hold four elements of 16 bits. */
  readonly shape: "plain" | "atomic" | "vectors" | "pairs";
  /** Narrow elements share a word. Otherwise each has its own. */
  readonly packed: boolean;
  /** Nothing is done with it but `tally`, so no thread can see what it holds on the way. */
  readonly onlyTallied: boolean;
}

const BUILT_IN = { add: "Add", min: "Min", max: "Max", and: "And", or: "Or", xor: "Xor", exchange: "Exchange" };

export function isAtomic(operation: Operation): boolean {
  return !operation.startsWith("load") && !operation.startsWith("store");
}

export function isNarrow(element: Element): boolean {
  return elementBytes(element) < 4;
}

/** With `racing`, threads may store narrow elements of one word at the same time. */
export function holderFor(name: string, arrays: readonly ArrayUse[], packed: boolean, racing: boolean): Holder {
  const operations = arrays.flatMap((array) => array.operations);
  const sharesWords = ({ element, operations }: ArrayUse): boolean =>
    packed && racing && isNarrow(element) && operations.includes("store");
  const atomic = operations.some(isAtomic) || arrays.some(sharesWords);
  const types = new Set(arrays.map(({ element }) => (packed && isNarrow(element) ? "u32" : typeOfElement(element))));
  // A word that passes through an f32 may lose the bits of a NaN or a subnormal.
  const word = types.size > 1 || (atomic && types.has("f32")) ? "u32" : [...types][0]!;
  const onlyTallied = operations.every((operation) => operation === "tally");
  return { name, word, shape: atomic ? "atomic" : "plain", packed, onlyTallied };
}

export function cellType({ word, shape }: Holder): string {
  return { plain: word, atomic: `atomic<${word}>`, vectors: `vec4<${word}>`, pairs: `vec2<${word}>` }[shape];
}

/** `offset` is an expression for the elements that come before the array in its holder. */
export function accessors(array: ArrayUse, holder: Holder, offset?: string): string[] {
  const type = typeOfElement(array.element);
  const writer = new Accessors(array.element, holder);
  return array.operations.map((operation) => {
    const value = operation.endsWith("4") ? `vec4<${type}>` : type;
    const operands = operation === "compareExchange" ? ["value", "expected"] : ["value"];
    const params = ["index: u32", ...(operation.startsWith("load") ? [] : operands.map((name) => `${name}: ${value}`))];
    const returns = operation.startsWith("store") || operation === "tally" ? "" : ` -> ${value}`;
    const lines = [`let at = ${offset === undefined ? "" : `${offset} + `}index;`, ...writer.body(operation)];
    return [`fn ${operation}_${array.id}(${params.join(", ")})${returns} {`, ...lines].join("\n  ").concat("\n}");
  });
}

class Accessors {
  readonly #holder: Holder;
  readonly #element: Element;
  readonly #type: string;
  readonly #bits: number;
  /** How many elements share a word. */
  readonly #perWord: number;

  constructor(element: Element, holder: Holder) {
    this.#holder = holder;
    this.#element = element;
    this.#type = typeOfElement(element);
    this.#bits = 8 * elementBytes(element);
    this.#perWord = holder.packed ? 32 / this.#bits : 1;
  }

  body(operation: Operation): string[] {
    switch (operation) {
      case "load":
        return [`return ${this.#load("at")};`];
      case "load4":
        if (this.#holder.shape === "pairs") return this.#loadPair();
        return [`return ${this.#load4()};`];
      case "store":
        return this.#perWord === 1
          ? [this.#write("at", this.#unpackedValue("value"), this.#type)]
          : this.#storeNarrow();
      case "store4":
        return this.#store4();
      case "tally":
        return this.#holder.onlyTallied ? this.#tally() : this.#retry("old + value", "return;");
      default:
        return this.#atomic(operation);
    }
  }

  #cell(word: string): string {
    const { name, shape } = this.#holder;
    const width = shape === "vectors" ? 4 : shape === "pairs" ? 2 : undefined;
    return width ? `${name}[(${word}) / ${width}u][(${word}) % ${width}u]` : `${name}[${word}]`;
  }

  #read(word: string, as: string): string {
    const cell = this.#cell(word);
    return bitcast(this.#holder.shape === "atomic" ? `atomicLoad(&${cell})` : cell, this.#holder.word, as);
  }

  #write(word: string, value: string, type: string): string {
    const [cell, bits] = [this.#cell(word), bitcast(value, type, this.#holder.word)];
    return this.#holder.shape === "atomic" ? `atomicStore(&${cell}, ${bits});` : `${cell} = ${bits};`;
  }

  /** The narrow element that starts `shift` bits into a `u32`. */
  #extract(word: string, shift: string): string {
    const spare = 32 - this.#bits;
    if (this.#element.startsWith("i")) return `i32(${word} << (${spare}u - ${shift})) >> ${spare}u`;
    return `i32((${word} >> ${shift}) & ${2 ** this.#bits - 1}u)`;
  }

  #unpackedValue(value: string): string {
    return this.#bits === 32 ? value : this.#extract(`u32(${value})`, "0u");
  }

  #load(at: string): string {
    if (this.#perWord === 1) return this.#read(at, this.#type);
    return this.#extract(
      this.#read(`${at} / ${this.#perWord}u`, "u32"),
      `(${at} % ${this.#perWord}u * ${this.#bits}u)`,
    );
  }

  #load4(): string {
    const { name, word, shape } = this.#holder;
    const vector = `vec4<${this.#type}>`;
    if (shape === "vectors" && this.#perWord === 1) return bitcast(`${name}[at / 4u]`, `vec4<${word}>`, vector);
    const parts = [0, 1, 2, 3].map((item) => {
      if (this.#perWord === 1) return this.#read(`at + ${item}u`, this.#type);
      const holding = this.#read(`at / ${this.#perWord}u + ${Math.floor(item / this.#perWord)}u`, "u32");
      return this.#extract(holding, `${(item % this.#perWord) * this.#bits}u`);
    });
    return `${vector}(${parts.map((part) => `(${part})`).join(", ")})`;
  }

  #loadPair(): string[] {
    const parts = ["pair.x", "pair.y"].flatMap((word) =>
      ["0u", "16u"].map((shift) => `(${this.#extract(word, shift)})`),
    );
    return [`let pair = ${this.#holder.name}[at / 4u];`, `return vec4<${this.#type}>(${parts.join(", ")});`];
  }

  #store4(): string[] {
    const { name, word, shape } = this.#holder;
    const perWord = this.#perWord;
    if (perWord === 1) {
      if (shape === "vectors")
        return [`${name}[at / 4u] = ${bitcast("value", `vec4<${this.#type}>`, `vec4<${word}>`)};`];
      return [0, 1, 2, 3].map((item) => this.#write(`at + ${item}u`, `value[${item}]`, this.#type));
    }
    const words = Array.from({ length: 4 / perWord }, (_, at) => {
      const parts = Array.from(
        { length: perWord },
        (_, part) => `(low[${at * perWord + part}] << ${part * this.#bits}u)`,
      );
      return parts.join(" | ");
    });
    const writes =
      shape === "pairs"
        ? [`${name}[at / 4u] = vec2u(${words.join(", ")});`]
        : words.map((each, at) => this.#write(`at / ${perWord}u + ${at}u`, each, "u32"));
    return [`let low = vec4u(value) & vec4u(${2 ** this.#bits - 1}u);`, ...writes];
  }

  /** Flipping just the bits that differ never collides with the neighbours. Only a race for one element must retry. */
  #storeNarrow(): string[] {
    const word = `at / ${this.#perWord}u`;
    const cell = this.#cell(word);
    const start = [
      `let shift = at % ${this.#perWord}u * ${this.#bits}u;`,
      `let mask = ${2 ** this.#bits - 1}u << shift;`,
      "let wanted = u32(value) << shift;",
      `var old = ${this.#read(word, "u32")};`,
    ];
    if (this.#holder.shape !== "atomic") return [...start, this.#write(word, "old ^ ((old ^ wanted) & mask)", "u32")];
    return [
      ...start,
      `if (((atomicXor(&${cell}, (old ^ wanted) & mask) ^ old) & mask) == 0u) { return; }`,
      "loop {",
      `  let outcome = atomicCompareExchangeWeak(&${cell}, old, old ^ ((old ^ wanted) & mask));`,
      "  if (outcome.exchanged) { return; }",
      "  old = outcome.old_value;",
      "}",
    ];
  }

  #atomic(op: AtomicOperator): string[] {
    const { word } = this.#holder;
    const toWord = (value: string): string => bitcast(value, this.#type, word);
    if (op === "compareExchange") return this.#compareExchange();
    if (this.#type === "f32") return this.#retry("old + value", "return old;");
    if (word !== this.#type && (op === "min" || op === "max")) return this.#retry(`${op}(old, value)`, "return old;");
    return [`return ${bitcast(`atomic${BUILT_IN[op]}(&${this.#cell("at")}, ${toWord("value")})`, word, this.#type)};`];
  }

  /** WGSL's may fail for no reason, and a narrow element's also because its neighbours have changed. */
  #compareExchange(): string[] {
    const { word } = this.#holder;
    const perWord = this.#perWord;
    const [mask, cell] = [2 ** (32 / perWord) - 1, `at / ${perWord}u`];
    const placed = (value: string): string => `((${bitcast(value, this.#type, "u32")} & ${mask}u) << shift)`;
    const [from, to] = ["seen", "(seen & ~mask) | wanted"].map((bits) => bitcast(bits, "u32", word));
    const old = perWord === 1 ? bitcast("seen", "u32", this.#type) : this.#extract("seen", "shift");
    return [
      `let shift = at % ${perWord}u * ${32 / perWord}u;`,
      `let mask = ${mask}u << shift;`,
      `let wanted = ${placed(`(${this.#unpackedValue("value")})`)};`,
      `var seen = ${this.#read(cell, "u32")};`,
      `while ((seen & mask) == ${placed("expected")}) {`,
      `  let outcome = atomicCompareExchangeWeak(&${this.#cell(cell)}, ${from}, ${to});`,
      "  if (outcome.exchanged) { break; }",
      `  seen = ${bitcast("outcome.old_value", word, "u32")};`,
      "}",
      `return ${old};`,
    ];
  }

  /** Replaces `old` by an expression of it, as often as another thread gets in between. */
  #retry(expression: string, onSuccess: string): string[] {
    const { word } = this.#holder;
    return [
      `var seen = ${this.#read("at", word)};`,
      "loop {",
      `  let old = ${bitcast("seen", word, this.#type)};`,
      `  let outcome = atomicCompareExchangeWeak(&${this.#cell("at")}, seen, ${bitcast(expression, this.#type, word)});`,
      `  if (outcome.exchanged) { ${onSuccess} }`,
      "  seen = outcome.old_value;",
      "}",
    ];
  }

  /**
   * Of threads that retry, only one a round succeeds. These take the sum out, add to it and put it back; whatever that
   * displaces they carry into the next round, so the number who are left keeps shrinking by a share.
   */
  #tally(): string[] {
    const cell = this.#cell("at");
    return [
      "var carried = value;",
      "loop {",
      `  let sum = carried + bitcast<f32>(atomicExchange(&${cell}, 0u));`,
      `  let displaced = atomicExchange(&${cell}, bitcast<u32>(sum));`,
      "  if (displaced == 0u) { return; }",
      "  carried = bitcast<f32>(displaced);",
      "}",
    ];
  }
}
