/** Top-level sections of the configuration that describe models. */
export const providerSettings = {};
