export function entriesOf(table: string): [string, string][] {
  return table.split("|").map((entry) => entry.split(" ", 2) as [string, string]);
}
