import { createEsbuildPlugin, type EsbuildPlugin } from "unplugin";
import { aliasesIn, forRequire, type Options, pluginFor, projectFor } from "./plugin.ts";
import type { Project } from "./project.ts";

const offload: (options?: Options) => EsbuildPlugin = forRequire(
  createEsbuildPlugin<Options | undefined, false>((options) => {
    let project: Project;
    return {
      ...pluginFor(() => project),
      buildStart: () => project.refresh(),
      esbuild: {
        config({ absWorkingDir, alias, conditions }) {
          project = projectFor(options, absWorkingDir, { aliases: aliasesIn(alias), conditions });
        },
      },
    };
  }),
);

export { type Options, offload as default, offload as "module.exports" };
