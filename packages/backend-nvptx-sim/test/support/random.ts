/** The same 32-bit words for the same seed, on any machine. */
export function generator(seed) {
  let state = seed;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let word = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    word = Math.imul(word ^ (word >>> 15), 0x735a2d97);
    return (word ^ (word >>> 15)) >>> 0;
  };
}

export function randomWords(seed, count) {
  return Uint32Array.from({ length: count }, generator(seed));
}
