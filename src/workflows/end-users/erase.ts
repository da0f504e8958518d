import * as z from "zod";
import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { erasedUsers, registeredAmong, storeOf, unregister } from "../../store/end-users/registry.ts";
import { dropStore } from "../../store/end-users/stores.ts";
import type { Dependent } from "../../store/records/kind.ts";
import { logChanges } from "../../store/records/log.ts";
import { saveTombstones } from "../../store/records/tombstones.ts";
import { EndUser } from "../../store/runtime/fields.ts";
import { defineOperation } from "../../store/runtime/operation.ts";
import { deleteTokensOfErased } from "../credentials/sql.ts";
import { describeRemains, finishAndName, Remains } from "../remember/purge.ts";

/** An end user goes with their tombstone, whether it was made here or came by sync, an import or a restore. */
export const storesOfEndUsers: Dependent = {
  entombed: ({ db }, tombstones) =>
    registeredAmong(
      db,
      tombstones.map(({ digest }) => digest),
    ),
  async afterPurge(context) {
    for (const name of await erasedUsers(context.db)) {
      await dropStore(context, name);
      // Last, so that an erasure that was cut short is finished by the next.
      await unregister(context.db, name);
    }
    await deleteTokensOfErased(context.db);
    return undefined;
  },
};

export const eraseUser = defineOperation({
  summary: "Erase all of one end user's for good, their id and tokens included; it is safe to repeat",
  access: "owner",
  input: z.strictObject({ user: EndUser.describe("The end user's exact id") }),
  output: z.object({
    erased: z.boolean().describe("False when nothing of theirs was stored"),
    ...Remains.pick({ backups: true, copies: true, warning: true }).shape,
  }),
  commands: [{ path: "erase-user", args: ["user"], example: "carol@example.com" }],
  async run({ user }, context) {
    const { caller, batch } = context;
    if ((caller.user ?? user) !== user)
      throw new HaimaError("FORBIDDEN", "One end user cannot erase another.", "Call it outside `forUser`.");
    const erased = await context.db.write(async (tx) => {
      // One who is not known here may be on a replica, or in a backup.
      const { name, stamp } = await storeOf(tx, user);
      await saveTombstones(tx, [{ digest: name, time: batch.time }]);
      await logChanges(tx, batch, [{ kind: "end_user", target: name, action: "purge" }]);
      return stamp !== null;
    });
    const { backups, copies = [], warning } = await finishAndName(context, 0);
    // The outer store's exports hold no end user, and its paths are not for one to see.
    const holding = copies.filter(({ what }) => what !== "export");
    const named =
      caller.user === undefined ? { backups, ...(holding.length > 0 && { copies: holding }) } : { backups: [] };
    return { erased, ...named, ...(warning && { warning }) };
  },
  render: ({ erased, ...remains }) =>
    [erased ? say("Erased.") : say("Nothing of theirs is stored."), ...describeRemains(remains)].join("\n"),
});
