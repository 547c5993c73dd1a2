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

/** Everything that offload-ts throws. The message says what was asked, what is allowed and what to do. */
export class OffloadError extends Error {
  override readonly name = "OffloadError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}
