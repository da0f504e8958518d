/** `claim` is three words. */
export function add(memory, claim, more = {}) {
  const [subject, predicate, object] = claim.split(" ");
  return memory.recordFact({ subject, predicate, object, ...more });
}

export async function objects(memory, entity, more = {}) {
  return (await memory.facts({ entity, ...more })).facts.map(({ object }) => object).sort();
}

/** Calls a tool, and gives the text that the model reads beside the structured result. */
export async function callTool(client, name, args) {
  const { content, structuredContent } = await client.callTool({ name, arguments: args });
  return { ...structuredContent, shown: content[0].text };
}
