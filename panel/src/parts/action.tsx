import type { ComponentChildren, JSX } from "preact";
import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Call, call } from "../api.ts";
import { Cell } from "../cell.ts";
import { Seen } from "./states.tsx";

/** Longer than the slowest double click. */
const HOLD_MS = 700;

/** Set each time that a button's work is over. */
export const finished = new Cell({});

export function checkedCall(seen: number | undefined, on: string[] | undefined): Call {
  return (name, input) => call(name, input, { seen, on });
}

interface ActionProps {
  /** The `call` that it is given is refused if a record in `on` is no longer as it is shown. */
  run(call: Call): Promise<unknown>;
  on?: string[];
  /** Asked first, for what cannot be undone. */
  question?: string;
  kind?: "primary" | "danger" | "quiet";
  children: ComponentChildren;
}

/**
 * A button that takes no press while it works, nor for a moment after it has appeared, moved or come to mean something
 * else: such a press was aimed at what stood there before. It keeps the focus meanwhile.
 */
export function Action({ run, on, question, kind, children }: ActionProps): JSX.Element {
  const seen = useContext(Seen);
  const button = useRef<HTMLButtonElement>(null);
  const [isBusy, setBusy] = useState(false);
  const [standing, setStanding] = useState("");
  const [steady, setSteady] = useState<string>();
  useLayoutEffect(() => {
    const { offsetTop, offsetLeft, textContent } = button.current!;
    setStanding(JSON.stringify([offsetTop, offsetLeft, textContent, on, isBusy]));
  });
  useLayoutEffect(() => {
    setSteady(undefined);
    const timer = setTimeout(() => setSteady(standing), HOLD_MS);
    return () => clearTimeout(timer);
  }, [standing]);
  const isHeld = isBusy || steady !== standing;
  const onClick = (): void => {
    if (isHeld || (question && !confirm(question))) return;
    setBusy(true);
    run(checkedCall(seen, on)).finally(() => {
      setBusy(false);
      finished.set({});
    });
  };
  return (
    <button ref={button} type="button" class={kind} aria-disabled={isHeld} data-busy={isBusy} onClick={onClick}>
      {children}
    </button>
  );
}
