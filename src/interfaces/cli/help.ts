/** What a newcomer needs, in fewer words than each command's own summary. */
export const EVERYDAY: Record<string, Record<string, string>> = {
  "Get started": {
    setup: "Connect the agents that are installed",
    mine: "Read in notes, documents and chats",
    panel: "See and correct it all in a browser",
  },
  Ask: {
    search: "Find what was said or done",
    get: "Read a result in full",
    recap: "See what each conversation came to",
    "wake-up": "See what an agent is told as it starts",
    recall: "See what an agent is told at a prompt",
  },
  "Write and correct": {
    remember: "Store a note",
    forget: "Hide a memory, or erase it for good",
    undo: "Take back the last write",
  },
  "Look after it": {
    status: "See what is stored",
    doctor: "Find what is wrong, and the fix",
    sync: "Share it among machines, or with a team",
    backup: "Write it all to one file",
    config: "Show or change a setting",
  },
};

export function firstScreen(description: string): string {
  const groups = Object.entries(EVERYDAY).map(([heading, commands]) =>
    [`${heading}:`, ...Object.entries(commands).map(([name, job]) => `  ${name.padEnd(10)}${job}`)].join("\n"),
  );
  return `${description}

Usage: haima COMMAND [--json]

${groups.join("\n\n")}

Examples:
  haima mine ~/notes
  haima search why did we drop the cache
  haima remember We deploy on Tuesdays

\`haima COMMAND --help\` describes one command. \`haima help --all\` lists them all.
`;
}
