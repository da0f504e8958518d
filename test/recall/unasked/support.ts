import { assistant, DAY, MONDAY, mine, transcript, user } from "../recap/support.ts";

export const FIX = "The upload timed out because the proxy closes idle sockets, so I set `keepAlive` in `upload.ts`.";
export const ASIDE = "The weather widget on the settings page keeps its present colours.";
export const AGAIN = "The upload times out again behind the proxy";

export const UPLOAD = [
  user("Why does the upload time out behind the proxy?"),
  assistant(`Let me have a look at the code first.\n\n${FIX}\n\n${ASIDE}`),
];
const OTHER = [user("Rename the basket module to cart"), assistant("The basket module is now called cart everywhere.")];

/** A store with these conversations of the project `shop`, a day apart, and `ask`, which recalls in that project. */
export async function shop(leg, conversations = [UPLOAD, OTHER], settings = {}) {
  const store = await leg.create(settings);
  const memory = await store.open();
  for (const [n, steps] of conversations.entries())
    await mine(memory, transcript(`s${n}`, "/code/shop", steps, { at: MONDAY + n * DAY }), { project: "shop" });
  const ask = (prompt, more) => memory.recall({ prompt, project: "shop", ...more });
  return { store, memory, ask, said: async (prompt, more) => (await ask(prompt, more)).text };
}
