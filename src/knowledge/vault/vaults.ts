import { basename, join } from "node:path";
import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { type Context, createContext, type Runtime } from "../../store/runtime/context.ts";
import { expandPath } from "../../store/settings/home.ts";
import type { Config } from "../../store/settings/settings.ts";
import { OCEAN } from "./page.ts";

/** Folders are paths from the root, and "" is the root itself. */
export interface Vault {
  name: string;
  root: string;
  writable: string[];
  exclude: string[];
  /** Deepest first. */
  projects: [folder: string, project: string][];
}

/** In haima's own vault, these are not pages: two describe it, and sleep keeps the library. */
export const NOT_PAGES = ["_schema.md", "_index.md", "Library"];

export function tidyFolder(folder: string): string {
  return folder
    .split(/[/\\]/)
    .filter((part) => part && part !== ".")
    .join("/");
}

export function isUnder(path: string, folder: string): boolean {
  const plain = (text: string): string => `${text.normalize("NFC").toLowerCase()}/`;
  return folder === "" || plain(path).startsWith(plain(folder));
}

export function oceanOf({ vault, home, environment }: Config): Vault {
  const root = vault.path ? expandPath(vault.path, environment, home) : join(home, OCEAN);
  return { name: OCEAN, root, writable: [""], exclude: NOT_PAGES, projects: [] };
}

export function vaultsOf(config: Config): Vault[] {
  const ocean = oceanOf(config);
  const attached = config.vault.attached.map(
    ({ name, path, project, projects, writable = [], exclude = [] }): Vault => {
      const root = expandPath(path, config.environment, config.home);
      // Ocean/ may lie inside the user's Obsidian vault, and is still indexed once.
      const inner = isUnder(tidyFolder(ocean.root), tidyFolder(root)) ? [ocean.root.slice(root.length)] : [];
      return {
        name,
        root,
        writable: writable.map(tidyFolder),
        exclude: [...exclude, ...inner].map(tidyFolder),
        projects: Object.entries({ ...(project && { "": project }), ...projects })
          .map(([folder, mapped]): [string, string] => [tidyFolder(folder), mapped])
          .sort(([a], [b]) => b.length - a.length),
      };
    },
  );
  return [ocean, ...attached.filter(({ name }) => name !== OCEAN)];
}

export function vaultNamed(config: Config, name: string): Vault | undefined {
  const vaults = vaultsOf(config);
  return vaults.find((vault) => vault.name === name) ?? vaults.find((vault) => isUnder(vault.name, name || "/"));
}

export function requireVault(config: Config, name: string): Vault {
  const vault = vaultNamed(config, name);
  if (!vault) throw new HaimaError("NOT_FOUND", say`No vault is named "${name}".`, "`haima vault list` lists them.");
  return vault;
}

export function fileOf(vault: Vault, path: string): string {
  return join(vault.root, path);
}

/** Obsidian knows an attached vault by its folder's name on any device, and finds Ocean/ by its path. */
export function obsidianUrl(vault: Vault, path: string): string {
  return vault.name === OCEAN
    ? `obsidian://open?path=${encodeURIComponent(fileOf(vault, path))}`
    : `obsidian://open?vault=${encodeURIComponent(basename(vault.root))}&file=${encodeURIComponent(path.replace(/\.md$/i, ""))}`;
}

/** Edits made outside haima are written under this agent, so that they are nobody's last batch. */
export function upkeepContext(runtime: Runtime): Context {
  return createContext(runtime, { agent: "vault", access: "owner", connection: "vault", place: {} }, "sync_vault");
}
