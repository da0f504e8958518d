import { isUtf8 } from "node:buffer";
import { detect } from "chardet";

export function encodingOf(bytes: Buffer): string {
  return isUtf8(bytes) ? "utf-8" : (detect(bytes) ?? "utf-8");
}

export function decode(bytes: Buffer, encoding: string = encodingOf(bytes)): string {
  return new TextDecoder(encoding).decode(bytes);
}
