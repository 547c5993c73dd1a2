// Writes a report of each package's public types to api/, so that a break shows in review. With --check, fails if one
// is out of date instead. Build first.
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Extractor, ExtractorConfig } from "@microsoft/api-extractor";
import { published, root } from "./workspace.mjs";

/** These serve only the other packages of the workspace, which are released with them. */
const INNER =
  /^offload-ts\/register$|^@offload-ts\/(codegen|formats|sim|unplugin\/(project|register)|compiler\/(?!backend$)|core\/(disk-cache|listeners|internal)|backend-kit\/(builtins|native)|backend-[a-z]+\/driver|.*\/tools$)/;

const entries = published.flatMap(({ folder, manifest }) =>
  Object.entries(manifest.exports ?? {}).flatMap(([subpath, target]) => {
    const specifier = manifest.name + subpath.slice(1);
    const types = target.types ?? target.node?.types;
    return types && !INNER.test(specifier) ? [{ specifier, folder: join(root, folder), types }] : [];
  }),
);

const check = process.argv.includes("--check");
const scratch = mkdtempSync(join(tmpdir(), "offload-api-"));
mkdirSync(join(root, "api"), { recursive: true });
for (const { specifier, folder, types } of entries) {
  const name = specifier.replace("@offload-ts/", "").replace("/", "-");
  const compilerOptions = { strict: true, module: "nodenext", target: "esnext", types: [], skipLibCheck: true };
  const config = ExtractorConfig.prepare({
    configObjectFullPath: undefined,
    packageJsonFullPath: join(folder, "package.json"),
    configObject: {
      projectFolder: folder,
      mainEntryPointFilePath: join(folder, types),
      newlineKind: "lf",
      compiler: { overrideTsconfig: { compilerOptions, files: [join(folder, types)] } },
      apiReport: {
        enabled: true,
        reportFileName: name,
        reportFolder: join(root, "api"),
        reportTempFolder: scratch,
        includeForgottenExports: true,
      },
      messages: {
        extractorMessageReporting: { default: { logLevel: "none" } },
        tsdocMessageReporting: { default: { logLevel: "none" } },
      },
    },
  });
  const { apiReportChanged, errorCount } = Extractor.invoke(config, {
    localBuild: !check,
    messageCallback(message) {
      message.handled = message.logLevel !== "error";
    },
  });
  if (apiReportChanged)
    console.error(`The public API of ${specifier} has changed${check ? ": run `pnpm api` and review api/." : "."}`);
  if (errorCount > 0 || (check && apiReportChanged)) process.exitCode = 1;
}
rmSync(scratch, { recursive: true });
