import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { chromium } from "playwright-core";
import sirv from "sirv";

const QUIET = ["--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update"];
const ISOLATION = { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" };

/** Headless Chromium. Without a GPU, its WebGPU adapter is SwiftShader. */
export function launchChromium({ webgpu = true } = {}) {
  const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: [...QUIET, webgpu ? "--enable-unsafe-webgpu" : "--disable-gpu"] });
}

export type Site = Awaited<ReturnType<typeof serve>>;

/** Serves a folder on the loopback under two sub-paths, of which one is cross-origin isolated. */
export async function serve(folder) {
  const files = sirv(folder, { dev: true });
  const requested = new Set();
  const server = createServer((request, response) => {
    const [, kind, path] = /^\/(plain|isolated)\/site(\/.*)/.exec(request.url) ?? [];
    if (kind === undefined) return response.writeHead(404).end();
    if (kind === "isolated") response.setHeaders(new Headers(ISOLATION));
    requested.add(path);
    request.url = path;
    files(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  return {
    plain: `${origin}/plain/site/`,
    isolated: `${origin}/isolated/site/`,
    requested,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
