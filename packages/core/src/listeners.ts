import { setMaxListeners } from "node:events";

/** Lets any number of builds listen to one signal, where Node would warn of a leak. */
export function allowManyListeners(signal: AbortSignal): void {
  try {
    setMaxListeners(0, signal);
  } catch {
    // Under jsdom the signal is not Node's, and has no limit.
  }
}
