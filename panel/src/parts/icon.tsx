import type { JSX } from "preact";

const PATHS = {
  overview: "M3 3h6v8H3zM12 3h5v4h-5zM12 10h5v7h-5zM3 14h6v3H3z",
  search: "M9 3a6 6 0 1 0 0 12A6 6 0 0 0 9 3M13.5 13.5 17 17",
  recap: "M10 3a7 7 0 1 0 .01 0M10 6v4l3 2",
  activity: "M2 10h4l2-6 4 12 2-6h4",
  facts: "M5 3a2 2 0 1 0 .01 0M15 6a2 2 0 1 0 .01 0M8 13a2 2 0 1 0 .01 0M7 5.6l6 1.8M5.6 7l1.8 6M13.5 9.5l-4 4",
  pages: "M5 2h7l4 4v12H5zM11 2v5h5M8 11h5M8 14h5",
  tasks: "M3 3h14v14H3zM7 10l2 2 4-4",
  skills: "M11 2 4 11h5l-1 7 8-10h-5z",
  library: "M10 5C8 3.5 5 3.5 2 4v12c3-.5 6-.5 8 1 2-1.5 5-1.5 8-1V4c-3-.5-6-.5-8 1v12",
  sleep: "M17 12A7.5 7.5 0 1 1 8 3a6.5 6.5 0 0 0 9 9",
  settings: "M3 6h8M15 6h2M3 14h2M9 14h8M13 4a2 2 0 1 0 .01 0M7 12a2 2 0 1 0 .01 0",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 20 20" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
