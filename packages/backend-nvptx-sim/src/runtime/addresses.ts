/**
 * Global and constant addresses are those of the machine's address space. Shared, local and parameter addresses have
 * 32 bits, and become generic with a window's number as their upper word.
 */
export const WINDOWS = { shared: 1, local: 2, param: 3, code: 4 } as const;

/** The lowest upper word that is no window. */
export const FIRST_FAR_SLOT = 5;

/** Each shared variable has a slot of its own, so that running off one never lands in the next. */
export const SHARED_SHIFT = 20;
export const SHARED_OFFSET_MASK = (1 << SHARED_SHIFT) - 1;
export const MAX_SHARED_SLOT = 2047;

/** All `.extern .shared` arrays are this one. */
export const DYNAMIC_SHARED_SLOT = 1;
