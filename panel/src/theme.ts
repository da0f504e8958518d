import { Cell } from "./cell.ts";

export const THEMES = ["system", "light", "dark"] as const;

export const theme = new Cell(localStorage.getItem("haima.theme") ?? "system");
const ofHost = new Cell(new URLSearchParams(location.search).get("theme") ?? "system");

function apply(): void {
  document.documentElement.dataset.theme = theme.value === "system" ? ofHost.value : theme.value;
}

/** A host that embeds the panel stands in for the system: by `?theme=`, or by posting `{ theme }` to the frame. */
export function followTheme(): void {
  theme.listen((chosen) => localStorage.setItem("haima.theme", chosen));
  for (const cell of [theme, ofHost]) cell.listen(apply);
  addEventListener("message", ({ source, data }) => {
    if (source === parent && THEMES.includes(data?.theme)) ofHost.set(data.theme);
  });
  apply();
}
