import { createEsbuildPlugin, createRolldownPlugin, createVitePlugin, type VitePlugin } from "unplugin";
import type { UserConfig, ViteDevServer } from "vite";
import { packageNameOf } from "./analysis/sources.ts";
import { tagRequired } from "./node/tagged-code.ts";
import type { WorkerSettings } from "./node/vitest-worker.ts";
import { aliasesIn, forRequire, mustTransformAgain, NAME, type Options, pluginFor, projectFor } from "./plugin.ts";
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

function vitestConfig(project: Project): object {
  const settings: WorkerSettings = { options: project.options, packages: project.packages("commonjs") };
  if (!process.env.VITEST || settings.packages.length === 0) return {};
  const query = new URLSearchParams({ settings: JSON.stringify(settings) });
  return { test: { execArgv: [`--import=${new URL(`node/vitest-worker.js?${query}`, import.meta.url)}`] } };
}

let served: Project | undefined;

/** For server-side code that the dev server runs in its own process. A restart brings a new project. */
function tagRequiredPackages(project: Project): void {
  if (!served) tagRequired((file) => (packageNameOf(file) && served!.signatures.has(file) ? served : undefined));
  served = project;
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
        // Only Vite before version 8 has this hook.
        ...{ shouldTransformCachedModule: ({ id }: { id: string }) => mustTransformAgain(project, id) },
        config: {
          // Other plugins add aliases.
          order: "post",
          handler({ root, resolve }, { command }) {
            project = projectFor(options, root, {
              aliases: aliasesIn(resolve?.alias),
              conditions: resolve?.conditions,
            });
            const optimizeDeps = prebundling(project, this?.meta?.rolldownVersion !== undefined);
            // A build can take CommonJS in, but a server has to leave it to Node.
            const noExternal = project.packages(command === "build" ? undefined : "module");
            return { optimizeDeps, ssr: { noExternal }, ...vitestConfig(project) };
          },
        },
        configureServer(server) {
          tagRequiredPackages(project);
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
