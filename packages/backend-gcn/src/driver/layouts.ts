/** The byte offsets of the fields of the structures that the plugin reads and writes in place. */

/** `hsa_queue_t`. `base_address` is the ring, and `size` counts its packets. */
export const QUEUE = { type: 0, features: 4, base_address: 8, doorbell_signal: 16, size: 24, id: 32 } as const;
export const QUEUE_BYTES = 40;

/** Of `amd_queue_t`, which starts with an `hsa_queue_t`. Kernels read these, and hidden arguments repeat them. */
export const AMD_QUEUE = { group_segment_aperture_base_hi: 64, private_segment_aperture_base_hi: 68 } as const;

export const PACKET_BYTES = 64;

/** `hsa_kernel_dispatch_packet_t`. `setup` is the number of dimensions; the grid counts work items. */
export const DISPATCH_PACKET = {
  header: 0,
  setup: 2,
  workgroup_size_x: 4,
  workgroup_size_y: 6,
  workgroup_size_z: 8,
  reserved0: 10,
  grid_size_x: 12,
  grid_size_y: 16,
  grid_size_z: 20,
  private_segment_size: 24,
  group_segment_size: 28,
  kernel_object: 32,
  kernarg_address: 40,
  reserved2: 48,
  completion_signal: 56,
} as const;

/** `hsa_barrier_and_packet_t`, and `hsa_barrier_or_packet_t` alike. */
export const BARRIER_PACKET = {
  header: 0,
  reserved0: 2,
  reserved1: 4,
  dep_signal: 8,
  reserved2: 48,
  completion_signal: 56,
} as const;
export const BARRIER_DEPENDENCIES = 5;

/** `hsa_amd_event_t`, with the fields of its `memory_fault`. Every kind of event starts with its agent. */
export const EVENT = { event_type: 0, agent: 8, virtual_address: 16, fault_reason_mask: 24 } as const;

/** `hsa_amd_memory_pool_link_info_t`. */
export const LINK = { atomic_support_32bit: 16, atomic_support_64bit: 17 } as const;
export const LINK_BYTES = 28;
