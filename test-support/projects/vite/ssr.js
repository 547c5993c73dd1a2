import { createServer } from "vite";

const server = await createServer({ server: { middlewareMode: true, ws: false }, logLevel: "error" });
console.log(await (await server.ssrLoadModule("/shared/probes.js")).probe());
await server.close();
