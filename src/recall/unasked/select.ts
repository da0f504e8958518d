import { HaimaError } from "../../base/errors.ts";
import { countTokens } from "../../base/text/tokens.ts";
import { projectToRead } from "../../memory/projects/names.ts";
import type { Context } from "../../store/runtime/context.ts";
import { isoTime } from "../../store/runtime/when.ts";
import { countUsage } from "../usage/count.ts";
import { dismissalsIn } from "./dismissal.ts";
import { Handover } from "./handover.ts";
import type { Item } from "./output.ts";
import { endsOf } from "./prompt.ts";
import { framed, noticeOf } from "./text.ts";
import { type Heard, heardBy, type Listener, noteTold } from "./told.ts";

const COMMAND_TOKENS = 150;

export interface Request extends Listener {
  prompt?: string;
  command?: string;
  error?: string;
  earlier?: string[];
  files?: string[];
  compacted?: boolean;
  again?: boolean;
  about_user?: boolean;
  project?: string;
  budget?: number;
  preview?: boolean;
  last?: boolean;
}

/** A request, with what the store knows of its conversation. */
export interface Moment extends Request {
  heard: Heard;
}

export interface Recalled {
  text: string;
  tokens: number;
  items: Item[];
  notice?: string;
}

const silence = (): Recalled => ({ text: "", tokens: 0, items: [] });

/** The one selector behind every host, the library and the panel. */
export async function select(request: Request, context: Context): Promise<Recalled> {
  const { config, caller } = context;
  const { prompt, command, conversation, preview } = request;
  const named = await projectToRead(context, request.project);
  const project = named ?? (caller.projects?.length === 1 ? caller.projects[0] : caller.place.project);
  if (request.last)
    return { ...silence(), items: await (await import("./history.ts")).lastTold(context, conversation, project) };
  if (prompt !== undefined && command !== undefined)
    throw new HaimaError("INVALID_INPUT", "Give a prompt or a command, not both.", "Ask once for each.");
  if (!config.recall.enabled || (prompt ?? command) === undefined) return silence();

  const keepsRecord = !preview && !caller.isOnlooker;
  if (request.compacted && keepsRecord) noteTold(context, request, "compaction", []);
  const moment = { ...request, project, heard: await heardBy(context, request) };
  const occasion = prompt === undefined ? "command" : "prompt";
  const budget = request.budget ?? Math.min(config.recall.budget, occasion === "command" ? COMMAND_TOKENS : Infinity);
  const inView = [...(request.earlier ?? []), prompt ?? ""].map((text) => ({
    target: null,
    kind: "turn",
    text: endsOf(text),
  }));
  const heard = [...(request.again ? [] : moment.heard.lines), ...inView];
  const handover = new Handover(budget, config.time_zone, heard, await dismissalsIn(context.db));
  if (prompt !== undefined) await (await import("./at-prompt.ts")).atPrompt(context, moment, prompt, handover);
  else await (await import("./at-command.ts")).atCommand(context, moment, command!, handover);

  const lines = handover.lines();
  if (keepsRecord && (lines.length > 0 || occasion === "prompt")) noteTold(context, request, occasion, lines);
  if (lines.length === 0) return silence();
  const text = framed(lines, config.time_zone);
  const tokens = countTokens(text);
  if (keepsRecord) await countUsage(context, { kind: "recall", tokens });
  const items = lines.map(
    (line): Item => ({
      id: line.id ?? "",
      kind: line.kind,
      text: line.text,
      time: line.time === undefined ? null : isoTime(line.time),
      why: line.why,
      occasion,
      tokens: countTokens(line.text),
    }),
  );
  return { text, tokens, items, notice: noticeOf(lines) };
}
