"use client";

import { useEffect } from "react";
import { probe } from "../shared/probes.js";

export default function Page() {
  useEffect(() => {
    probe().then(console.log);
  }, []);
  return <p>The report is in the console.</p>;
}
