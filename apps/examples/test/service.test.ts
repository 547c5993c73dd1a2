import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";

test("the service gives each of many requests its own answer, error or time-out", async () => {
  const program = fileURLToPath(new URL("../dist/service.js", import.meta.url));
  const server = spawn(process.execPath, [program, "0", "1500"], {
    env: { ...process.env, OFFLOAD_DEVICE: "cpu:wasm" },
  });
  onTestFinished(() => void server.kill("SIGKILL"));
  const [, port] = /port (\d+)/.exec(String((await once(server.stdout, "data"))[0]));
  const post = async (body) => {
    const response = await fetch(`http://127.0.0.1:${port}/steps`, { method: "POST", body });
    return [response.status, await response.json()];
  };
  const refused = (text) => [400, { error: expect.stringContaining(text) }];
  const cases = Object.entries({
    "[27, 97]": [200, [111, 118]],
    "[1, 2000000000]": refused("2000000000 is above a billion"),
    "[1.5]": refused("whole numbers"),
    "[]": [200, []],
    "[8, 1, 6]": [200, [3, 0, 8]],
  });
  const many = Array(6).fill(cases).flat();
  expect(await Promise.all(many.map(([body]) => post(body)))).toEqual(many.map(([, answer]) => answer));
  expect(await post("[0]")).toEqual([504, { error: "It took more than 1500 ms." }]);
  expect(await post("[7]")).toEqual([200, [16]]);
  server.kill("SIGTERM");
  expect(await once(server, "exit")).toEqual([0, null]);
});
