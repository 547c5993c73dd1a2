import { DEFINITION } from "@offload-ts/core/internal";
import { loadBundle } from "offload-ts";
import { generatorsFor } from "../../src/backends.ts";
import { generate, link } from "../../src/compile/build.ts";

/** What `offload compile` would write for these exports. */
export async function bundleOf(kernels, targets) {
  const generators = await generatorsFor(targets);
  return link(Object.entries(kernels).map(([name, kernel]) => generate(name, kernel[DEFINITION], generators)));
}

const QUEUED = ["copy", "fill", "data", "enter", "exit", "update", "finish"];

/** The device, but `run` takes each kernel through a bundle's bytes first. Later work waits for that, in order. */
export function throughBundles(device, target) {
  const bundles = new Map();
  let built = Promise.resolve();
  function run(kernel, ...rest) {
    if (!bundles.has(kernel)) bundles.set(kernel, bundleOf({ kernel }, [target]).then(loadBundle));
    const launch = built
      .then(() => bundles.get(kernel))
      .then((bundle) => ({ done: device.run(bundle.kernel, ...rest) }));
    built = launch.catch(() => {});
    return launch.then(({ done }) => done);
  }
  return new Proxy(device, {
    get(_, key) {
      if (key === "run") return run;
      if (QUEUED.includes(key)) return (...args) => built.then(() => device[key](...args));
      return typeof device[key] === "function" ? device[key].bind(device) : device[key];
    },
  });
}
