/** The loops of a nest, and what they accumulate. Operands are small whole numbers, so a sum is exact in any grouping. */
import type { Choices } from "../choices.ts";

/** Where induction variables change their type, or would wrap. */
const BASES = [2 ** 31 - 5, 2 ** 32 - 7, 2 ** 40, -(2 ** 31) - 3, -9];

/** A loop in which `counter` takes all, or some, of the values from 0 up to `bound`. */
export function loopOver(choices: Choices, counter: string, bound: string, body: string): string {
  const [r, t, base] = [counter, `${counter}${counter}`, choices.pick(BASES)];
  return choices.weighted([
    [12, () => `for (let ${r} = 0; ${r} < ${bound}; ${r}++) {\n${body}\n}`],
    [2, () => `for (let ${r} = ${bound} - 1; ${r} >= 0; ${r} -= ${choices.pick([1, 1, 2])}) {\n${body}\n}`],
    [
      1,
      () =>
        `for (let ${r} = ${choices.pick([1, 4])}; ${r} <= ${bound} - 1; ${r} += ${choices.pick([1, 3])}) {\n${body}\n}`,
    ],
    [1, () => `{ let ${t} = 0; while (${t} < ${bound}) {\nconst ${r} = ${t}++;\n${body}\n} }`],
    [
      1,
      () => `for (let ${t} = ${base}; ${t} < ${base} + ${bound}; ${t}++) {\nconst ${r} = ${t} - (${base});\n${body}\n}`,
    ],
  ]);
}

export interface Accumulator {
  readonly declaration: string;
  /** One trip, in which the operands are `x` and `y`, and the counter is `r`. */
  readonly step: string;
  /** Each holds a number after the loop. The first is the main one. */
  readonly results: readonly string[];
}

/** Mostly a reduction, in some semiring; at times a loop that only looks like one. Its variables start with `s`. */
export function accumulator(choices: Choices, s: string): Accumulator {
  const [other, start] = [`${s}x`, choices.pick(["0", "0", "0", "1", "g[0]"])];
  const term = choices.pick(["x * y", "x * y", "x * y", "(x - y) * (x - y)", "Math.abs(x - y)", "x", "x * y * 0.5"]);
  const one = (first: string, step: string): Accumulator => ({
    declaration: `let ${s} = ${first};`,
    step,
    results: [s],
  });
  const two = (first: string, step: string): Accumulator => ({
    declaration: `let ${s} = ${first}, ${other} = -1;`,
    step,
    results: [s, other],
  });
  const selection = (): Accumulator => {
    const [test, worst] = choices.pick([
      ["<", choices.pick(["Infinity", "Number.MAX_SAFE_INTEGER", "1"])],
      [">", choices.pick(["-Infinity", "g[0]"])],
      [choices.pick(["<=", ">="]), "0"],
    ]);
    const skip = choices.pick(["", "", "if (r === i) continue;\n"]);
    const replace = choices.pick([
      `if (${s}v ${test} ${s}) { ${s} = ${s}v; ${other} = r; }`,
      `${other} = ${s}v ${test} ${s} ? r : ${other};\n${s} = ${s}v ${test} ${s} ? ${s}v : ${s};`,
      `if (${s}v ${test} ${s}) { ${other} = ${choices.pick([s, `${other} + 1`, "x"])}; ${s} = ${s}v; }`,
    ]);
    const made = two(worst, `${skip}const ${s}v = ${term};\n${replace}`);
    return { ...made, results: [`Math.max(-99, Math.min(99, ${s}))`, `Math.max(-99, Math.min(1e6, ${other}))`] };
  };
  const conditional = [`if (x === 0) continue;\n${s} += ${term};`, `if (x > 0) ${s} += y; else ${s} -= ${term};`];
  return choices.weighted([
    [12, () => one(start, choices.pick([`${s} += ${term};`, `${s} -= ${term};`, `${s} = ${term} + ${s};`]))],
    [2, () => one(start, `${s} = plus(${s}, times(x, y));`)],
    [2, () => one(start, choices.pick([...conditional, `${s} = y > 0 ? ${s} + x : ${s};`]))],
    [2, () => one(choices.pick(["99", start]), `${s} = Math.min(${s}, x + y);`)],
    [2, () => one("-99", `${s} = Math.max(Math.min(x, y), ${s});`)],
    [4, selection],
    [2, () => two(start, `${s} += ${term};\n${choices.pick([`if (x > y) ${other}++;`, `${other} += x * x;`])}`)],
    [1, () => one("0", `${s} ${choices.pick(["^", "|"])}= (x + 3) << (y & 3);`)],
    [1, () => one(start, `${s} += ${term};\natomicAdd(bins, (x + r) & 7, y & 3);`)],
    [1, () => two(start, `${s} += ${term};\n${choices.pick(["", "if (x > 0) "])}${other} = ${s};`)],
    [1, () => one(start, `if (${choices.pick([`${s} > 30`, "x * y > 8"])}) break;\n${s} += ${term};`)],
    [1, () => one(start, choices.pick([`${s} = x > 2 ? 0 : ${s} + y;`, `${s} = x - ${s};`]))],
    [1, () => ({ ...one(start, `${s} += x * ${s}t[r & 1];`), declaration: `let ${s} = 0; const ${s}t = [g[0], 2];` })],
  ]);
}
