import { Parser } from "htmlparser2";

/** Names are without their namespace prefix, which each program chooses for itself. */
export interface XmlElement {
  name: string;
  attributes: Record<string, string>;
  children: XmlElement[];
  /** The element's own text, without its children's. */
  text: string;
}

const MAX_DEPTH = 500;

function localName(name: string): string {
  return name.slice(name.indexOf(":") + 1);
}

/** `take` sees each element as it closes, and returns true to keep it out of the tree, so big sheets stay small. */
export function parseXml(xml: string, take?: (element: XmlElement) => boolean): XmlElement {
  const root: XmlElement = { name: "", attributes: {}, children: [], text: "" };
  const open = [root];
  let ended = false;
  const parser = new Parser(
    {
      onopentag(name, attributes) {
        if (open.length > MAX_DEPTH) throw new Error(`its XML nests over ${MAX_DEPTH} levels deep`);
        open.push({ name: localName(name), attributes, children: [], text: "" });
      },
      ontext(text) {
        open.at(-1)!.text += text;
      },
      onclosetag() {
        if (ended) throw new Error("its XML is cut short");
        const element = open.pop()!;
        if (!take?.(element)) open.at(-1)!.children.push(element);
      },
    },
    { xmlMode: true },
  );
  parser.write(xml);
  ended = true;
  parser.end();
  return root;
}

/** The outermost descendants with one of these names, in document order. */
export function findAll(element: XmlElement | undefined, ...names: string[]): XmlElement[] {
  return (element?.children ?? []).flatMap((child) => (names.includes(child.name) ? child : findAll(child, ...names)));
}

export function find(element: XmlElement | undefined, name: string): XmlElement | undefined {
  return findAll(element, name)[0];
}
