import { createServer, request } from "node:http";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { connect } from "../../../src/client.ts";
import { folder, jsonLines } from "../../support/folders.ts";
import { startTestServer } from "../../support/http.ts";
import { sqliteLeg } from "../../support/legs.ts";
import { open, texts } from "../../support/store.ts";

/** A client whose requests pass a relay, which keeps their bodies. */
async function overheard() {
  const server = await startTestServer();
  const heard = [];
  const relay = createServer((incoming, reply) => {
    incoming.on("data", (chunk) => heard.push(chunk));
    const { method, headers } = incoming;
    const onward = request(new URL(incoming.url, server.url), { method, headers, agent: false }, (answer) =>
      answer.pipe(reply.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(onward);
  });
  await new Promise((resolve) => relay.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => relay.close().closeAllConnections());
  const environment = server.clientEnvironment(await server.token("user", { access: "owner" }));
  const url = `http://127.0.0.1:${relay.address().port}`;
  const memory = await open({ ...environment, HAIMA_URL: url });
  return {
    memory,
    overFetch: connect({ url, token: environment.HAIMA_TOKEN }),
    wire: () => Buffer.concat(heard).toString(),
  };
}

it("redacts before anything leaves the machine, and still says what and where", async () => {
  const { memory, overFetch, wire } = await overheard();
  const note = await memory.remember({ text: "Guests:\nThe wifi password is otter42a", context: { pwd: "otter42b" } });
  expect(note).toMatchObject({ secrets: 1, redactions: [{ kind: "password", line: 2 }] });
  expect((await memory.get({ id: note.id })).text).toBe("Guests:\nThe wifi password is [REDACTED]");
  const chat = jsonLines({ role: "user", content: "run sqlcmd -P otter42c" }, { role: "assistant", content: "Done." });
  const mined = await memory.ingest({ paths: [folder({ "a.md": "password: otter42d", "chat.jsonl": chat })] });
  expect(mined).toMatchObject({ secrets: 2, redactions: [{ line: 1 }, { line: 1 }] });
  await memory.recordFact({ subject: "router", predicate: "password", object: "otter42e" });
  await memory.task({ action: "create", title: "Rotate it", description: "The password is otter42f" });
  await memory.writePage({ page: "Router", text: "login: admin / otter42g" });
  await memory.search({ query: "who knows that the password is otter42h" });
  const rota = await memory.remember({ text: "Rota done. <private>otter42i</private> March is light." });
  expect(rota.redactions).toEqual([{ kind: "private passage", line: 1 }]);
  expect((await memory.get({ id: rota.id })).text).toBe("Rota done. March is light.");
  await overFetch.remember({ text: "The wifi password is otter42j" });
  expect(wire()).toContain("Rotate it");
  expect(wire()).not.toContain("otter42");
});

it("sends what a person chose to keep, through an import too", async () => {
  const { memory } = await overheard();
  await memory.remember({ text: "door password: otter42a", keep_secrets: true });
  const other = await (await sqliteLeg.create()).open();
  await other.remember({ text: "gate password: otter42b", keep_secrets: true });
  const path = join(folder(), "all.jsonl");
  await other.export({ path });
  await memory.import({ path });
  expect((await texts(memory, "password")).sort()).toEqual(["door password: otter42a", "gate password: otter42b"]);
});
