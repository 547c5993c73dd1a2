/** A seeded source of decisions (SplitMix32). */
export class Choices {
  private state: number;

  constructor(seed: number) {
    this.state = Math.imul(seed, 0x2c1b3c6d) ^ 0x5bd1e995;
  }

  /** From 0 up to 1. */
  fraction(): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    const first = Math.imul(this.state ^ (this.state >>> 16), 0x21f0aaad);
    const second = Math.imul(first ^ (first >>> 15), 0x735a2d97);
    return ((second ^ (second >>> 15)) >>> 0) / 2 ** 32;
  }

  /** Both ends are included. */
  between(low: number, high: number): number {
    return low + Math.floor(this.fraction() * (high - low + 1));
  }

  chance(probability: number): boolean {
    return this.fraction() < probability;
  }

  pick<T>(options: readonly T[]): T {
    return options[this.between(0, options.length - 1)];
  }

  /** Calls one of the makers, each as often as its weight says. A weight of `false` is 0. */
  weighted<T>(options: readonly (readonly [weight: number | false, make: () => T])[]): T {
    const open = options.filter(([weight]) => weight);
    let left = this.fraction() * open.reduce((sum, [weight]) => sum + Number(weight), 0);
    for (const [weight, make] of open) {
      left -= Number(weight);
      if (left < 0) return make();
    }
    return open[0][1]();
  }
}
