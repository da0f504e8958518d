import { posix } from "node:path";
import { decode } from "../decode.ts";
import type { SourceFile } from "../source.ts";
import { unzipAll } from "../zip.ts";
import { find, findAll, parseXml, type XmlElement } from "./xml.ts";

const MEDIA = /\.(?:png|jpe?g|gif|tiff?|[ew]mf|mp[34]|wav|mov|bin|[ot]tf|woff2?)$/i;

const UNREAD: Record<string, string | undefined> = {
  oleObject: "Embedded files",
  package: "Embedded files",
  aFChunk: "Inserted documents",
  subDocument: "Inserted documents",
  chartEx: "Charts of the kinds added in Office 2016",
};

export interface Relationship {
  id: string;
  /** The last word of the type's address, such as `slide`. */
  type: string;
  part: string;
}

/** The zip of XML parts that an Office file or an EPUB is. */
export class Package {
  readonly #parts: Map<string, Buffer>;

  private constructor(parts: Map<string, Buffer>) {
    this.#parts = new Map([...parts].map(([name, bytes]) => [name.replaceAll("\\", "/").toLowerCase(), bytes]));
  }

  static async open(file: SourceFile): Promise<Package> {
    return new Package(await unzipAll(await file.bytes(), (name) => !MEDIA.test(name)));
  }

  has(part: string): boolean {
    return this.#parts.has(part.toLowerCase());
  }

  text(part: string): string {
    const bytes = this.#parts.get(part.toLowerCase());
    if (!bytes) throw new Error(`its part ${part} is missing`);
    return decode(bytes);
  }

  xml(part: string): XmlElement {
    return parseXml(this.text(part));
  }

  /** The parts that an Office part refers to. The package's own are those of the part with no name. */
  relationships(part: string): Relationship[] {
    const listing = posix.join(posix.dirname(part), "_rels", `${posix.basename(part)}.rels`);
    return findAll(this.has(listing) ? this.xml(listing) : undefined, "Relationship")
      .map(({ attributes }) => attributes)
      .filter((link) => link.TargetMode !== "External")
      .map((link) => ({ id: link.Id ?? "", type: posix.basename(link.Type ?? ""), part: resolve(part, link.Target) }));
  }

  related(part: string, ...types: string[]): XmlElement[] {
    return this.relationships(part)
      .filter((link) => types.includes(link.type) && this.has(link.part))
      .map((link) => this.xml(link.part));
  }

  /** An Office file's document, workbook or presentation, with the part that each of its listed items lives in. */
  main(root: string): { part: string; xml: XmlElement; partOf(item: XmlElement): string } {
    const part = this.relationships("").find((link) => link.type === "officeDocument")?.part;
    const xml = part === undefined ? undefined : find(this.xml(part), root);
    if (part === undefined || !xml) throw new Error(`it holds no ${root}`);
    const parts = new Map(this.relationships(part).map((link) => [link.id, link.part]));
    const partOf = ({ name, attributes }: XmlElement): string =>
      parts.get(Object.entries(attributes).find(([key]) => key.endsWith(":id"))?.[1] ?? "") ?? name;
    return { part, xml, partOf };
  }

  /** Warnings about the parts of an Office file that may hold words and that no reader takes. */
  unread(): string[] {
    const types = [...this.#parts.keys()]
      // A chart embeds its own workbook, whose values it also holds itself.
      .filter((name) => name.endsWith(".rels") && !name.includes("/charts/"))
      .flatMap((name) => findAll(this.xml(name), "Relationship"))
      .map(({ attributes }) => UNREAD[posix.basename(attributes.Type ?? "")]);
    return [...new Set(types)].flatMap((what) =>
      what ? `${what} were left out: ${types.filter((type) => type === what).length}.` : [],
    );
  }

  /** When an Office file was last saved, which copying and downloading leave unchanged. */
  saved(): number | undefined {
    return Date.parse(find(this.related("", "core-properties")[0], "modified")?.text ?? "") || undefined;
  }
}

/** The part that an address in another part points to. */
export function resolve(from: string, address: string = ""): string {
  const { pathname } = new URL(address.replaceAll("\\", "/"), `part:///${encodeURI(from)}`);
  return decodeURIComponent(pathname.replace(/%(?![0-9a-f]{2})/gi, "%25").slice(1));
}
