/** An instruction that a finding can name. Every field is always present, so that all sites have one shape. */
export interface Site {
  /** Its position in the module's list of sites. */
  readonly id: number;
  readonly file: string;
  readonly line: number;
  /** How many bytes it accesses, a power of two up to 32. */
  readonly bytes: number;
  /** Less than `bytes` for a vector. */
  readonly elementBytes: number;
  /** A bit for each element of a load whose value nothing uses. */
  readonly unusedElements: number;
  /** Atomic or volatile: two such accesses never race. */
  readonly atomic: boolean;
}
