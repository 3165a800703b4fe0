// Reads one job a line, and writes how long Comunica took, how many requests it made, and its rows.
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const { QueryEngine } = createRequire(`${process.argv[2]}/`)("@comunica/query-sparql");
const engine = new QueryEngine();

for await (const line of createInterface({ input: process.stdin })) {
  const { query, endpoints, detect } = JSON.parse(line);
  let requests = 0;
  const context = {
    sources: endpoints.map((value) => (detect ? value : { type: "sparql", value })),
    fetch: (...request) => (requests++, fetch(...request)),
  };
  const started = performance.now();
  const bindings = await (await engine.queryBindings(query, context)).toArray();
  const seconds = (performance.now() - started) / 1000;
  const rows = bindings.map((row) => Object.fromEntries([...row].map(([name, term]) => [name.value, term.value])));
  console.log(JSON.stringify({ seconds, requests, rows }));
}
