/** Runs `task` once timers and I/O have had a turn. */
export const nextTurn: (task: () => void) => void = globalThis.setImmediate ?? ((task) => setTimeout(task));
