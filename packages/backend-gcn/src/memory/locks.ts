import type { HostFacts } from "../discovery.ts";
import type { Address } from "../driver/api.ts";

export interface Lock {
  readonly host: Address;
  /** Where the GPUs reach the memory. */
  readonly address: Address;
  readonly bytes: number;
  users: number;
}

const locksBySystem = new WeakMap<HostFacts, Map<Address, Lock>>();

/**
 * Locks host memory for a copy. The runtime unlocks by address alone, so there is never more than one lock at an
 * address: the one given may be shorter than asked, and the caller then locks the rest from where it ends.
 */
export function lock(facts: HostFacts, host: Address, bytes: number): Lock {
  const locks = locksBySystem.get(facts) ?? new Map<Address, Lock>();
  locksBySystem.set(facts, locks);
  const ask = (): Address =>
    facts.system.get(`Locking ${bytes} bytes of an array for a copy`, (hsa, out) =>
      hsa.hsa_amd_memory_lock(host, bytes, facts.gpus, out),
    );
  const held = locks.get(host) ?? { host, address: ask(), bytes, users: 0 };
  locks.set(host, held);
  held.users++;
  return held;
}

export function unlock(facts: HostFacts, held: Lock): void {
  if (--held.users > 0) return;
  locksBySystem.get(facts)!.delete(held.host);
  facts.system.hsa.hsa_amd_memory_unlock(held.host);
}
