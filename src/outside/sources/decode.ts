import { isAscii, isUtf8 } from "node:buffer";
import { createRequire } from "node:module";
import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";

// Loaded on first use, since nearly every file is UTF-8; by `require`, since sources recognise files synchronously.
const require = createRequire(import.meta.url);
const detector = (): typeof import("jschardet") => require("jschardet");
const iconv = (): typeof import("iconv-lite") => require("iconv-lite");

/** The detector's name for each encoding that it may choose, and the decoder's. */
const ENCODINGS: Record<string, string> = {
  ascii: "utf-8",
  "utf-8": "utf-8",
  "utf-8-sig": "utf-8",
  "utf-16": "utf-16",
  "utf-16-le": "utf-16le",
  "utf-16-be": "utf-16be",
  "utf-32": "utf-32",
  big5hkscs: "big5",
  gb18030: "gb18030",
  cp932: "shift_jis",
  euc_jis_2004: "euc-jp",
  iso2022_jp_2: "iso-2022-jp",
  cp949: "euc-kr",
  cp874: "windows-874",
  cp1250: "windows-1250",
  cp1251: "windows-1251",
  cp1252: "windows-1252",
  cp1253: "windows-1253",
  cp1254: "windows-1254",
  cp1255: "windows-1255",
  cp1256: "windows-1256",
  cp1257: "windows-1257",
};

/** These must lead clearly, since a few Western names fit them about as well. */
const RARER_LATIN = /^cp125[047]$/;
const CLEAR_LEAD = 1.5;

const SAMPLE_BYTES = 65_536;

export interface Decoder {
  write(bytes: Buffer): string;
  end(): string | undefined;
}

/** UTF-16 and ISO-2022-JP can be valid UTF-8 too, but not without a NUL or an escape. */
export function isPlainUtf8(bytes: Buffer): boolean {
  return isUtf8(bytes) && !bytes.includes(0) && !bytes.includes("\x1b$");
}

/** The detector would take UTF-8 with a stray byte for a code page, in which no damage shows. */
function isDamagedUtf8(bytes: Buffer): boolean {
  const wide = bytes.toString("utf8", 0, SAMPLE_BYTES).replace(/\p{ASCII}+/gu, "");
  const sound = wide.replaceAll("\uFFFD", "").length;
  return sound > 0 && sound >= 3 * (wide.length - sound) && !bytes.includes(0);
}

/** Undefined for bytes that are not text. */
export function detectEncoding(bytes: Buffer): string | undefined {
  if (isPlainUtf8(bytes)) return "utf-8";
  // The detector weighs only the start of its input, where a long run of ASCII tells it nothing.
  const start = Math.max(0, bytes.findIndex((byte) => byte > 0x7f) - 256) & ~1;
  if (isDamagedUtf8(bytes.subarray(start))) return "utf-8";
  const options = { includeEncodings: Object.keys(ENCODINGS), compatNames: false, ignoreThreshold: true };
  const guesses = detector().chardet.detectAll(bytes.subarray(start), options);
  const usual = guesses.find(({ encoding }) => !RARER_LATIN.test(encoding ?? ""));
  const best = usual && guesses[0]!.confidence <= CLEAR_LEAD * usual.confidence ? usual : guesses[0];
  return ENCODINGS[best?.encoding ?? ""];
}

/** A name given for a whole folder yields to UTF-8, which no other encoding's text is by chance. */
export function encodingOf(bytes: Buffer, named?: string): string {
  if (named) return isPlainUtf8(bytes) && !isAscii(bytes) ? "utf-8" : named;
  return detectEncoding(bytes) ?? "utf-8";
}

/** Decodes a stream chunk by chunk, and drops a byte order mark. */
export function decoderFor(encoding: string): Decoder {
  // Node's own tables lack the Hong Kong and Korean characters that Windows writes.
  if (encoding !== "utf-8" && iconv().encodingExists(encoding)) return iconv().getDecoder(encoding);
  try {
    const decoder = new TextDecoder(encoding);
    return { write: (bytes) => decoder.decode(bytes, { stream: true }), end: () => decoder.decode() };
  } catch {
    throw new HaimaError(
      "INVALID_INPUT",
      say`Unknown encoding "${encoding}".`,
      "Use a name such as big5, gbk or utf-16.",
    );
  }
}

export function decode(bytes: Buffer, encoding: string = encodingOf(bytes)): string {
  if (encoding === "utf-8") return bytes.toString().replace(/^\uFEFF/, "");
  const decoder = decoderFor(encoding);
  return decoder.write(bytes) + (decoder.end() ?? "");
}

/** Refuses text that decoding damaged, which would otherwise be stored with U+FFFD in place of its characters. */
export function undamaged(text: string, bytes: Buffer): string {
  const at = isUtf8(bytes) ? -1 : text.indexOf("\uFFFD");
  if (at < 0) return text;
  throw damaged(`Line ${lineAt(text, at)}`);
}

export function damaged(place: string): HaimaError {
  return new HaimaError(
    "FILE_CORRUPT",
    say`${place} holds bytes that are not text in the file's encoding.`,
    "Save the file as UTF-8, or name its encoding with `--encoding`.",
  );
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}
