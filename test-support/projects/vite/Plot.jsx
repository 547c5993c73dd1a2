import { kernel } from "offload-ts";
import { useEffect, useState } from "react";
import { probe } from "./shared/probes.js";

export function Plot() {
  const [gain] = useState(3);
  useEffect(() => {
    const scaled = kernel(
      { x: "f32[]", y: "f32[]" },
      ({ x, y }, { i }) => {
        y[i] = gain * [x[i], 1].reduce((a, b) => a + b);
      },
      { uses: () => [gain] },
    );
    probe({ more: { component: [scaled, (v) => 3 * (v + 1)] } }).then(console.log);
  }, [gain]);
  return <p>{gain}</p>;
}
