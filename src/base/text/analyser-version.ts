/**
 * Stored with the index. Raise it whenever the same text would give other terms or traits. It stands apart from the
 * analyser so that opening a store loads no character table.
 */
export const ANALYSER_VERSION = 3;
