import { HaimaError, messageOf } from "../../../base/errors.ts";
import { say } from "../../../base/locale/say.ts";
import type { ReadOptions, Source, SourceFile } from "../source.ts";

export interface Converted {
  /** Markdown. */
  text: string;
  title?: string;
  time?: number;
  /** What the file holds that the text lacks. */
  warnings?: string[];
}

interface Converter {
  convert(file: SourceFile, options: ReadOptions): Promise<Converted>;
}

export function noText(cause: string, next: string = say("If its words are in pictures, run OCR first.")): HaimaError {
  return new HaimaError("NO_TEXT", cause, next);
}

export function encrypted(cause: string): HaimaError {
  return new HaimaError("FILE_ENCRYPTED", cause, "Save an unprotected copy, and mine that.");
}

/** Binary data under a text format's name would otherwise be read as one long cell or paragraph. */
export function requireText(file: SourceFile): SourceFile {
  if (file.size > 4 && file.headText() === "") throw new Error("it holds binary data");
  return file;
}

/** A source for a format that becomes one Markdown document. Its converter loads when the first such file is read. */
export function documentSource(name: string, recognises: Source["recognises"], load: () => Promise<Converter>): Source {
  return {
    name: name.toLowerCase(),
    recognises,
    async *read(file, options) {
      if (file.size === 0) throw noText(say("The file is empty."), say("Save or download it again."));
      const { convert } = await load();
      const { warnings = [], ...document } = await convert(file, options).catch((error: unknown) => {
        // Failures of the disk are not the file's fault.
        if (error instanceof HaimaError || (error instanceof Error && "syscall" in error)) throw error;
        throw new HaimaError(
          "FILE_CORRUPT",
          say`Not a valid ${name} file: ${messageOf(error).replace(/\.$/, "")}.`,
          "Save or download it again. If it is another format, correct its extension.",
          { cause: error },
        );
      });
      if (!document.text.trim()) throw noText(say`The ${name} file holds no text.`);
      yield { kind: "document", ...document };
      for (const message of warnings) yield { kind: "warning", message };
    },
  };
}
