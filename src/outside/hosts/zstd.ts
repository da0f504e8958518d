import { HaimaError, messageOf } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import type { Source, SourceFile } from "../sources/source.ts";
import { archiveLimit, expansionLimit, MAX_EXPANSION } from "../sources/zip.ts";
import type { LogFormat } from "./log.ts";
import { formatOf, readLog } from "./read-log.ts";

const MAGIC = 0xfd2fb528;

// Node's own zstd, where there is one, stops after the first frame, and these logs gain a frame with each write.
async function* decompress(file: SourceFile): AsyncIterable<Buffer> {
  const { Decompress } = await import("fzstd");
  const ready: Buffer[] = [];
  let allowed = expansionLimit(file.size);
  const decoder = new Decompress((data) => {
    allowed -= data.length;
    if (allowed < 0) throw archiveLimit(say`The log expands more than ${MAX_EXPANSION} times.`);
    ready.push(Buffer.from(data));
  });
  for await (const chunk of file.stream()) {
    try {
      // Never told that the input has ended, so a torn last frame is no error.
      decoder.push(chunk);
    } catch (error) {
      if (error instanceof HaimaError) throw error;
      throw new HaimaError(
        "FILE_CORRUPT",
        say`The compressed log is damaged: ${messageOf(error)}.`,
        "Restore it from a backup.",
      );
    }
    yield* ready.splice(0);
  }
}

export function compressedLogSource(formats: LogFormat[]): Source {
  return {
    name: "compressed host log",
    recognises: (file) =>
      file.head.length >= 4 && file.head.readUInt32LE() === MAGIC && /\.jsonl\.zstd?$/i.test(file.path),
    async *read(file, options) {
      let head = "";
      for await (const chunk of decompress(file)) {
        head += chunk.toString();
        if (head.length > 65_536) break;
      }
      const format = formatOf(formats, head);
      if (!format)
        throw new HaimaError("UNKNOWN_FORMAT", "Compressed, and not a log of a known host.", "Decompress it first.");
      yield* readLog(format, file, options, () => decompress(file));
    },
  };
}
