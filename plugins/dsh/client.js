window.__ModuleLoader__.load({
  id: "haima-dsh",
  factory(require) {
    const { createElement } = require("react");
    const slot = "sidebar.footer.action";
    const style = { all: "unset", cursor: "pointer", padding: "8px", outline: "revert" };
    const onClick = () => fetch("/haima/panel", { method: "POST" });
    const Entry = ({ wide }) =>
      createElement("button", { type: "button", title: "haima", style, onClick }, wide ? "海馬 haima" : "海");
    return {
      inject: ["slots"],
      apply: (host) => host.slots.inject(slot, () => host.slots.register({ name: slot, id: "haima" }, Entry)),
    };
  },
});
