import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { Project } from "../src/project.ts";

export function write(root: string, files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  }
}

export function projectOf(files: Record<string, string>): { root: string; project: Project } {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "offload-plugin-")));
  onTestFinished(() => rmSync(root, { recursive: true }));
  write(root, files);
  return { root, project: new Project({ root }) };
}
