// How sleep's processor time grows with the conversations that it reads: [COUNT] compares COUNT with ten times as many
import { sleep } from "../src/workflows/sleep/operations.ts";
import { historyWithRules } from "./chats-with-rules.ts";
import { report, rounded, scratchFolder } from "./measure.ts";
import { withStore } from "./stores.ts";

function secondsFor(count: number): Promise<number> {
  return withStore(historyWithRules(count), scratchFolder(), async (context) => {
    const before = process.cpuUsage();
    const { run } = await sleep.run({ dry_run: false, if_due: false }, context);
    const { user, system } = process.cpuUsage(before);
    report({ conversations: count, cpu_s: rounded((user + system) / 1e6), ...run!.counts });
    return (user + system) / 1e6;
  });
}

const few = Number(process.argv[2] ?? 100);
// The first run pays for loading and compiling, which would flatter the ratio.
await secondsFor(few);
const [small, large] = [await secondsFor(few), await secondsFor(10 * few)];
report({ ratio: rounded(large / small) });
