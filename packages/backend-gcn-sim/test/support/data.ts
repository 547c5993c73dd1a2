/** Seeded 32-bit words. */
export function words(seed) {
  let state = seed;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    const again = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return (again ^ (again >>> 15)) >>> 0;
  };
}

/** Whole numbers from `lowest` up to but not `highest`. Small ones keep real arithmetic exact in any order. */
export function wholes(Type, length, lowest, highest) {
  const next = words(length * 31 + highest);
  const convert = Type.name.startsWith("Big") ? BigInt : Number;
  return Type.from({ length }, () => convert(lowest + (next() % (highest - lowest))));
}

export const tabulate = (Type, length, value) => Type.from({ length }, (_, index) => value(index));

export function sum(count, term) {
  let total = 0;
  for (let index = 0; index < count; index++) total += term(index);
  return total;
}
