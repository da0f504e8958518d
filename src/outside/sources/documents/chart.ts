import { blocks, type Row, table } from "./markdown.ts";
import { numberFormat } from "./xlsx-numbers.ts";
import { find, findAll, type XmlElement } from "./xml.ts";

/** Text by its place in a series. An empty point is not stored. */
type Points = Map<number, string>;

const AXES = { x: "xVal", y: "yVal", size: "bubbleSize" };

function child(element: XmlElement, name: string): XmlElement | undefined {
  return element.children.find((one) => one.name === name);
}

function nameOf(series: XmlElement): string {
  return findAll(child(series, "tx"), "v")
    .map((value) => value.text)
    .join(" ");
}

function pointsOf(data: XmlElement | undefined, from1904: boolean): Points {
  const pattern = find(data, "formatCode")?.text;
  const format = pattern === undefined ? String : numberFormat(pattern, from1904);
  const points: Points = new Map();
  for (const point of findAll(data, "pt")) {
    const [index, value] = [Number(point.attributes.idx), find(point, "v")?.text];
    // Categories of several levels list the innermost first.
    if (value) points.set(index, `${format(value)} ${points.get(index) ?? ""}`.trim());
  }
  return points;
}

/** A row for each name, with the points of one place in one column. */
function aligned(lists: [string, Points][]): Row[] {
  const places = [...new Set(lists.flatMap(([, points]) => [...points.keys()]))].sort((a, b) => a - b);
  const columns = new Map(places.map((place, at) => [place, at + 1]));
  return lists.map(([name, points]) => {
    const row = [name];
    for (const [place, text] of points) row[columns.get(place)!] = text;
    return row;
  });
}

/** The values that a chart saved of its workbook. */
export function chartTables(chart: XmlElement): string {
  const flag = find(chart, "date1904");
  const from1904 = flag !== undefined && ["1", "true"].includes(flag.attributes.val ?? "1");
  const points = (series: XmlElement, name: string): Points => pointsOf(child(series, name), from1904);
  const series = findAll(chart, "ser");
  const byCategory = series.filter((one) => !child(one, AXES.y));
  const categories = byCategory.slice(0, 1).map((one): [string, Points] => ["", points(one, "cat")]);
  const values = byCategory.map((one): [string, Points] => [nameOf(one), points(one, "val")]);
  // Each series of a scatter or bubble chart has its own x values.
  const scattered = series
    .filter((one) => child(one, AXES.y))
    .map((one) => {
      const axes = Object.entries(AXES).filter(([, name]) => child(one, name));
      return aligned(axes.map(([axis, name]) => [`${nameOf(one)} ${axis}`, points(one, name)]));
    });
  return blocks([aligned([...categories, ...values]), ...scattered].map(table));
}
