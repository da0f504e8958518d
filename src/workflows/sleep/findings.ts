import { derivedId } from "../../base/ids.ts";
import { plain } from "../../base/text/cues.ts";
import { type Proposal, verbatim } from "../../knowledge/library/admit.ts";
import type { StatedFact } from "../../knowledge/library/claims.ts";
import { citationOf } from "../../knowledge/library/entries.ts";
import type { Entry } from "../../knowledge/library/entry.ts";
import { claimFaultOf, faultOf, groundFaultOf, isQuoteOf } from "../../knowledge/library/gate.ts";
import { shortName, stemsOf } from "../../knowledge/library/words.ts";
import type { Memory } from "../../memory/memories/memory.ts";
import type { Config } from "../../store/settings/settings.ts";
import { isAnswer } from "./answers.ts";
import { claimsIn } from "./claims.ts";
import { isUser } from "./collect.ts";
import { DistilledEntry, ExtractedFact, type Reply } from "./contract.ts";
import { EVERYWHERE } from "./cues.ts";
import { isAssistant, type Turn } from "./parts.ts";
import { spokenWords } from "./speech.ts";
import type { QueuedClaim } from "./sql.ts";
import { SECONDED, SURE, statementsIn } from "./statements.ts";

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

export function findByRules(config: Config, turns: Turn[]): Findings {
  const proposals = turns
    .filter(({ memory }) => isUser(config, memory))
    .flatMap((turn) =>
      statementsIn(turn).map(
        ({ text, isGeneral, isSure, ...rest }): Proposal => ({
          ...rest,
          ...verbatim(text),
          project: turn.memory.project,
          general: isGeneral && config.library.share_personas,
          origin: "rule",
          sources: [citationOf(turn.memory)],
          doubt: isSure ? undefined : "unsure",
        }),
      ),
    );
  const claims = turns
    .filter(({ memory }) => isWitness(memory))
    .flatMap(({ memory }) => {
      const project = memory.project && shortName(memory.project);
      const stated = claimsIn(memory.text, project).filter((claim) => !claimFaultOf(claim, memory.text, project));
      return stated.map((claim) => queued(claim, memory, "rule"));
    });
  return { proposals, claims, rejected: [] };
}

function proposalOf(config: Config, item: DistilledEntry, turns: Turn[], shown: Entry[]): Proposal | string {
  const { page: tier, tag, topic, gist, text, quote } = item;
  const turn = turns[item.source! - 1]!;
  const { memory: source, excerpt } = turn;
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
  // Models make standing instructions out of orders that were given for a task, so the scorer must find it likely too.
  const strength = Math.max(0, ...[turn, ...again].flatMap(statementsIn).map((statement) => statement.strength));
  const isRepeated = Boolean(item.confirms) || again.some(({ conversation }) => conversation !== source.conversation);
  const isLikely = strength >= SECONDED || (isAnswer(source.text) && tier === "memory");
  const isSure = isLikely && (item.sure !== false || (isRepeated && strength >= SURE));
  return {
    ...wording,
    project: source.project,
    general: item.route === "general" && config.library.share_personas && EVERYWHERE.test(plain(source.text)),
    strength: (1 + strength) / 2,
    origin: "model",
    sources: [citationOf(source), ...[...new Set(again)].map((memory) => ({ ...citationOf(memory), basis: false }))],
    doubt: !isOwn || isBorrowed ? "not_own_words" : isSure ? undefined : "unsure",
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
