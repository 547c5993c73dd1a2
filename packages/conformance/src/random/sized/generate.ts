/**
 * Random kernels on BigInts and 16-bit reals. Each work item reads one row of the arguments and writes rows of its own, or
 * shared cells in any order, so any choice of rows is a launch. The checked spelling shows each BigInt that is to be used
 * whole to `o.see`, with its parts.
 */
import { Choices } from "../choices.ts";
import type { Program } from "../program.ts";
import { block, fixed, statement, type Tree } from "../tree.ts";

export const INPUTS = { a: "i64[]", u: "u64[]", w: "i32[]", f: "f32[]", h: "f16[]", g: "bf16[]" } as const;
/** Each has this many elements for each work item. */
export const OUTPUTS = { bigs: "i64[]", reals: "f32[]", halves: "f16[]", brains: "bf16[]" } as const;
export const COLUMNS = 4;
export const BINS = 4;

const MASK = "0xffffffffffffffffn";
const VARIABLES = ["p", "q", "r"];
const POWERS = [0, 1, 5, 16, 31, 32, 33, 52, 53, 54, 60, 62, 63, 64];

/** Near a power of two, or any number of random bits. */
export function randomBigInt(random: Choices): bigint {
  const word = (): bigint => BigInt(random.between(0, 2 ** 32 - 1));
  const size = random.chance(0.5)
    ? (BigInt(1) << BigInt(random.pick(POWERS))) + BigInt(random.between(-2, 1))
    : ((word() << BigInt(32)) | word()) >> BigInt(random.pick([0, 0, 20, 33, 50, 60]));
  return random.chance(0.3) ? -size : size;
}

class Generator {
  readonly #random: Choices;
  readonly #isF64: boolean;
  #loops = 0;

  constructor(random: Choices, isF64: boolean) {
    this.#random = random;
    this.#isF64 = isF64;
  }

  /** An operation on BigInts. Where `isSeen`, the oracle notes whether its result passes 64 bits. */
  #operation(text: string, isSeen: boolean, ...parts: Tree[]): Tree {
    return fixed([`(${text})`, `${isSeen ? "o.see" : ""}(${text})`], ...parts);
  }

  #leaf(): Tree {
    const random = this.#random;
    const literal = (): string => `(${BigInt.asIntN(64, randomBigInt(random))}n)`;
    const inputs = ["a[i]", "u[i]", "s", "t", "BigInt(w[i])", "BigInt(i)", "table[i & 7]", "own[i & 3]"];
    return fixed(random.chance(0.25) ? literal() : random.pick([...inputs, ...VARIABLES.slice(0, 2)]));
  }

  #count(depth: number): Tree {
    const random = this.#random;
    if (random.chance(0.6)) return fixed(`${random.pick([...POWERS, 70, -3])}n`);
    return fixed(random.pick(["($0 & 63n)", "($0 & 127n)", "($0 % 70n)"]), this.held(depth));
  }

  /** A BigInt of any size. Unless `isSeen`, only its low 64 bits may be used. */
  any(depth: number, isSeen: boolean): Tree {
    const random = this.#random;
    if (depth <= 0) return !isSeen && random.chance(0.15) ? fixed("r") : this.#leaf();
    const part = (): Tree => this.any(depth - random.between(1, 2), isSeen);
    return random.weighted([
      [6, () => this.#operation(`$0 ${random.pick(["+", "-", "*", "&", "|", "^"])} $1`, isSeen, part(), part())],
      [1, () => this.#operation(`${random.pick(["-", "~"])}$0`, isSeen, part())],
      [1, () => this.#operation("$0 << ($1 & 127n)", isSeen, part(), this.#count(depth - 2))],
      [1, () => this.#operation("$0 << $1", isSeen, this.held(depth - 1), this.#count(depth - 2))],
      [0.5, () => this.#operation(`$0 ** ${random.pick(["2n", "3n", "(u[i] & 7n)"])}`, isSeen, part())],
      [0.3, () => this.#operation("2n ** ($0 & 127n)", isSeen, this.held(depth - 1))],
      [1, () => fixed("($0 ? $1 : $2)", this.condition(depth - 1), part(), part())],
      [3, () => this.held(depth)],
    ]);
  }

  /** A BigInt that is used whole. */
  held(depth: number): Tree {
    const random = this.#random;
    if (depth <= 0) return this.#leaf();
    const [low, part] = [(): Tree => this.any(depth - 1, false), (): Tree => this.held(depth - 1)];
    const width = (): number => random.pick([1, 8, 32, 33, 53, 63, 64, 64, 64]);
    const divisor = (): Tree =>
      random.chance(0.5)
        ? fixed(`(${randomBigInt(random) % (BigInt(1) << BigInt(63))}n || 3n)`)
        : fixed("($0 || 7n)", part());
    return random.weighted([
      [3, () => fixed(`BigInt.${random.pick(["asIntN", "asUintN"])}(${width()}, $0)`, low())],
      [2, () => fixed(`($0 & ${random.pick([MASK, MASK, "0xffffffffn", "1023n", "u[i]"])})`, low())],
      [2, () => this.#operation("$0 >> $1", true, part(), this.#count(depth - 2))],
      [2, () => this.#operation(`$0 ${random.pick(["/", "%"])} $1`, true, part(), divisor())],
      [2, () => this.any(Math.min(depth - 1, 2), true)],
      [0.5, () => this.#operation("BigInt(Math.trunc($0))", true, fixed(random.pick(["f[i]", "h[i]", "g[i]"])))],
      [0.5, () => this.#operation("BigInt(Number($0))", true, part())],
      [1, () => fixed("a[Number(BigInt.asUintN(64, $0) % BigInt(a.length))]", low())],
      [1, () => fixed("u[Number((BigInt(i) * $0) & 3n) * (i >> 2)]", this.#leaf())],
      [0.5, () => fixed("BigInt($0)", this.condition(depth - 1))],
    ]);
  }

  condition(depth: number): Tree {
    const random = this.#random;
    const op = random.pick(["<", "<=", ">", ">=", "==", "!="]);
    const other = random.chance(0.7)
      ? this.held(depth - 1)
      : fixed(random.pick(["f[i]", "h[i]", "w[i]", "2.5", "w[i] / 4"]));
    return random.chance(0.1) ? fixed("!$0", this.held(depth)) : fixed(`($0 ${op} $1)`, this.held(depth), other);
  }

  /** A number that is exact in the kernel, until it is stored. */
  number(depth: number): Tree {
    const random = this.#random;
    const half = (): string => random.pick(["h[i]", "g[i]", "f[i]"]);
    return random.weighted([
      [2, () => fixed(half())],
      [2, () => fixed(random.pick(["h[i] * g[i]", "-h[i] * h[i]", "Math.max(h[i], g[i])", "w[i]", "w[i] / 4096"]))],
      [this.#isF64 && 4, () => fixed(`(${half()} ${random.pick(["+", "-", "*"])} $0 / 3)`, this.number(depth - 1))],
      [2, () => fixed(`Number($0) / 2 ** ${random.pick([0, 30, 50, 64])}`, this.held(depth))],
      [
        depth > 0 && 1,
        () => fixed(["Math.f16round($0)", "o.f16round($0)"], fixed(random.pick(["f[i] % 999", "w[i] / 2 ** 17"]))),
      ],
      [depth > 0 && 1, () => fixed("($0 ? h[i] : g[i])", this.condition(depth - 1))],
    ]);
  }

  /** `p` and `q` are always held, and `r` is of any size. */
  statement(depth: number): Tree {
    const random = this.#random;
    const cell = (array: string): string => `${array}[${random.between(0, COLUMNS - 1)} * a.length + i]`;
    const body = (): Tree => this.block(depth - 1, random.between(1, 3));
    const loop = (): Tree => {
      const [k, suffix] = [`k${this.#loops++}`, random.pick(["", "n"])];
      const end = random.pick([`3${suffix}`, suffix ? "(u[i] & 3n)" : "(w[i] & 3)"]);
      return statement(`for (let ${k} = 0${suffix}; ${k} < ${end}; ${k}++) $0`, body());
    };
    return random.weighted([
      [3, () => statement(`${random.pick(VARIABLES.slice(0, 2))} = $0;`, this.held(3))],
      [
        1,
        () =>
          statement(
            `r ${random.pick(["+=", "^=", "-="])} $0;`,
            fixed("BigInt.asIntN(64, $0) * a[i]", this.any(2, false)),
          ),
      ],
      [3, () => statement(`${cell("bigs")} ${random.pick(["=", "+=", "^="])} $0;`, this.any(3, false))],
      [1, () => statement("own[Number($0 & 3n)] = $1;", this.any(2, false), this.any(2, false))],
      [1, () => statement(`bins[w[i] & ${BINS - 1}] += $0;`, this.any(2, false))],
      [
        1,
        () =>
          statement(random.pick(["atomicMin(extremes, i & 1, $0);", "atomicMax(extremes, 2, $0);"]), this.number(1)),
      ],
      [0.5, () => statement("peaks[i & 1] = Math.max(peaks[i & 1], $0);", this.number(1))],
      [4, () => statement(`${cell(random.pick(["reals", "halves", "brains"]))} = $0;`, this.number(2))],
      [depth > 0 && 2, () => statement("if ($0) $1 else $2", this.condition(2), body(), body())],
      [depth > 0 && 2, loop],
    ]);
  }

  block(depth: number, length: number): Tree {
    return block(Array.from({ length }, () => this.statement(depth)));
  }
}

/** The program has no arguments yet. */
export function generateSized(seed: number): Program {
  const random = new Choices(seed);
  const real = random.chance(0.25) ? "f64" : "f32";
  const body = block([
    statement(["", "o.begin(i);"]),
    statement("let p = a[i], q = 1n, r = u[i];"),
    statement("const own = new BigUint64Array(4);"),
    new Generator(random, real === "f64").block(2, random.between(3, 6)),
    statement("bigs[i] += p * 3n + q * 5n + r + own[w[i] & 3];"),
  ]);
  const table = Array.from({ length: 8 }, () => `${BigInt.asIntN(64, randomBigInt(random))}n`).join(", ");
  return {
    params: { ...INPUTS, s: "i64", t: "u64", ...OUTPUTS, bins: "u64[]", extremes: "f32[]", peaks: "bf16[]" },
    options: real === "f64" ? { real, arithmetic: "strict" } : { real },
    real,
    range: [1],
    args: {},
    earlierArgs: undefined,
    outerNames: ["table"],
    trees: [body, fixed(random.chance(0.5) ? `[${table}]` : `BigInt64Array.of(${table})`)],
  };
}
