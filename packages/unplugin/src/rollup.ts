import { createRollupPlugin, type RollupPlugin } from "unplugin";
import { forRequire, type Options, pluginFor, projectFor, rebuildHooks } from "./plugin.ts";

/** List it before the plugins that compile TypeScript or CommonJS. */
const offload: (options?: Options) => RollupPlugin = forRequire(
  createRollupPlugin<Options | undefined, false>((options) => {
    const project = projectFor(options, undefined);
    return { ...pluginFor(() => project), rollup: rebuildHooks(() => project) };
  }),
);

export { type Options, offload as default, offload as "module.exports" };
