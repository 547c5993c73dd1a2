import { expect, test } from "vitest";
import { numbersAfter, onEachDevice, spawnExample } from "./run.ts";

const upTo = (length: number) => Array.from({ length }, (_, n) => n);
const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

/** The centre of the discrete Poisson problem, from its sine series. */
function poissonCentre(side: number) {
  const angle = Math.PI / (side + 1);
  const modes = upTo(side).map((n) => {
    const load = sum(upTo(side).map((cell) => Math.sin((n + 1) * (cell + 1) * angle)));
    return {
      share: (2 / (side + 1)) * load * Math.sin(((n + 1) * Math.PI) / 2),
      gain: 2 - 2 * Math.cos((n + 1) * angle),
    };
  });
  return sum(modes.flatMap((a) => modes.map((b) => (a.share * b.share) / (a.gain + b.gain)))) / (side + 1) ** 2;
}

/** The example's European call, by integrating its payoff against the normal density. */
function europeanPrice() {
  const payoffs = upTo(16_000).map((n) => {
    const z = n / 1000 - 8;
    return Math.max(100 * Math.exp(0.01 + 0.2 * z) - 105, 0) * Math.exp(-(z ** 2) / 2);
  });
  return (Math.exp(-0.03) * sum(payoffs)) / 1000 / Math.sqrt(2 * Math.PI);
}

/** The example's stars after some steps, by another method: velocity Verlet, in f64. */
function energies(stars: number, steps: number) {
  let positions = upTo(stars).map((star) => {
    const z = 2 * ((star * 0.7548776662) % 1) - 1;
    const [ring, azimuth] = [Math.sqrt(1 - z * z), 2 * Math.PI * star * 0.569840291];
    return [ring * Math.cos(azimuth), ring * Math.sin(azimuth), z].map(
      (part) => part * Math.cbrt((star + 0.5) / stars),
    );
  });
  let velocities = positions.map(() => [0, 0, 0]);
  const apart = (p: number[], q: number[]) => Math.hypot(0.1, ...p.map((part, axis) => part - q[axis]!));
  const pull = (p: number[], axis: number) =>
    sum(positions.map((q) => (q[axis]! - p[axis]!) / apart(p, q) ** 3)) / stars;
  const kicked = () => velocities.map((v, star) => v.map((part, axis) => part + 0.0025 * pull(positions[star]!, axis)));
  for (let step = 0; step < steps; step++) {
    velocities = kicked();
    positions = positions.map((p, star) => p.map((part, axis) => part + 0.005 * velocities[star]![axis]!));
    velocities = kicked();
  }
  return {
    kinetic: sum(velocities.flat().map((part) => part ** 2)) / 2 / stars,
    potential: -sum(positions.flatMap((p, star) => positions.slice(0, star).map((q) => 1 / apart(p, q)))) / stars ** 2,
  };
}

onEachDevice((run) => {
  test("saxpy", () => {
    expect(run("saxpy")).toContain("[ 1, 3, 5, 7 ]");
  });

  test("nbody agrees with a plain simulation, and keeps its energy", () => {
    const output = run("nbody", 37, 12);
    for (const [label, steps] of [
      ["Before:", 0],
      ["After:", 12],
    ] as const) {
      const [kinetic, potential, total] = numbersAfter(label, output);
      expect(kinetic).toBeCloseTo(energies(37, steps).kinetic, 5);
      expect(potential).toBeCloseTo(energies(37, steps).potential, 5);
      expect(total).toBeCloseTo(energies(37, 0).potential, 5);
    }
  });

  test("conjugate gradients agree with the series solution", () => {
    const [largest] = numbersAfter("The largest is", run("conjugate-gradients", 11));
    expect(largest).toBeCloseTo(poissonCentre(11), 9);
  });

  test("the Monte Carlo price is within its error of the integral", () => {
    const output = run("monte-carlo", 6000, 3);
    const [european, error] = numbersAfter("European call:", output);
    const [asian] = numbersAfter("Asian call:", output);
    expect(error).toBeLessThan(0.2);
    expect(Math.abs(european! - europeanPrice())).toBeLessThan(3 * error!);
    // The mean of three dates varies about 0.72 times as much as the last one.
    expect(asian! / european!).toBeCloseTo(0.61, 1);
  });

  test("the matrix product, with tiles that overhang each edge", () => {
    const [rows, inner, columns] = [19, 37, 21];
    const entry = (i: number, j: number) =>
      sum(upTo(inner).map((k) => (((i * inner + k) % 7) - 2) * (((k * columns + j) % 11) - 4)));
    const product = upTo(rows).flatMap((i) => upTo(columns).map((j) => entry(i, j)));
    const output = run("matrix-product", rows, inner, columns);
    expect(numbersAfter("The first entry is", output)).toEqual([product[0], product.at(-1)]);
    expect(numbersAfter("add up to", output)).toEqual([sum(product.map((value) => value ** 2))]);
  });

  test("the prefix sum, over several blocks", () => {
    let total = 0;
    const totals = upTo(1500).map((n) => {
      total += (n % 10) + 1;
      return total;
    });
    const output = run("prefix-sum", totals.length);
    expect(output).toContain(`1, 3, 6, 10, 15, …, ${total}`);
    expect(numbersAfter("add up to", output)).toEqual([sum(totals)]);
  });
});

test("the vector search finds its own query first, and then ever less alike ones", () => {
  const { stdout } = spawnExample("cpu:wasm", "vector-search", [6000]);
  const [first, ...others] = [...stdout.matchAll(/^(\d+) has the cosine (.*)/gm)].map((row) =>
    row.slice(1).map(Number),
  );
  expect(first).toEqual([2000, 1]);
  const cosines = others.map(([, cosine]) => cosine!);
  expect(cosines).toEqual(cosines.toSorted((a, b) => b - a));
  // Random cosines have a deviation of 1 / sqrt(128), and the best few of 6,000 are over three of those.
  expect(cosines.filter((cosine) => cosine > 0.25 && cosine < 0.5)).toHaveLength(4);
});

test.each(["heat", "nbody", "conjugate-gradients", "monte-carlo", "matrix-product", "prefix-sum", "vector-search"])(
  "%s shows its usage for a size that is not a number",
  (name) => {
    const { status, stderr } = spawnExample("cpu:wasm", name, ["big"]);
    expect(status).toBe(2);
    expect(stderr).toMatch(new RegExp(`^Usage: node ${name}.js .*\n$`));
  },
);
