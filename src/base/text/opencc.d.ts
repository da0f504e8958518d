declare module "opencc-js/dict/*" {
  /** Entries separated by `|`, each a key and its value separated by a space. */
  const table: string;
  export default table;
}
