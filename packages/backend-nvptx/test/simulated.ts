// The simulator depends on this package, so it cannot be a dependency of it.
import { SimulatedDriver } from "../../backend-nvptx-sim/src/driver/driver.ts";
import { createSystem } from "../../backend-nvptx-sim/src/simulator.ts";
import { createPlugin } from "../src/over-driver.ts";

const ACQUIRED = /^cu(MemAlloc|MemAllocManaged|MemHostAlloc|MemHostRegister|\w+Create|ModuleLoadDataEx|\w+Retain)$/;
const RELEASED = /^cu(MemFree|MemFreeHost|MemHostUnregister|\w+Destroy|ModuleUnload|\w+Release)$/;

/** The plugin over a simulated driver whose calls are listed, and may be answered by `intercept` instead. */
export function watched({ intercept = () => undefined, devices, ...options } = {}) {
  const system = createSystem({ check: [], machine: { version: 1, devices } });
  const watch = { calls: [], held: 0, count: (name) => watch.calls.filter((call) => call === name).length };
  const driver = new Proxy(new SimulatedDriver(system), {
    get(target, name) {
      if (typeof target[name] !== "function") return target[name];
      if (!name.startsWith("cu") || name.startsWith("cuGetError")) return target[name].bind(target);
      return (...args) => {
        watch.calls.push(name);
        const status = intercept(name, args) ?? target[name](...args);
        if (status === 0 && ACQUIRED.test(name)) watch.held++;
        if (RELEASED.test(name)) watch.held--;
        return status;
      };
    },
  });
  return { watch, plugin: createPlugin({ name: "watched", simulated: true, open: () => driver, ...options }) };
}

export { RELEASED };
