import { STATUS, type Status } from "@offload-ts/backend-nvptx/driver";

const TEXTS: Partial<Record<keyof typeof STATUS, string>> = {
  SUCCESS: "no error",
  INVALID_VALUE: "an argument is not valid",
  NO_BINARY_FOR_GPU: "the image has no code for this device",
  ECC_UNCORRECTABLE: "the device's memory has failed",
  INVALID_PTX: "the PTX could not be translated",
  ILLEGAL_ADDRESS: "a kernel used an illegal address",
  LAUNCH_TIMEOUT: "a kernel was stopped",
  ASSERT: "an assertion failed in a kernel",
  LAUNCH_FAILED: "a kernel failed",
};

export function describeStatus(status: Status): { name: string; text: string } | undefined {
  const key = (Object.keys(STATUS) as (keyof typeof STATUS)[]).find((name) => STATUS[name] === status);
  if (key === undefined) return undefined;
  const name = key === "SUCCESS" ? "CUDA_SUCCESS" : `CUDA_ERROR_${key}`;
  return { name, text: TEXTS[key] ?? key.toLowerCase().replaceAll("_", " ") };
}

/** Ends a driver call with a status. It is no `Error`, since it needs no stack. */
export class Refusal {
  readonly status: Status;

  constructor(status: Status) {
    this.status = status;
  }
}

export function demand(condition: unknown, status: Status = STATUS.INVALID_VALUE): asserts condition {
  if (!condition) throw new Refusal(status);
}

/** Runs a driver call. */
export function statusOf(call: () => unknown): Status {
  try {
    call();
    return STATUS.SUCCESS;
  } catch (error) {
    if (error instanceof Refusal) return error.status;
    throw error;
  }
}
