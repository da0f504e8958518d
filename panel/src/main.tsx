import { render } from "preact";
import { App } from "./app.tsx";
import { route } from "./route.ts";
import { signInFromAddress } from "./session.ts";
import { followTheme } from "./theme.ts";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/layout.css";
import "./styles/parts.css";
import "./styles/figures.css";
import "./styles/views.css";
import "./styles/pages.css";

followTheme();
await signInFromAddress();
route.listen(signInFromAddress);
render(<App />, document.body);
