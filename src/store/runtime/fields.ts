import * as z from "zod";
import { neverUnset } from "../../base/input.ts";
import { normaliseName } from "./caller.ts";

/** A short name that may be looked up: one line, which both engines can hold. */
export const Label = z
  .string()
  .trim()
  .min(1)
  .max(1000)
  .refine((text) => !/\p{Cc}/u.test(text) && text.isWellFormed(), "holds a control character");

/** An agent, topic or tag. */
export const Name = Label.max(200).overwrite(normaliseName);

export const Tags = z
  .array(Name)
  .max(100)
  .overwrite((tags) => tags.flatMap((tag) => tag.split(/\s*[,、]\s*/)).filter(Boolean));

const LONGEST_EXTRAS = 100_000;

/** A caller's own keys. */
export const Extras = z
  .record(z.string(), z.unknown())
  .refine((value) => JSON.stringify(value).length <= LONGEST_EXTRAS, `is over ${LONGEST_EXTRAS} characters`);

/** Taken exactly as it is: neither trimmed nor folded. */
export const EndUser = neverUnset(
  z
    .string()
    .min(1)
    .refine((text) => text.isWellFormed(), "holds a broken character"),
);

/** Of one request in a run that is sent in several. */
export const partFields = {
  run: z.string().max(100).optional().describe("The same for each part, and when a run that was cut short is repeated"),
  last: z.boolean().optional().describe("Nothing follows"),
};
