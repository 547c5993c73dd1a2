import { helper, kernel } from "offload-ts";
import type { Benchmark } from "../benchmark.ts";
import { likeJavaScript, randomReals } from "../data.ts";
import { lengthOf } from "../sizes.ts";

const params = {
  call: "f32[]",
  put: "f32[]",
  spot: "f32[]",
  strike: "f32[]",
  years: "f32[]",
  rate: "f32",
  volatility: "f32",
} as const;

type Market = Record<"call" | "put" | "spot" | "strike" | "years", Float32Array> & { rate: number; volatility: number };

/** The normal distribution function, by Abramowitz and Stegun's formula 26.2.17. */
function normal(d: number): number {
  const k = 1 / (1 + 0.2316419 * Math.abs(d));
  const series = k * (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))));
  const tail = 0.39894228 * Math.exp(-0.5 * d * d) * series;
  return d > 0 ? 1 - tail : tail;
}

function price({ call, put, spot, strike, years, rate, volatility }: Market, i: number): void {
  const spread = volatility * Math.sqrt(years[i]!);
  const d = (Math.log(spot[i]! / strike[i]!) + (rate + 0.5 * volatility * volatility) * years[i]!) / spread;
  const discounted = strike[i]! * Math.exp(-rate * years[i]!);
  const value = spot[i]! * normal(d) - discounted * normal(d - spread);
  const parity = discounted - spot[i]!;
  call[i] = value;
  put[i] = value + parity;
}

helper(price, () => [normal]);

/** The prices of European options: `exp`, `log`, `sqrt` and division. */
export const blackScholes: Benchmark<Market> = {
  name: "black-scholes",
  params,
  kernel: kernel(params, (market, { i }) => price(market, i), { uses: () => [price] }),
  outputs: ["call", "put"],
  boundBy: "memory",
  problem(size, odd) {
    const n = lengthOf(size, odd, { small: 1003, cpu: 2 ** 22, gpu: 2 ** 24 });
    const args = {
      call: new Float32Array(n),
      put: new Float32Array(n),
      spot: randomReals(n, 5, 30),
      strike: randomReals(n, 1, 100),
      years: randomReals(n, 0.25, 10),
      rate: Math.fround(0.02),
      volatility: Math.fround(0.3),
    };
    return { range: n, args, bytes: 20 * n, flops: 54 * n };
  },
  javascript(market) {
    for (let i = 0; i < market.call.length; i++) price(market, i);
    return undefined;
  },
  checker: (args) => likeJavaScript(blackScholes, args, { tolerance: 1e-4 }),
};
