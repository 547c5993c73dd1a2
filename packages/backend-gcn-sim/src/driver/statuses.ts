import { STATUS, type Status } from "@offload-ts/backend-gcn/driver";

/** Ends a call, or a packet, with a status. The message is the simulator's reason. */
export class Refusal extends Error {
  readonly status: Status;

  constructor(status: Status, reason: string) {
    super(reason);
    this.status = status;
  }
}

export function fail(status: Status, reason: string): never {
  throw new Refusal(status, reason);
}

/** As the headers spell it. Undefined for a number that is no status. */
export function statusName(status: Status): string | undefined {
  const name = Object.entries(STATUS).find(([, value]) => value === status)?.[0];
  if (name === undefined) return undefined;
  return /^(SUCCESS|INFO_BREAK|ERROR)$/.test(name) ? `HSA_STATUS_${name}` : `HSA_STATUS_ERROR_${name}`;
}

export function hex(address: number): string {
  return `0x${address.toString(16)}`;
}
