import { createEsbuildPlugin, createRolldownPlugin, createVitePlugin, type VitePlugin } from "unplugin";
import type { UserConfig, ViteDevServer } from "vite";
import { packageNameOf } from "./analysis/sources.ts";
import { aliasesIn, forRequire, NAME, type Options, pluginFor, projectFor, rebuildHooks } from "./plugin.ts";
import { digestOf, type Project } from "./project.ts";

function digestOfPackages({ signatures }: Project): string {
  return digestOf([...signatures].filter(([file]) => packageNameOf(file)));
}

/** The dev server bundles packages ahead, with other plugins. It keeps the result for as long as their names stay. */
function prebundling(project: Project, hasRolldown: boolean): UserConfig["optimizeDeps"] {
  const factory = (): ReturnType<typeof pluginFor> => ({
    ...pluginFor(() => project),
    name: `${NAME}:${digestOfPackages(project)}`,
  });
  return hasRolldown
    ? { rolldownOptions: { plugins: [createRolldownPlugin(factory)()] } }
    : { esbuildOptions: { plugins: [createEsbuildPlugin(factory)()] } };
}

/** Gives a function to call after each change. It reloads the modules that a kernel has begun or ceased to use. */
function hotReloader(server: ViteDevServer, project: Project): () => void {
  const packages = digestOfPackages(project);
  let known = project.signatures;
  return () => {
    const [before, now] = [known, project.signatures];
    if (now === before) return;
    known = now;
    if (digestOfPackages(project) !== packages && !server.config.server.middlewareMode) void server.restart();
    for (const file of new Set([...before.keys(), ...now.keys()])) {
      if (before.get(file) === now.get(file) || !project.isStale(file)) continue;
      for (const module of server.moduleGraph.getModulesByFile(file.replaceAll("\\", "/")) ?? []) {
        server.moduleGraph.invalidateModule(module);
        void server.reloadModule(module);
      }
    }
  };
}

const offload: (options?: Options) => VitePlugin | VitePlugin[] = forRequire(
  createVitePlugin<Options | undefined, false>((options) => {
    let project: Project;
    let reload: (() => void) | undefined;
    return {
      ...pluginFor(
        () => project,
        () => reload?.(),
      ),
      vite: {
        ...rebuildHooks(() => project),
        config: {
          // Other plugins add aliases.
          order: "post",
          handler({ root, resolve }) {
            project = projectFor(options, root, {
              aliases: aliasesIn(resolve?.alias),
              conditions: resolve?.conditions,
            });
            const optimizeDeps = prebundling(project, this?.meta?.rolldownVersion !== undefined);
            return { optimizeDeps, ssr: { noExternal: project.packages } };
          },
        },
        configureServer(server) {
          reload = hotReloader(server, project);
        },
        watchChange() {
          project.refresh();
          reload?.();
        },
      },
    };
  }),
);

export { type Options, offload as default, offload as "module.exports" };
