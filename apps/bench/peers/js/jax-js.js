// jax-js works on whole arrays, so it has no loop whose length differs between elements, and no array of bytes.
import { defaultDevice, init, jit, numpy as np } from "@jax-js/jax";

/** `compute` takes the inputs and gives a list of arrays, whose data go to `store`. */
async function entry(backend, inputs, compute, store) {
  await init(backend);
  defaultDevice(backend);
  const arrays = inputs.map((input) => np.array(input));
  const compiled = jit(compute);
  let results = [];
  return {
    async repeat(times) {
      for (let time = 0; time < times; time++) {
        for (const result of results) result.dispose();
        results = compiled(...arrays.map((array) => array.ref));
        await Promise.all(results.map((result) => result.blockUntilReady()));
      }
    },
    read: async () => store(...(await Promise.all(results.map((result) => result.ref.data())))),
    close() {
      for (const each of [...arrays, ...results, compiled]) each.dispose();
    },
  };
}

function normal(d) {
  const k = np.reciprocal(np.abs(d.ref).mul(0.2316419).add(1));
  let series = k.ref.mul(1.330274429);
  for (const term of [-1.821255978, 1.781477937, -0.356563782, 0.31938153]) series = series.add(term).mul(k.ref);
  k.dispose();
  const tail = np.exp(np.square(d.ref).mul(-0.5)).mul(0.39894228).mul(series);
  return np.where(d.greater(0), np.subtract(1, tail.ref), tail);
}

function prices({ rate, volatility }, spot, strike, years) {
  const spread = np.sqrt(years.ref).mul(volatility);
  const drift = years.ref.mul(rate + 0.5 * volatility * volatility);
  const d = np.log(spot.ref.div(strike.ref)).add(drift).div(spread.ref);
  const discounted = strike.mul(np.exp(years.mul(-rate)));
  const value = spot.ref.mul(normal(d.ref)).sub(discounted.ref.mul(normal(d.sub(spread))));
  return [value.ref, value.add(discounted.sub(spot))];
}

function pulls(softening, x, y, z, mass) {
  const [dx, dy, dz] = [x, y, z].map((axis) => axis.ref.sub(axis.reshape([-1, 1])));
  const squared = np.square(dx.ref).add(np.square(dy.ref)).add(np.square(dz.ref)).add(softening);
  const strength = mass.div(squared.ref.mul(np.sqrt(squared)));
  return [np.stack([dx.mul(strength.ref).sum(1), dy.mul(strength.ref).sum(1), dz.mul(strength).sum(1)], 1)];
}

function heat(n, flat) {
  const grid = flat.reshape([n, n]);
  const moved = (down, across) => grid.ref.slice([down, n - 2 + down], [across, n - 2 + across]);
  const sum = moved(1, 1).add(moved(1, 0)).add(moved(1, 2)).add(moved(0, 1)).add(moved(2, 1));
  grid.dispose();
  return [sum.mul(0.2)];
}

export function twins(backend) {
  return {
    triad: ({ a, b, c, s }) =>
      entry(
        backend,
        [b, c],
        (x, y) => [x.add(y.mul(s))],
        (values) => a.set(values),
      ),
    dot: ({ x, y }) =>
      entry(
        backend,
        [x, y],
        (left, right) => [np.dot(left, right)],
        ([sum]) => sum,
      ),
    black_scholes: (market) =>
      entry(
        backend,
        [market.spot, market.strike, market.years],
        (...arrays) => prices(market, ...arrays),
        (call, put) => {
          market.call.set(call);
          market.put.set(put);
        },
      ),
    n_body: ({ pull, x, y, z, mass, softening }) =>
      entry(
        backend,
        [x, y, z, mass],
        (...arrays) => pulls(softening, ...arrays),
        (values) => pull.set(values),
      ),
    stencil: ({ next, grid, n }) =>
      entry(
        backend,
        [grid],
        (flat) => heat(n, flat),
        (inner) => {
          for (let i = 0; i < n - 2; i++) next.set(inner.subarray(i * (n - 2), (i + 1) * (n - 2)), (i + 1) * n + 1);
        },
      ),
    // Its own product, which is tiled.
    tiled_product: ({ c, a, b, n }) =>
      entry(
        backend,
        [a, b],
        (x, y) => [np.matmul(x.reshape([n, n]), y.reshape([n, n]))],
        (values) => c.set(values),
      ),
  };
}
