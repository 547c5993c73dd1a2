/** Rounds without an exit before a launch is watched at all. */
const PATIENCE = 16;

/** Finds that a launch has come back to a state that it was in, by Brent's method: by itself it will never end. */
export class StallDetector {
  private rounds = 0;
  private nextMark = PATIENCE;
  private markedRegisters = 0;
  private markedMemory: number | undefined;
  private cycle: Set<number> | undefined;
  private readonly sinceMark = new Set<number>();

  reset(): void {
    this.rounds = 0;
    this.nextMark = PATIENCE;
    this.cycle = undefined;
  }

  /** Called after each round in which no warp exited. Memory is looked at only once the registers have repeated. */
  isStuck(fingerprint: (memory: boolean) => number): boolean {
    if (++this.rounds < PATIENCE) return false;
    const registers = fingerprint(false);
    if (this.cycle?.has(registers)) return true;
    this.cycle = undefined;
    if (this.rounds >= this.nextMark) {
      this.nextMark = this.rounds + Math.min(this.rounds, 1024);
      this.markedRegisters = registers;
      this.markedMemory = undefined;
      this.sinceMark.clear();
    } else if (registers === this.markedRegisters) {
      const memory = fingerprint(true);
      if (memory === this.markedMemory) this.cycle = new Set(this.sinceMark);
      this.markedMemory = memory;
    }
    this.sinceMark.add(registers);
    return this.cycle !== undefined;
  }
}
