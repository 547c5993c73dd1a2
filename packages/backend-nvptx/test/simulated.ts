// The simulator depends on this package, so it cannot be a dependency of it.
import { SimulatedDriver } from "../../backend-nvptx-sim/src/driver/driver.ts";
import { createSystem } from "../../backend-nvptx-sim/src/simulator.ts";
import { createPlugin } from "../src/driver.ts";

const ACQUIRED =
  /^cu(MemAlloc|MemAllocManaged|MemHostAlloc|MemHostRegister|\w+Create|GraphInstantiate|ModuleLoadDataEx|\w+Retain)$/;
const RELEASED = /^cu(MemFree|MemFreeHost|MemHostUnregister|\w+Destroy|ModuleUnload|\w+Release)$/;

/** The calls in which NVIDIA's driver waits for every running kernel. */
const WAITS = /^cu(MemFree|MemFreeHost|MemHostUnregister|ModuleLoadDataEx|ModuleUnload)$/;

/**
 * The plugin over a simulated driver whose calls are listed, and may be answered by `intercept` instead. With `blocks`,
 * it says that its calls can block, and `watch.blocked` lists those that would have.
 */
export function watched({ intercept = () => undefined, blocks = false, devices, ...options } = {}) {
  const system = createSystem({ check: [], machine: { version: 1, devices } });
  const watch = {
    calls: [],
    blocked: [],
    held: 0,
    count: (name) => watch.calls.filter((call) => call === name).length,
  };
  const driver = new Proxy(new SimulatedDriver(system), {
    get(target, name) {
      if (name === "background") return blocks ? background : undefined;
      if (typeof target[name] !== "function") return target[name];
      if (!name.startsWith("cu") || name.startsWith("cuGetError")) return target[name].bind(target);
      return (...args) => {
        watch.calls.push(name);
        if (WAITS.test(name) && [...system.contexts].some(({ running }) => running.size > 0)) watch.blocked.push(name);
        const status = intercept(name, args) ?? target[name](...args);
        if (status === 0 && ACQUIRED.test(name)) watch.held++;
        if (RELEASED.test(name)) watch.held--;
        return status;
      };
    },
  });
  const later =
    (name) =>
    async (...args) =>
      driver[name](...args);
  const background = {
    ...Object.fromEntries(
      ["cuInit", "cuDevicePrimaryCtxRetain", "cuDevicePrimaryCtxRelease"].map((name) => [name, later(name)]),
    ),
    startLoader: () => ({ load: () => new Promise((resume) => setTimeout(resume, 5)), close: async () => {} }),
  };
  return {
    watch,
    plugin: createPlugin({ name: "watched", simulated: true, pollInterval: 1000, open: () => driver, ...options }),
  };
}

export { RELEASED };
