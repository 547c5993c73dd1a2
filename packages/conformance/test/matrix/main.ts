import { runLanguageCases } from "./language.ts";

runLanguageCases().then((lines) => console.log(JSON.stringify(lines)));
