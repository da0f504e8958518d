import { oneLine, quote } from "../../base/text/inert.ts";
import type { Notice, Warnings } from "../../store/records/notice.ts";

function renderNotice({ id, kind, change, by, was, now, now_id }: Notice): string[] {
  return [
    oneLine(`Changed since you read it: ${kind} ${id} was ${change} by ${by}.${now_id ? ` See ${now_id}.` : ""}`),
    ...(was ? [quote(`was: ${was}`)] : []),
    ...(now ? [quote(`now: ${now}`)] : []),
  ];
}

/** The lines that go above a result. */
export function renderNotices({ notices = [] }: Warnings): string[] {
  return notices.flatMap(renderNotice);
}
