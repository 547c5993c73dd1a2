import { OffloadError } from "@offload-ts/core/plugin";
import type { HsaRuntime, Out, Status } from "./api.ts";
import { STATUS } from "./constants.ts";

const CODES: Readonly<Record<number, OffloadError["code"]>> = {
  [STATUS.OUT_OF_RESOURCES]: "OUT_OF_MEMORY",
  [STATUS.INVALID_ALLOCATION]: "OUT_OF_MEMORY",
  [STATUS.INVALID_ISA]: "IMAGE",
  [STATUS.INVALID_ISA_NAME]: "IMAGE",
  [STATUS.INVALID_CODE_OBJECT]: "IMAGE",
  [STATUS.VARIABLE_UNDEFINED]: "IMAGE",
  [STATUS.VARIABLE_ALREADY_DEFINED]: "IMAGE",
  [STATUS.INVALID_SYMBOL_NAME]: "IMAGE",
};

/** A status in HSA's own name and number. */
export function nameOfStatus(status: Status): string {
  const name = Object.entries(STATUS).find(([, value]) => value === status)?.[0];
  return `${name ? `HSA_STATUS_${name === "ERROR" ? "" : "ERROR_"}${name}` : "an unknown status"} (0x${status.toString(16)})`;
}

/** The same, with the runtime's words for it. */
export function describeStatus(hsa: HsaRuntime, status: Status): string {
  const text: Out<string> = [""];
  const known = hsa.hsa_status_string(status, text) === STATUS.SUCCESS;
  return known
    ? `${nameOfStatus(status)}: ${text[0].replace(/^HSA_STATUS_\w+: /, "").replace(/\.$/, "")}`
    : nameOfStatus(status);
}

/** The one place where a status becomes an error. `call` says what was asked. */
export function statusError(
  hsa: HsaRuntime,
  status: Status,
  call: string,
  code: OffloadError["code"] = CODES[status] ?? "DRIVER",
): OffloadError {
  return new OffloadError(code, `${call} failed with ${describeStatus(hsa, status)}.`);
}
