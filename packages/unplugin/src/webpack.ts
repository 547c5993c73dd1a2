import { createWebpackPlugin, type WebpackCompiler } from "unplugin";
import { aliasesIn, fileOf, forRequire, NAME, type Options, pluginFor, projectFor } from "./plugin.ts";
import type { Project } from "./project.ts";

interface WebpackModule {
  readonly resource?: string;
  readonly buildInfo?: Record<string, unknown>;
}

/** A module keeps its signature in `buildInfo`, which webpack's caches store, and is built again if that changes. */
function followChanges(compiler: WebpackCompiler, project: () => Project): void {
  const signatureOf = ({ resource }: WebpackModule): string => project().signatureOf(fileOf(resource ?? "") ?? "");
  compiler.hooks.thisCompilation.tap(NAME, () => project().refresh());
  compiler.hooks.compilation.tap(NAME, (compilation: { hooks: WebpackCompiler["hooks"] }) => {
    compilation.hooks.succeedModule.tap(NAME, (module: WebpackModule) => {
      if (module.buildInfo) module.buildInfo[NAME] = signatureOf(module);
    });
    const { needBuild } = compiler.webpack.NormalModule.getCompilationHooks(compilation);
    needBuild.tap(NAME, (module: WebpackModule) => module.buildInfo?.[NAME] !== signatureOf(module) || undefined);
  });
}

const offload: (options?: Options) => { apply(compiler: WebpackCompiler): void } = forRequire(
  createWebpackPlugin<Options | undefined, false>((options) => {
    let project: Project | undefined;
    let compiler: WebpackCompiler;
    const current = (): Project => {
      const { context, resolve } = compiler.options;
      project ??= projectFor(options, context, {
        aliases: aliasesIn(resolve.alias),
        conditions: resolve.conditionNames,
      });
      return project;
    };
    return {
      ...pluginFor(current),
      webpack(given) {
        compiler = given;
        followChanges(compiler, current);
      },
    };
  }),
);

export { type Options, offload as default, offload as "module.exports" };
