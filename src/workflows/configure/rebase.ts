import { isDeepStrictEqual } from "node:util";
import { isCollection, parseDocument } from "yaml";
import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { valueAt } from "../../store/settings/load.ts";
import { settingKeys } from "../../store/settings/settings.ts";

function conflict(cause: string): HaimaError {
  return new HaimaError("CONFLICT", cause, "Nothing was saved. Saving again puts your text in its place.");
}

/** A draft of `base`, with each setting that `current` has changed since. Its own bytes stay if there is none. */
export function rebased(draft: string, base: string, current: string, overwrite: boolean): string {
  const document = parseDocument(draft);
  // Saving says what is wrong with it.
  if (base.trimEnd() === current.trimEnd() || document.errors.length > 0) return draft;
  const others = [base, current].map((text) => parseDocument(text));
  if (others.some(({ errors }) => errors.length > 0)) {
    if (overwrite) return draft;
    throw conflict("The file has changed since it was read.");
  }
  const trees = [document, ...others].map((one) => one.toJS());
  let isChanged = false;
  for (const { path } of settingKeys()) {
    const [ours, before, theirs] = trees.map((tree) => valueAt(tree, path));
    if (isDeepStrictEqual(theirs, before) || isDeepStrictEqual(theirs, ours)) continue;
    if (!isDeepStrictEqual(ours, before)) {
      if (overwrite) continue;
      throw conflict(say`${path.join(".")} was changed after you began to type.`);
    }
    // A section with nothing under it is null, in which nothing can be set.
    if (!isCollection(document.contents)) document.contents = null;
    for (let depth = 1; depth < path.length; depth++) {
      const section = path.slice(0, depth);
      if (document.hasIn(section) && !isCollection(document.getIn(section)))
        document.setIn(section, document.createNode({}));
    }
    if (theirs === undefined) document.deleteIn(path);
    else document.setIn(path, theirs);
    isChanged = true;
  }
  return isChanged ? String(document) : draft;
}
