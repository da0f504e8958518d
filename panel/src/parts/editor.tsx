import type { JSX } from "preact";
import { useContext, useId, useRef, useState } from "preact/hooks";
import { type Call, type Failure, type InputOf, useCall } from "../api.ts";
import { setDraft as setNamedDraft, useDraft } from "../drafts.ts";
import { sayValue, t, word } from "../language.ts";
import { checkedCall } from "./action.tsx";
import { focusNotice, sayUnchanged } from "./notice.tsx";
import { Problem, Seen } from "./states.tsx";

export interface Field {
  label: string;
  /** With these it is a text area. */
  rows?: number;
  isDate?: boolean;
  isOptional?: boolean;
  choices?: readonly string[];
  /** The kind of name that it completes. */
  names?: InputOf<"names">["of"];
}

type Values<Name extends string> = Record<Name, string>;

interface Draft<Name extends string> {
  values: Values<Name>;
  original: Values<Name>;
  /** As when it was begun. It is dropped once the person has been told of a change. */
  seen?: number;
}

interface EditorProps<Name extends string> {
  /** Its draft is kept under this. */
  name: string;
  label: string;
  /** The records that must still be as they were when it was begun. */
  on?: string[];
  fields: Record<Name, Field>;
  begin(): Values<Name> | Promise<Values<Name>>;
  /** `changed` holds the values that the person altered. The result is that of `act`. */
  save(values: Values<Name>, call: Call, changed: Partial<Values<Name>>): Promise<Failure | undefined>;
  /** After a conflict: the `name` of the editor of the version that stands now, which takes the draft over. */
  successor?(): Promise<string>;
  /** False hides its button, though never a draft. */
  isOffered?: boolean;
}

function Input({ field, value, set }: { field: Field; value: string; set(value: string): void }): JSX.Element {
  const { label, rows, isDate, isOptional, choices, names: of } = field;
  const id = useId();
  const { data } = useCall("names", of && { of, text: value.trim() || undefined });
  const shared = {
    id,
    value,
    required: !isOptional,
    onInput: (event: Event) => set((event.currentTarget as HTMLInputElement).value),
  };
  return (
    <div class={rows ? "field whole" : "field grow"}>
      <label for={id}>{label}</label>
      {choices && (
        <select {...shared}>
          {choices.map((choice) => (
            <option key={choice} value={choice}>
              {word(choice)}
            </option>
          ))}
        </select>
      )}
      {rows && <textarea {...shared} rows={rows} />}
      {isDate && <input {...shared} type="date" />}
      {!choices && !rows && !isDate && <input {...shared} type="text" list={`${id}-names`} autocomplete="off" />}
      <datalist id={`${id}-names`}>
        {data?.names.map(({ name }) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </div>
  );
}

/** The server names a field as a program sends it, and the person knows it by its label. */
function namingFields(call: Call, fields: Record<string, Field>): Call {
  const labels = new Map(
    Object.entries(fields).flatMap(([key, { label }]) =>
      [key, sayValue(key)].map((name) => [name, label.replace(/ ?[(（.。].*/, "")]),
    ),
  );
  const labelled = (whole: string, name: string, colon: string): string =>
    labels.has(name) ? labels.get(name) + colon : whole;
  return (name, input) =>
    call(name, input).catch((failure: Failure) => {
      throw { ...failure, message: failure.message.replace(/(?<=^|; )([\p{L}_]+)(?:\.\d+)?([:：])/gu, labelled) };
    });
}

/** A button that opens a form in its place. The one way to edit a record. */
export function Editor<Name extends string>(props: EditorProps<Name>): JSX.Element | null {
  const { name, label, on, fields, begin, save, successor, isOffered = true } = props;
  const seen = useContext(Seen);
  const [draft, setDraft] = useDraft<Draft<Name>>(name);
  const [failure, setFailure] = useState<Failure>();
  const [isBusy, setBusy] = useState(false);
  const wantsFocus = useRef(false);
  const turn = (next: Draft<Name> | undefined): void => {
    wantsFocus.current = true;
    setFailure(undefined);
    setDraft(next);
  };
  const takeFocus = (element: HTMLElement | null): void => {
    if (!element || !wantsFocus.current) return;
    wantsFocus.current = false;
    (element.querySelector<HTMLElement>("input, textarea, select") ?? element).focus();
  };
  if (!draft) {
    const open = (): void =>
      void Promise.resolve(begin()).then((values) => turn({ values, original: values, seen }), setFailure);
    if (!isOffered) return null;
    return (
      <>
        <button ref={takeFocus} type="button" onClick={open}>
          {label}
        </button>
        {failure && <Problem failure={failure} />}
      </>
    );
  }
  const { values, original } = draft;
  const names = Object.keys(fields) as Name[];
  const submit = async (event: Event): Promise<void> => {
    event.preventDefault();
    if (isBusy) return;
    const changed = Object.fromEntries(
      names.flatMap((key) => (values[key] === original[key] ? [] : [[key, values[key]]])),
    );
    if (Object.keys(changed).length === 0 && draft.seen !== undefined) {
      sayUnchanged();
      return turn(undefined);
    }
    setBusy(true);
    const call = namingFields(checkedCall(draft.seen ?? seen, on), fields);
    const failed = await save(values, call, changed as Partial<Values<Name>>);
    setBusy(false);
    if (!failed) {
      turn(undefined);
      wantsFocus.current = !focusNotice();
    } else if (failed.code === "CONFLICT") {
      const next = (await successor?.().catch(() => name)) ?? name;
      setDraft(undefined);
      setNamedDraft(next, { ...draft, seen: undefined });
    }
  };
  return (
    <form ref={takeFocus} class="editor" aria-label={label} onSubmit={submit}>
      {names.map((key) => (
        <Input
          key={key}
          field={fields[key]}
          value={values[key]}
          set={(value) => setDraft({ ...draft, values: { ...values, [key]: value } })}
        />
      ))}
      {on && draft.seen === undefined && (
        <p class="banner warn whole">
          {t("Compare your text with what is shown now. Saving again puts yours in its place.")}
        </p>
      )}
      <p class="row whole">
        <button type="submit" class="primary" aria-disabled={isBusy} data-busy={isBusy}>
          {t("Save")}
        </button>
        <button type="button" onClick={() => turn(undefined)}>
          {t("Cancel")}
        </button>
      </p>
    </form>
  );
}
