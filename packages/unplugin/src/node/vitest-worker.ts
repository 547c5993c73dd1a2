/** Preloaded in vitest's workers, which leave CommonJS packages to Node. Its URL's query has its settings. */
import { packageNameOf } from "../analysis/sources.ts";
import { Project, type ProjectOptions } from "../project.ts";
import { tagRequired } from "./tagged-code.ts";

export interface WorkerSettings {
  readonly options: ProjectOptions;
  /** No other package is worth the analysis. */
  readonly packages: readonly string[];
}

const { options, packages }: WorkerSettings = JSON.parse(new URL(import.meta.url).searchParams.get("settings")!);
const project = new Project(options);
tagRequired((file) => (packages.includes(packageNameOf(file)!) ? project : undefined));
