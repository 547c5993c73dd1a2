import { probe } from "./probes.js";

probe().then((report) => console.log(report));
