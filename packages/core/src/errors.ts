export type ErrorCode =
  | "COMPILE"
  | "ARGUMENT"
  | "BOUNDS"
  | "OVERFLOW"
  | "THROWN"
  | "MAPPING"
  | "OUT_OF_MEMORY"
  | "NO_DEVICE"
  | "UNSUPPORTED"
  | "IMAGE"
  | "PLUGIN"
  | "DRIVER"
  | "DEVICE_LOST"
  | "CLOSED"
  | "RACE"
  | "UNINITIALIZED"
  | "BARRIER"
  | "STALE";

const BRAND = Symbol.for("offload-ts.error");

/** Everything that offload-ts throws. The message says what was asked, what is allowed and what to do. */
export class OffloadError extends Error {
  override readonly name = "OffloadError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

// A plugin may bring its own copy of this package, so `instanceof` goes by a brand that all copies share.
Object.defineProperty(OffloadError.prototype, BRAND, { value: true });
Object.defineProperty(OffloadError, Symbol.hasInstance, {
  value(this: object, value: unknown): boolean {
    if (this !== OffloadError) return Function.prototype[Symbol.hasInstance].call(this, value);
    return typeof value === "object" && value !== null && BRAND in value;
  },
});

export function hasCode(error: unknown, code: ErrorCode): error is OffloadError {
  return error instanceof OffloadError && error.code === code;
}
