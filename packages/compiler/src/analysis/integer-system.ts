/**
 * Decides whether linear constraints have no solution in integers, as the Omega test does: equalities are solved by
 * Euclid's algorithm, and variables leave the inequalities by Fourier-Motzkin elimination, with rounding.
 */

/** A constant, and then the coefficient of each variable. Those that are left out are 0. */
export type Linear = readonly number[];

/** With more inequalities than this, the test gives up. */
const MAX_ROWS = 200;

/** `a * x + b * y`. What is not exact is NaN. */
export function combine(a: number, x: Linear, b: number, y: Linear): number[] {
  const sum = [];
  for (let at = 0; at < x.length || at < y.length; at++) {
    const left = a * (x[at] ?? 0);
    const right = b * (y[at] ?? 0);
    sum.push(Math.abs(left) + Math.abs(right) <= Number.MAX_SAFE_INTEGER ? left + right + 0 : Number.NaN);
  }
  return sum;
}

function gcd(a: number, b: number): number {
  return b === 0 ? Math.abs(a) : gcd(b, a % b);
}

/** Changes variables in all the rows until the equality names only one, and removes that. False if it has no solution. */
function solve(equality: number[], rows: readonly number[][]): boolean {
  // A constraint that is not exact is dropped, which only adds solutions.
  while (!equality.includes(Number.NaN)) {
    let pivot = 0;
    for (let at = 1; at < equality.length; at++) {
      if (equality[at] !== 0 && (pivot === 0 || Math.abs(equality[at]!) < Math.abs(equality[pivot]!))) pivot = at;
    }
    if (pivot === 0) return equality[0] === 0;
    const multiples = equality.map((each, at) => (at === pivot ? 0 : Math.trunc(each / equality[pivot]!)));
    const isLast = equality.every((each, at) => at === 0 || each % equality[pivot]! === 0);
    for (const row of [equality, ...rows]) {
      if (row[pivot] === 0) continue;
      Object.assign(row, combine(1, row, -row[pivot]!, multiples));
      if (isLast) row[pivot] = 0;
    }
  }
  return true;
}

/** The variable whose elimination is likeliest to lose nothing: that with the smallest coefficients, then the fewest. */
function cheapestVariable(rows: readonly Linear[]): number {
  let [best, bestSize, bestCount] = [0, Infinity, 0];
  for (let at = 1; at < rows[0]!.length; at++) {
    let [below, above, count] = [0, 0, 0];
    for (const row of rows) {
      below = Math.max(below, row[at]!);
      above = Math.max(above, -row[at]!);
      if (row[at] !== 0) count++;
    }
    const size = below && above && Math.max(below, above);
    if (count > 0 && (size - bestSize || count - bestCount) < 0) [best, bestSize, bestCount] = [at, size, count];
  }
  return best;
}

/** False only if no integers make every equality 0 and every inequality at least 0. */
export function maySatisfy(equalities: readonly Linear[], inequalities: readonly Linear[], variables: number): boolean {
  const zeros = new Array<number>(variables + 1).fill(0);
  let rows = [...equalities, ...inequalities].map((row) => combine(1, row, 1, zeros));
  for (let left = equalities.length; left > 0; left--) if (!solve(rows.shift()!, rows)) return false;
  for (;;) {
    const tightest = new Map<string, number[]>();
    for (const row of rows) {
      if (row.includes(Number.NaN)) continue;
      const divisor = row.reduce((all, each, at) => (at === 0 ? 0 : gcd(all, each)), 0);
      if (divisor === 0 && row[0]! < 0) return false;
      if (divisor === 0) continue;
      const rounded = row.map((each) => Math.floor(each / divisor));
      const key = rounded.slice(1).join();
      if (rounded[0]! < (tightest.get(key)?.[0] ?? Infinity)) tightest.set(key, rounded);
    }
    if (tightest.size === 0 || tightest.size > MAX_ROWS) return true;
    const all = [...tightest.values()];
    const at = cheapestVariable(all);
    rows = all.filter((row) => row[at] === 0);
    for (const lower of all.filter((row) => row[at]! > 0)) {
      for (const upper of all) if (upper[at]! < 0) rows.push(combine(-upper[at]!, lower, lower[at]!, upper));
    }
  }
}
