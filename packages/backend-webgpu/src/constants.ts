/** WebGPU's constants. Node has no globals for them. */
export const USAGE = {
  MAP_READ: 0x1,
  MAP_WRITE: 0x2,
  COPY_SRC: 0x4,
  COPY_DST: 0x8,
  INDEX: 0x10,
  VERTEX: 0x20,
  UNIFORM: 0x40,
  STORAGE: 0x80,
  INDIRECT: 0x100,
  QUERY_RESOLVE: 0x200,
} as const;

export const MAP_MODE = { READ: 0x1, WRITE: 0x2 } as const;

export const COMPUTE_STAGE = 0x4;

/** Every device takes a binding that starts at a multiple of this. */
export const BINDING_ALIGNMENT = 256;

export function roundDown(value: number, step: number): number {
  return value - (value % step);
}

export function roundUp(value: number, step: number): number {
  return Math.ceil(value / step) * step;
}
