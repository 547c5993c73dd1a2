import { createRollupPlugin, type RollupPlugin } from "unplugin";
import { forRequire, mustTransformAgain, type Options, pluginFor, projectFor } from "./plugin.ts";

/** List it before the plugins that compile TypeScript or CommonJS. */
const offload: (options?: Options) => RollupPlugin = forRequire(
  createRollupPlugin<Options | undefined, false>((options) => {
    const project = projectFor(options, undefined);
    return {
      ...pluginFor(() => project),
      buildStart: () => project.refresh(),
      rollup: { shouldTransformCachedModule: ({ id }: { id: string }) => mustTransformAgain(project, id) },
    };
  }),
);

export { type Options, offload as default, offload as "module.exports" };
