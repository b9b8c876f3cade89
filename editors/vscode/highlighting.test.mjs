// The grammars, run by the library that VS Code runs them with.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

const read = (path) => readFileSync(path, "utf8");
const { grammars } = JSON.parse(read("package.json")).contributes;
await oniguruma.loadWASM(readFileSync("node_modules/vscode-oniguruma/release/onig.wasm").buffer);
const registry = new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async (scope) => JSON.parse(read(grammars.find((it) => it.scopeName === scope).path)),
});

// Each piece that has a scope, as `text:kind`.
async function highlighted(scope, line) {
  const { tokens } = (await registry.loadGrammar(scope)).tokenizeLine(line, textmate.INITIAL);
  const scoped = tokens.filter(({ scopes }) => scopes.length > 1);
  return scoped.map((it) => `${line.slice(it.startIndex, it.endIndex)}:${it.scopes.at(-1).split(".")[0]}`).join(" ");
}

test("a model", async () => {
  const cases = {
    "agent Zoë memberof G { // a group": "agent:storage Zoë:entity memberof:storage // a group:comment",
    "attributes: public int do-not;": "attributes:keyword public:storage int:support",
    'class: "a";': 'class:support ":string a:string ":string',
    "when(unknown(x.path)) do { go(1.5, unknown); }":
      "when:keyword unknown:keyword path:variable do:keyword go:entity 1.5:constant unknown:constant",
  };
  for (const [line, pieces] of Object.entries(cases)) assert.equal(await highlighted("source.brahms", line), pieces);
});

test("properties", async () => {
  const cases = {
    "property p fails: [] time < 17:00;":
      "property:storage p:entity fails:storage []:keyword time:keyword <:keyword 17:00:constant",
    "reward r = 1e-6 each time (A idle);":
      "reward:storage r:entity =:keyword 1e-6:constant each:keyword time:keyword idle:keyword",
  };
  for (const [line, pieces] of Object.entries(cases)) {
    assert.equal(await highlighted("source.brahms-properties", line), pieces);
  }
});

test("each keyword of the parsers is in a grammar", () => {
  const folder = "../../brahms-syntax/src";
  const files = [...readdirSync(`${folder}/parser`).map((name) => `parser/${name}`), "words.rs"];
  const parsers = files.filter((name) => !name.endsWith("failure.rs")).map((name) => read(`${folder}/${name}`));
  const keywords = [...parsers.join().matchAll(/(?:\b(?:token|quiet|form|free|list|frame|section)|[[ ])\("(\w+)"[,)]/g)];
  const known = new Set(grammars.flatMap(({ path }) => read(path).match(/\w+/g)));
  assert.ok(keywords.length > 100);
  // These two are highlighted as any field is.
  assert.deepEqual(keywords.map((it) => it[1]).filter((word) => !known.has(word)).sort(), ["about", "display"]);
});
