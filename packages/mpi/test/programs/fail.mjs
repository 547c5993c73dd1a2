// Rank 1 goes wrong while rank 0 waits for it.
import { createRuntime, kernel } from "offload-ts";
import { joinWorld } from "../../dist/index.js";

const world = await joinWorld(await createRuntime({ device: "cpu:wasm" }));
const x = new Int32Array(1);
if (world.rank === 0) await world.receive(x, 1);
else if (process.argv[2] === "throws") throw new Error("planted");
else {
  world.device.run(
    kernel({ x: "i32[]" }, ({ x }) => {
      x[0] = x[5];
    }),
    1,
    { x },
  );
  const sent = world.send(x, 0);
  if (process.argv[2] === "catches") await sent.catch(() => {});
}
