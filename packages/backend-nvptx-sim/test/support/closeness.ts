import { f16FromBits, f32FromBits, f64FromBits } from "@offload-ts/sim/float";

const REALS = {
  f16: { decode: (bits) => f16FromBits(Number(bits)), unit: 2 ** -10, tiniest: 2 ** -24 },
  f32: { decode: (bits) => f32FromBits(Number(bits)), unit: 2 ** -23, tiniest: 2 ** -149 },
  f64: { decode: f64FromBits, unit: 2 ** -52, tiniest: Number.MIN_VALUE },
};

export function wordsOf(bytes, type) {
  const { buffer } = new Uint8Array(bytes);
  return type === "f64" ? new BigUint64Array(buffer) : new Uint32Array(buffer);
}

/** Describes each value that is further from the card's than both bounds. Values are given as bits. */
export function tooFar(type, actual, recorded, { ulps, absolute = 0 }) {
  const { decode, unit, tiniest } = REALS[type];
  return [...wordsOf(Buffer.from(recorded, "base64"), type)].flatMap((bits, at) => {
    const [ours, cards] = [decode(actual[at]), decode(bits)];
    const bound = Math.max(absolute, ulps * Math.max(unit * Math.abs(cards), tiniest));
    const close = Object.is(ours, cards) || (Number.isFinite(cards) && Math.abs(ours - cards) <= bound);
    return close ? [] : `[${at}] is ${ours}, and ${cards} on the card`;
  });
}
