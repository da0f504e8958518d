import type { InputHTMLAttributes, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useCall } from "../api.ts";
import { t, word } from "../language.ts";
import { setParams, useParams } from "../route.ts";
import { beginWork } from "../working.ts";
import { shortName } from "./basics.tsx";

const PAUSE_MS = 150;
const MOST_CHOICES = 10_000;

/** The parameters that hold a place in a list, which means nothing under another filter. */
const places = new Set<string>();

function setFilter(name: string, value: string): void {
  setParams({ ...Object.fromEntries([...places].map((place) => [place, undefined])), [name]: value });
}

type LiveProps = { name: string; label: string; takesFocus?: boolean } & Pick<
  InputHTMLAttributes,
  "class" | "placeholder"
>;

/** Keeps a parameter in step with typing. What an input method is still composing is never sent, nor overwritten. */
export function LiveInput({ name, label, takesFocus, ...rest }: LiveProps): JSX.Element {
  const value = useParams()[name] ?? "";
  const field = useRef<HTMLInputElement>(null);
  const sent = useRef<string | undefined>(undefined);
  useLayoutEffect(() => {
    if (value !== sent.current) field.current!.value = value;
    sent.current = value;
  }, [value]);
  useLayoutEffect(() => {
    const input = field.current!;
    let cancel: (() => void) | undefined;
    const onTyped = (event: Event): void => {
      cancel?.();
      if ((event as InputEvent).isComposing) return;
      const paused = beginWork();
      const timer = setTimeout(() => {
        sent.current = input.value;
        setFilter(name, input.value);
        paused();
      }, PAUSE_MS);
      cancel = () => {
        clearTimeout(timer);
        paused();
      };
    };
    input.addEventListener("input", onTyped);
    input.addEventListener("compositionend", onTyped);
    if (takesFocus) input.focus();
    return () => cancel?.();
  }, [name, takesFocus]);
  return <input ref={field} type="search" aria-label={label} placeholder={label} autocomplete="off" {...rest} />;
}

interface FilterProps {
  name: string;
  label: string;
  choices: readonly string[];
  show?(choice: string): string;
  /** What having none chosen is called. */
  none?: string;
}

export function Filter({ name, label, choices, show = word, none = t("All") }: FilterProps): JSX.Element {
  const value = useParams()[name] ?? "";
  return (
    <label class="field">
      {label}
      <select value={value} onChange={(event) => setFilter(name, event.currentTarget.value)}>
        {[...new Set(["", ...choices, value])].map((choice) => (
          <option key={choice} value={choice}>
            {choice ? show(choice) : none}
          </option>
        ))}
      </select>
    </label>
  );
}

/** A filter over what the store holds. */
export function StoredFilter({
  name,
  ...rest
}: Omit<FilterProps, "choices"> & { name: "project" | "agent" | "topic" }): JSX.Element {
  const { data } = useCall("names", { of: name, limit: MOST_CHOICES });
  const choices = data?.names.map((named) => named.name) ?? [];
  // Two projects may end alike.
  const short = Map.groupBy(choices, shortName);
  const show = (choice: string): string => (short.get(shortName(choice))?.length === 1 ? shortName(choice) : choice);
  return <Filter name={name} choices={choices} show={show} {...rest} />;
}

export function DateFilter({ name, label }: { name: string; label: string }): JSX.Element {
  return (
    <label class="field">
      {label}
      <input
        type="date"
        value={useParams()[name] ?? ""}
        onChange={(event) => setFilter(name, event.currentTarget.value)}
      />
    </label>
  );
}

function useCount(name: string): number {
  places.add(name);
  return Math.max(0, Math.trunc(Number(useParams()[name])) || 0);
}

/** A list's offset, kept in the address. Each list but a view's main one has a name of its own. */
export function usePaging(size: number, name = "offset"): { offset: number; size: number; go(offset: number): void } {
  const go = (offset: number): void => {
    setParams({ [name]: String(offset || "") });
    if (name === "offset") scrollTo(0, 0);
  };
  return { offset: useCount(name), size, go };
}

/** How much of a list that grows in place is shown, kept in the address. */
export function useLimit(step: number, name = "limit"): { limit: number; more(): void } {
  const limit = useCount(name) || step;
  return { limit, more: () => setParams({ [name]: String(limit * 2) }) };
}
