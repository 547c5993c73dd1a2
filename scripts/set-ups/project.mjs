// One of test-support/projects, installed outside the checkout, with the ways to run it.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { delimiter, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { userEnvironment } from "../tarballs.mjs";
import { root } from "../workspace.mjs";

const PROJECTS = join(root, "test-support/projects");
const TIME_LIMIT_MS = 240_000;
const CHROMIUM_FLAGS = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"];

const fromPlayground = createRequire(join(root, "apps/playground/package.json"));

async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server.address().port;
}

export class Project {
  /** Variables for all that it runs. */
  variables = {};

  constructor(name, work, tarballs) {
    this.folder = join(work, name);
    cpSync(join(PROJECTS, name), this.folder, { recursive: true });
    cpSync(join(PROJECTS, "shared"), join(this.folder, "shared"), { recursive: true });
    this.run("npm", "install", "--no-audit", "--no-fund", "--prefer-offline", ...tarballs);
  }

  get #options() {
    const PATH = [join(this.folder, "node_modules/.bin"), dirname(process.execPath), process.env.PATH].join(delimiter);
    const quiet = { NEXT_TELEMETRY_DISABLED: "1", DO_NOT_TRACK: "1", DENO_NO_UPDATE_CHECK: "1", NO_COLOR: "1" };
    // The probes expect the CPU, also on a machine with a GPU.
    const offload = { OFFLOAD_CACHE_DIR: join(this.folder, "../cache"), OFFLOAD_DEVICE: "cpu" };
    return { cwd: this.folder, env: { ...userEnvironment, PATH, ...quiet, ...offload, ...this.variables } };
  }

  run(program, ...args) {
    const result = spawnSync(program, args, { ...this.#options, encoding: "utf8", timeout: TIME_LIMIT_MS });
    if (result.status !== 0)
      throw new Error(`${program} failed: ${result.error ?? ""}${result.stdout}${result.stderr}`);
    return result;
  }

  /** The report that a program prints. It must print nothing else. */
  printed(program, ...args) {
    const { stdout, stderr } = this.run(program, ...args);
    if (stderr !== "") throw new Error(`${program} wrote to standard error: ${stderr}`);
    return stdout;
  }

  /** The report that a test runner's test writes. */
  written(program, ...args) {
    const file = join(this.folder, "report.json");
    rmSync(file, { force: true });
    this.run(program, ...args);
    return readFileSync(file, "utf8");
  }

  /** Gives `use` a function that waits for the page's next report, which it prints on its console. */
  async inChromium(url, use = (next) => next()) {
    const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
    const browser = await fromPlayground("playwright-core").chromium.launch({ executablePath, args: CHROMIUM_FLAGS });
    try {
      const page = await browser.newPage();
      const [reports, errors] = [[], []];
      page.on("console", (line) => line.text().startsWith('{"device"') && reports.push(line.text()));
      page.on("pageerror", (error) => errors.push(error));
      await page.goto(url, { timeout: TIME_LIMIT_MS });
      return await use(async () => {
        for (const end = Date.now() + TIME_LIMIT_MS; reports.length === 0; await sleep(50))
          if (errors.length > 0 || Date.now() > end) throw errors[0] ?? new Error("The page made no report.");
        return reports.shift();
      });
    } finally {
      await browser.close();
    }
  }

  /** The report of a page in dist. */
  async page(name) {
    const server = createServer(fromPlayground("sirv")(join(this.folder, "dist"), { dev: true }));
    try {
      return await this.inChromium(`http://127.0.0.1:${await listening(server)}/${name}`);
    } finally {
      server.close();
    }
  }

  /** Runs a server, whose last argument is to be its port, while `use` works with its URL. */
  async serving([program, ...args], use) {
    const probe = createServer();
    const port = await listening(probe);
    await once(probe.close(), "close");
    // In a group of its own, so that the processes that it starts end with it.
    const server = spawn(program, [...args, port], { ...this.#options, stdio: "ignore", detached: true });
    const url = `http://127.0.0.1:${port}`;
    try {
      while (!(await fetch(`${url}/favicon.ico`).catch(() => undefined))) {
        if (server.exitCode !== null) throw new Error(`${program} ended with status ${server.exitCode}.`);
        await sleep(100);
      }
      return await use(url);
    } finally {
      if (server.exitCode === null) process.kill(-server.pid, "SIGKILL");
    }
  }
}
