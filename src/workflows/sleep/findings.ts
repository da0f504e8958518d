import { derivedId } from "../../base/ids.ts";
import { plain } from "../../base/text/cues.ts";
import { type Proposal, verbatim } from "../../knowledge/library/admit.ts";
import type { StatedFact } from "../../knowledge/library/claims.ts";
import { citationOf } from "../../knowledge/library/entries.ts";
import type { Entry } from "../../knowledge/library/entry.ts";
import { claimFaultOf, faultOf, groundFaultOf, isQuoteOf } from "../../knowledge/library/gate.ts";
import { mentions, shortName, stemsOf } from "../../knowledge/library/words.ts";
import type { Memory } from "../../memory/memories/memory.ts";
import type { Config } from "../../store/settings/settings.ts";
import { isAnswer } from "./answers.ts";
import { isUser } from "./collect.ts";
import { DistilledEntry, ExtractedFact, type Reply } from "./contract.ts";
import { LOCAL } from "./cues.ts";
import { isAssistant, type Turn } from "./parts.ts";
import { claimsIn, spokenWords } from "./speech.ts";
import type { QueuedClaim } from "./sql.ts";
import { statementsIn } from "./statements.ts";

const MACHINE = /^(?:system|tool|function)$/i;

export interface Findings {
  proposals: Proposal[];
  claims: QueuedClaim[];
  rejected: { reason: string; memory: string | null }[];
}

/** An agent's own words may only echo what it was given, so facts come from people and from notes. */
function isWitness(memory: Memory): boolean {
  return !isAssistant(memory) && !MACHINE.test(memory.speaker ?? "");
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

export function findByRules(config: Config, turns: Turn[]): Findings {
  const proposals = turns
    .filter(({ memory }) => isUser(config, memory))
    .flatMap(({ memory, before }) =>
      statementsIn(memory.text, before).map(
        ({ tier, tag, text, personal, isSure }): Proposal => ({
          tier,
          tag,
          ...verbatim(text),
          project: memory.project,
          general: personal && mayLeave(config, text, memory.project),
          origin: "rule",
          sources: [citationOf(memory)],
          doubt: isSure ? undefined : "unsure",
        }),
      ),
    );
  const claims = turns
    .filter(({ memory }) => isWitness(memory))
    .flatMap(({ memory }) =>
      claimsIn(memory.text, memory.project && shortName(memory.project)).map((claim) => queued(claim, memory, "rule")),
    );
  return { proposals, claims, rejected: [] };
}

/**
 * Models make standing instructions out of orders that were given for a task, above all of repeated ones. So guidance
 * is sure only where the user's own words lay down a rule, and only such words gain by being said again.
 */
function isSure({ page, tag, sure, confirms }: DistilledEntry, sources: Memory[]): boolean {
  const isLaidDown = sources.some(({ text }) => statementsIn(text).length > 0);
  const isRepeated = Boolean(confirms) || new Set(sources.map(({ conversation }) => conversation)).size > 1;
  return isLaidDown ? sure !== false || isRepeated : sure !== false && page !== "agent" && tag !== "flow";
}

function proposalOf(config: Config, item: DistilledEntry, turns: Turn[], shown: Entry[]): Proposal | string {
  const { page: tier, tag, topic, gist, text, quote } = item;
  const { memory: source, excerpt } = turns[item.source! - 1]!;
  const wording = { tier, tag, topic, gist, text };
  if (tier === "principles") return "only deep sleep writes principles";
  if (!quote || !isQuoteOf(quote, source.text)) return "quote not in its source";
  const again = item.again
    .flatMap((n) => turns[n - 1]?.memory ?? [])
    .filter((one) => one !== source && isUser(config, one));
  const said = [source, ...again].map((memory) => memory.text).join("\n");
  const fault = faultOf(wording) ?? groundFaultOf(wording, `${excerpt.after ?? ""}\n${said}`, source.text);
  if (fault) return fault;
  const isOwn = isUser(config, source) && isQuoteOf(quote, spokenWords(source.text));
  if (!isOwn && tier !== "memory") return "a persona needs the user's own words";
  // An agent's words become the user's only by a yes or a choice.
  const spoken = stemsOf(said);
  const isBorrowed = !isAnswer(source.text) && ![...stemsOf(text)].some((stem) => spoken.has(stem));
  const isGeneral = item.route === "general" && tag !== "decision" && tag !== "env";
  return {
    ...wording,
    project: source.project,
    general: isGeneral && mayLeave(config, `${topic} ${gist} ${text}`, source.project),
    origin: "model",
    sources: [citationOf(source), ...[...new Set(again)].map((memory) => ({ ...citationOf(memory), basis: false }))],
    doubt: !isOwn || isBorrowed ? "not_own_words" : isSure(item, [source, ...again]) ? undefined : "unsure",
    replaces: item.replaces.flatMap((n) => shown[n - 1]?.id ?? []),
    confirms: shown[(item.confirms ?? 0) - 1]?.id,
  };
}

/** What a model's reply proposes, each item checked against the message that it cites. */
export function findInReply(config: Config, turns: Turn[], shown: Entry[], reply: Reply): Findings {
  const findings: Findings = { proposals: [], claims: [], rejected: [] };
  const memories = turns.map(({ memory }) => memory);
  const reject = (reason: string, source?: Memory): number =>
    findings.rejected.push({ reason, memory: source?.id ?? null });
  for (const given of reply.entries ?? []) {
    const item = DistilledEntry.safeParse(given).data;
    const source = memories[(item?.source ?? 0) - 1];
    const found = !item
      ? "bad format"
      : source?.kind !== "message"
        ? "no source"
        : proposalOf(config, item, turns, shown);
    if (typeof found === "string") reject(found, source);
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
      ? claimFaultOf(claim, spokenWords(source.text), source.project && shortName(source.project))
      : "a fact needs a person's words";
    if (fault) reject(fault, source);
    else findings.claims.push(queued(claim, source, "model"));
  }
  return findings;
}
