import { derivedId } from "../base/ids.ts";
import { type Proposal, verbatim } from "../library/admit.ts";
import type { StatedFact } from "../library/claims.ts";
import { claimsIn } from "../library/claims.ts";
import { LOCAL, plain } from "../library/cues.ts";
import { citationOf } from "../library/entries.ts";
import type { Entry } from "../library/entry.ts";
import { claimFaultOf, faultOf, groundFaultOf, isQuoteOf } from "../library/gate.ts";
import { spokenWords, statementsIn } from "../library/statements.ts";
import { mentions, shortName } from "../library/words.ts";
import type { Memory } from "../memories/memory.ts";
import type { Config } from "../runtime/settings.ts";
import { isUser } from "./collect.ts";
import { DistilledEntry, ExtractedFact, type Reply } from "./contract.ts";
import type { QueuedClaim } from "./sql.ts";

const PERSONA_LINES_A_REPLY = 2;
const MACHINE = /^(?:assistant|ai|bot|model|system|tool|function|agent|claude|chatgpt|gemini)$/i;

/** Consecutive messages or notes of one project. */
export interface Part {
  project: string | null;
  memories: Memory[];
}

export interface Findings {
  proposals: Proposal[];
  claims: QueuedClaim[];
  rejected: { reason: string; memory: string | null }[];
}

/** An agent's own words may only echo what it was given, so facts come from people and from notes. */
function isWitness({ speaker }: Memory): boolean {
  return !MACHINE.test(speaker ?? "");
}

function queued(claim: StatedFact, { id: memory }: Memory, origin: QueuedClaim["origin"]): QueuedClaim {
  return { ...claim, id: derivedId("q", memory, claim.subject, claim.predicate, claim.object), memory, origin };
}

/** Whatever names the project, a path or an address stays where it was said. */
function mayLeave({ library }: Config, text: string, project: string | null): boolean {
  if (project === null) return true;
  return (
    library.share_personas && !mentions(text, shortName(project)) && !LOCAL.test(plain(text)) && !/\w[/\\]\w/.test(text)
  );
}

export function findByRules(config: Config, { project, memories }: Part): Findings {
  const proposals = memories
    .filter((memory) => isUser(config, memory))
    .flatMap((memory) =>
      statementsIn(memory.text).map(
        ({ tier, tag, text, personal }): Proposal => ({
          tier,
          tag,
          ...verbatim(text),
          project,
          general: personal && mayLeave(config, text, project),
          origin: "rule",
          sources: [citationOf(memory)],
        }),
      ),
    );
  const claims = memories
    .filter(isWitness)
    .flatMap((memory) =>
      claimsIn(memory.text, project && shortName(project)).map((claim) => queued(claim, memory, "rule")),
    );
  return { proposals, claims, rejected: [] };
}

function proposalOf(config: Config, item: DistilledEntry, source: Memory, shown: Entry[]): Proposal | string {
  const { page: tier, tag, topic, gist, text, quote } = item;
  const wording = { tier, tag, topic, gist, text };
  if (tier === "principles") return "only deep sleep writes principles";
  if (!quote || !isQuoteOf(quote, source.text)) return "quote not in its source";
  const fault = faultOf(wording) ?? groundFaultOf(wording, source.text);
  if (fault) return fault;
  const isOwn = isUser(config, source) && isQuoteOf(quote, spokenWords(source.text));
  if (!isOwn && tier !== "memory") return "a persona needs the user's own words";
  const isGeneral = item.route === "general" && tag !== "decision" && tag !== "env";
  return {
    ...wording,
    project: source.project,
    general: isGeneral && mayLeave(config, `${topic} ${gist} ${text}`, source.project),
    origin: "model",
    sources: [citationOf(source)],
    state: isOwn ? "indexed" : "held",
    replaces: shown[(item.replaces ?? 0) - 1]?.id,
    confirms: shown[(item.confirms ?? 0) - 1]?.id,
  };
}

/** What a model's reply proposes, each item checked against the message that it cites. */
export function findInReply(config: Config, { project, memories }: Part, shown: Entry[], reply: Reply): Findings {
  const findings: Findings = { proposals: [], claims: [], rejected: [] };
  const reject = (reason: string, source?: Memory): number =>
    findings.rejected.push({ reason, memory: source?.id ?? null });
  for (const given of reply.entries ?? []) {
    const item = DistilledEntry.safeParse(given).data;
    const source = memories[(item?.source ?? 0) - 1];
    const found = !item
      ? "bad format"
      : source?.kind !== "message"
        ? "no source"
        : proposalOf(config, item, source, shown);
    if (typeof found === "string") reject(found, source);
    else if (
      found.tier !== "memory" &&
      findings.proposals.filter(({ tier }) => tier === found.tier).length >= PERSONA_LINES_A_REPLY
    )
      reject("too many persona lines", source);
    else findings.proposals.push(found);
  }
  for (const given of reply.facts ?? []) {
    const item = ExtractedFact.safeParse(given).data;
    const source = memories[(item?.source ?? 0) - 1];
    if (!item || !source) {
      reject(item ? "no source" : "bad format");
      continue;
    }
    const claim = {
      subject: item.subject,
      predicate: item.predicate,
      object: item.object,
      replaces: item.replaces || null,
    };
    const fault = isWitness(source)
      ? claimFaultOf(claim, spokenWords(source.text), project && shortName(project))
      : "a fact needs a person's words";
    if (fault) reject(fault, source);
    else findings.claims.push(queued(claim, source, "model"));
  }
  return findings;
}
