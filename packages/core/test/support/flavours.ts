import { afterEach, describe, expect } from "vitest";
import { NOTHING_LIVE, open } from "./fake-plugin.ts";

const opened = [];

/** Like `open`; after the test the runtime is closed, and must have kept the ABI and given everything back. */
export async function openChecked(...args) {
  const fixture = await open(...args);
  opened.push(fixture);
  return fixture;
}

afterEach(async () => {
  for (const { runtime, plugin } of opened.splice(0)) {
    await runtime.close();
    expect(plugin.violations).toEqual([]);
    expect({ ...plugin.live, host: 0 }).toEqual(NOTHING_LIVE);
  }
});

export const FLAVOURS = {
  "at once": {},
  "with promises": { delay: () => 1, extras: false },
  "on streams": { streams: true, delay: () => 1 },
  "on streams that are already done": { streams: true },
};

/** Runs a suite on each way in which a plugin can complete its work. */
export function onEveryFlavour(suite) {
  describe.each(Object.entries(FLAVOURS))("%s", (_, flavour) => {
    suite((options, ...rest) => openChecked({ ...flavour, ...options }, ...rest));
  });
}
