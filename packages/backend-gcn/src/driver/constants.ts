/**
 * The values of `hsa.h` and `hsa_ext_amd.h` that the plugin uses, under their names there less the prefix. An attribute
 * is a 32-bit integer unless its comment gives another type.
 */

/** `HSA_STATUS_*` for the first three, then `HSA_STATUS_ERROR_*`. */
export const STATUS = {
  SUCCESS: 0,
  INFO_BREAK: 1,
  ERROR: 0x1000,
  INVALID_ARGUMENT: 0x1001,
  INVALID_QUEUE_CREATION: 0x1002,
  INVALID_ALLOCATION: 0x1003,
  INVALID_AGENT: 0x1004,
  INVALID_SIGNAL: 0x1006,
  INVALID_QUEUE: 0x1007,
  OUT_OF_RESOURCES: 0x1008,
  INVALID_PACKET_FORMAT: 0x1009,
  NOT_INITIALIZED: 0x100b,
  INCOMPATIBLE_ARGUMENTS: 0x100d,
  INVALID_ISA: 0x100f,
  INVALID_CODE_OBJECT: 0x1010,
  INVALID_EXECUTABLE: 0x1011,
  FROZEN_EXECUTABLE: 0x1012,
  INVALID_SYMBOL_NAME: 0x1013,
  VARIABLE_ALREADY_DEFINED: 0x1014,
  VARIABLE_UNDEFINED: 0x1015,
  EXCEPTION: 0x1016,
  INVALID_ISA_NAME: 0x1017,
  INVALID_EXECUTABLE_SYMBOL: 0x1019,
  INVALID_CODE_OBJECT_READER: 0x1021,
  FATAL: 0x1026,
  INVALID_MEMORY_POOL: 40,
  MEMORY_APERTURE_VIOLATION: 41,
  ILLEGAL_INSTRUCTION: 42,
  MEMORY_FAULT: 43,
} as const;

/** `HSA_SYSTEM_INFO_*`. */
export const SYSTEM_INFO = {
  /** `uint16_t` */
  VERSION_MAJOR: 0,
  /** `uint16_t` */
  VERSION_MINOR: 1,
  /** `uint64_t` */
  TIMESTAMP: 2,
  /** `uint64_t` */
  TIMESTAMP_FREQUENCY: 3,
} as const;

/** `HSA_AMD_SYSTEM_INFO_*`; each is a `bool`. */
export const AMD_SYSTEM_INFO = { SVM_SUPPORTED: 0x201, SVM_ACCESSIBLE_BY_DEFAULT: 0x202 } as const;

/** `HSA_AGENT_INFO_*`. */
export const AGENT_INFO = {
  /** `char[64]` */
  NAME: 0,
  /** `char[64]` */
  VENDOR_NAME: 1,
  FEATURE: 2,
  PROFILE: 4,
  WAVEFRONT_SIZE: 6,
  /** `uint16_t[3]` */
  WORKGROUP_MAX_DIM: 7,
  WORKGROUP_MAX_SIZE: 8,
  /** `uint32_t[3]`: work items before ROCm 7, and in effect work-groups since */
  GRID_MAX_DIM: 9,
  GRID_MAX_SIZE: 10,
  QUEUES_MAX: 12,
  QUEUE_MIN_SIZE: 13,
  QUEUE_MAX_SIZE: 14,
  QUEUE_TYPE: 15,
  NODE: 16,
  DEVICE: 17,
} as const;

/** `HSA_AMD_AGENT_INFO_*`. */
export const AMD_AGENT_INFO = {
  COMPUTE_UNIT_COUNT: 0xa002,
  /** `char[64]` */
  PRODUCT_NAME: 0xa009,
  MAX_WAVES_PER_CU: 0xa00a,
  /** `bool` */
  SVM_DIRECT_HOST_ACCESS: 0xa013,
  /** `uint8_t[8]`. From version 1.5 of AMD's interface; an older runtime answers `INVALID_ARGUMENT`. */
  MEMORY_PROPERTIES: 0xa114,
} as const;

/** `HSA_AMD_MEMORY_PROPERTY_*`, from version 1.5 of AMD's interface. As for `hsa_flag_isset64`, it numbers a bit. */
export const MEMORY_PROPERTY = { AGENT_IS_APU: 1 } as const;

/** `HSA_AGENT_FEATURE_*`. */
export const AGENT_FEATURE = { KERNEL_DISPATCH: 1, AGENT_DISPATCH: 2 } as const;

/** `HSA_DEVICE_TYPE_*`. */
export const DEVICE_TYPE = { CPU: 0, GPU: 1, DSP: 2 } as const;

/** `HSA_PROFILE_*`. */
export const PROFILE = { BASE: 0, FULL: 1 } as const;

/** `HSA_DEFAULT_FLOAT_ROUNDING_MODE_*`. */
export const ROUNDING_MODE = { DEFAULT: 0, ZERO: 1, NEAR: 2 } as const;

/** `HSA_ISA_INFO_*`. The name is `NAME_LENGTH` bytes, perhaps ending in zeros: "amdgcn-amd-amdhsa--gfx90a:xnack+". */
export const ISA_INFO = { NAME_LENGTH: 0, NAME: 1 } as const;

/** `HSA_AMD_MEMORY_POOL_INFO_*`. */
export const POOL_INFO = {
  SEGMENT: 0,
  GLOBAL_FLAGS: 1,
  /** `size_t` */
  SIZE: 2,
  /** `bool` */
  RUNTIME_ALLOC_ALLOWED: 5,
  /** `size_t` */
  RUNTIME_ALLOC_GRANULE: 6,
  /** `size_t` */
  RUNTIME_ALLOC_ALIGNMENT: 7,
  /** `bool` */
  ACCESSIBLE_BY_ALL: 15,
  /** `size_t` */
  ALLOC_MAX_SIZE: 16,
} as const;

/** `HSA_AMD_SEGMENT_*`. */
export const SEGMENT = { GLOBAL: 0, READONLY: 1, PRIVATE: 2, GROUP: 3 } as const;

/** `HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_*`. */
export const POOL_FLAG = { KERNARG_INIT: 1, FINE_GRAINED: 2, COARSE_GRAINED: 4 } as const;

/** `HSA_AMD_AGENT_MEMORY_POOL_INFO_*`. */
export const AGENT_POOL_INFO = {
  ACCESS: 0,
  NUM_LINK_HOPS: 1,
  /** `hsa_amd_memory_pool_link_info_t[NUM_LINK_HOPS]` */
  LINK_INFO: 2,
} as const;

/** `HSA_AMD_MEMORY_POOL_ACCESS_*`. */
export const POOL_ACCESS = { NEVER_ALLOWED: 0, ALLOWED_BY_DEFAULT: 1, DISALLOWED_BY_DEFAULT: 2 } as const;

/** `HSA_AMD_SVM_ATTRIB_*`. The value of all but the first is an agent. */
export const SVM_ATTRIB = {
  GLOBAL_FLAG: 0,
  PREFERRED_LOCATION: 4,
  AGENT_ACCESSIBLE: 0x200,
  AGENT_ACCESSIBLE_IN_PLACE: 0x201,
  AGENT_NO_ACCESS: 0x202,
} as const;

/** `HSA_AMD_GPU_*`. All but the first are newer than version 1.0 of AMD's interface. */
export const EVENT_TYPE = { MEMORY_FAULT_EVENT: 0, HW_EXCEPTION_EVENT: 1, MEMORY_ERROR_EVENT: 2 } as const;

/** `HSA_AMD_MEMORY_FAULT_*`. */
export const MEMORY_FAULT = { PAGE_NOT_PRESENT: 1, READ_ONLY: 2, NX: 4, HOST_ONLY: 8 } as const;

/** `HSA_QUEUE_TYPE_*`. */
export const QUEUE_TYPE = { MULTI: 0, SINGLE: 1 } as const;

/** `HSA_PACKET_TYPE_*`. */
export const PACKET_TYPE = {
  VENDOR_SPECIFIC: 0,
  INVALID: 1,
  KERNEL_DISPATCH: 2,
  BARRIER_AND: 3,
  AGENT_DISPATCH: 4,
  BARRIER_OR: 5,
} as const;

/** `HSA_PACKET_HEADER_*`: where each field of a header starts, in bits. */
export const PACKET_HEADER = { TYPE: 0, BARRIER: 8, SCACQUIRE_FENCE_SCOPE: 9, SCRELEASE_FENCE_SCOPE: 11 } as const;

/** `HSA_FENCE_SCOPE_*`. */
export const FENCE_SCOPE = { NONE: 0, AGENT: 1, SYSTEM: 2 } as const;

/** `HSA_EXECUTABLE_SYMBOL_INFO_*`. */
export const SYMBOL_INFO = {
  TYPE: 0,
  VARIABLE_SIZE: 9,
  KERNEL_KERNARG_SEGMENT_SIZE: 11,
  KERNEL_KERNARG_SEGMENT_ALIGNMENT: 12,
  KERNEL_GROUP_SEGMENT_SIZE: 13,
  KERNEL_PRIVATE_SEGMENT_SIZE: 14,
  /** `bool` */
  KERNEL_DYNAMIC_CALLSTACK: 15,
  /** `uint64_t` */
  VARIABLE_ADDRESS: 21,
  /** `uint64_t` */
  KERNEL_OBJECT: 22,
} as const;

/** `HSA_SYMBOL_KIND_*`. */
export const SYMBOL_KIND = { VARIABLE: 0, KERNEL: 1 } as const;
