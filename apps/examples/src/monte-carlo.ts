// Prices a European and an Asian call option by simulating a share's price, one path for each work item.
import { createRuntime, kernel } from "offload-ts";

const [paths = 1_000_000, days = 64] = process.argv.slice(2).map(Number);
if (![paths, days].every((n) => Number.isInteger(n) && n > 0)) {
  console.error("Usage: node monte-carlo.js [paths] [days], with positive whole numbers");
  process.exit(2);
}

const OPTION = { spot: 100, strike: 105, rate: 0.03, volatility: 0.2, years: 1 };

/** A normal random number, by Box and Muller's method. */
const normal = (): number => Math.sqrt(-2 * Math.log(1 - Math.random())) * Math.cos(2 * Math.PI * Math.random());

const simulate = kernel(
  { days: "i32" },
  ({ days }) => {
    const { spot, strike, rate, volatility, years } = OPTION;
    const trend = ((rate - volatility ** 2 / 2) * years) / days;
    const spread = volatility * Math.sqrt(years / days);
    let price = spot;
    let sum = 0;
    for (let day = 0; day < days; day++) {
      price *= Math.exp(trend + spread * normal());
      sum += price;
    }
    const discount = Math.exp(-rate * years);
    const european = discount * Math.max(price - strike, 0);
    const asian = discount * Math.max(sum / days - strike, 0);
    return { european, asian, europeanSquared: european ** 2, asianSquared: asian ** 2 };
  },
  {
    reduce: { european: "+", asian: "+", europeanSquared: "+", asianSquared: "+" },
    uses: () => [OPTION, normal],
  },
);

/** The mean and its standard error. */
function estimate(sum: number, sumOfSquares: number): string {
  const mean = sum / paths;
  const variance = Math.max(sumOfSquares / paths - mean ** 2, 0);
  return `${mean.toFixed(4)} ± ${Math.sqrt(variance / paths).toFixed(4)}`;
}

const device = (await createRuntime()).device();
const sums = await device.run(simulate, paths, { days }, { seed: 1 }); // A seed makes the run repeatable.
console.log(`${paths} paths of ${days} days on ${device.id}`);
console.log(`European call: ${estimate(sums.european, sums.europeanSquared)}`);
console.log(`Asian call:    ${estimate(sums.asian, sums.asianSquared)}`);
