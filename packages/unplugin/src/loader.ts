/**
 * The plugin as a loader, which is all that Turbopack takes. Loaders run in several processes and their results are
 * cached, so each result depends on a stamp: a file that changes whenever the set of tagged functions does.
 */
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { digestOf, Project, type ProjectOptions } from "./project.ts";

interface LoaderContext {
  readonly resourcePath: string;
  getOptions(): ProjectOptions;
  addDependency(file: string): void;
  callback(error: null, code: string, map?: unknown): void;
}

function stampIn(root: string): string {
  return join(root, "node_modules/.cache/offload-ts/tags.txt");
}

function readStamp(root: string): string {
  return existsSync(stampIn(root)) ? readFileSync(stampIn(root), "utf8") : "";
}

export function writeStamp(root: string, project: Project): void {
  const digest = digestOf(project.signatures);
  if (readStamp(root) === digest) return;
  mkdirSync(dirname(stampIn(root)), { recursive: true });
  writeFileSync(stampIn(root), digest);
}

let project: Project | undefined;
/** As this process last saw it. */
let stamp = "";

export default function loader(this: LoaderContext, code: string, map?: unknown): void {
  const [options, file] = [this.getOptions(), this.resourcePath];
  const { root } = options;
  project ??= new Project(options);
  // Another process may have seen the last change, or this call may be the first sign of it.
  const hasChanged = stamp !== readStamp(root) || project.hasChanged(file);
  if (hasChanged) project.refresh();
  const output = project.transform(file, code);
  if (hasChanged) writeStamp(root, project);
  stamp = readStamp(root);
  this.addDependency(stampIn(root));
  this.callback(null, output?.code ?? code, output ? { ...output.map } : map);
}
