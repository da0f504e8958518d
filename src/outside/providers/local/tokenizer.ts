import { Tokenizer } from "@huggingface/tokenizers";

export interface TokenizerFile {
  model: { type?: string; vocab: [piece: string, score: number][]; unk_id: number };
}

export interface Encoded {
  ids: number[];
  types: number[];
}

export type Encode = (text: string, pair?: string) => Encoded;

const LONGEST_PIECE = 16;
const UNKNOWN_SCORE = -30;
const SPECIAL_PIECES = 4;
/** No token is longer than this on average, so the rest of a huge text need not be read. */
const CHARACTERS_PER_TOKEN = 8;

/** The likeliest cut of a word into pieces. A run of unknown characters is one piece. */
function cut(word: string, { vocab, unk_id }: TokenizerFile["model"], ids: Map<string, number>): string[] {
  const scores = new Float64Array(word.length + 1).fill(Number.NEGATIVE_INFINITY, 1);
  const starts = new Int32Array(word.length + 1);
  for (let end = 1; end <= word.length; end++) {
    for (let start = Math.max(0, end - LONGEST_PIECE); start < end; start++) {
      const id = ids.get(word.slice(start, end));
      if (id === undefined && start < end - 1) continue;
      const score = scores[start]! + (id === undefined ? UNKNOWN_SCORE : vocab[id]![1]);
      if (score > scores[end]!) [scores[end], starts[end]] = [score, start];
    }
  }
  const unknown = vocab[unk_id]![0];
  const pieces: string[] = [];
  for (let end = word.length; end > 0; end = starts[end]!) {
    const piece = word.slice(starts[end], end);
    if (ids.has(piece)) pieces.push(piece);
    else if (pieces.at(-1) !== unknown) pieces.push(unknown);
  }
  return pieces.reverse();
}

interface Parts {
  library: Tokenizer;
  split(text: string): string[];
  idOf(piece: string): number | undefined;
}

/** For a multilingual vocabulary the library builds a trie that takes seconds and 150 MB; a map does as well. */
function unigram(file: TokenizerFile, config: object): Parts {
  const { model } = file;
  const library = new Tokenizer({ ...file, model: { ...model, vocab: model.vocab.slice(0, SPECIAL_PIECES) } }, config);
  const ids = new Map<string, number>();
  for (let id = 0; id < model.vocab.length; id++) ids.set(model.vocab[id]![0], id);
  return {
    library,
    idOf: (piece) => ids.get(piece),
    split(text) {
      const normal = library.normalizer?.normalize(text) ?? text;
      const words = library.pre_tokenizer?.pre_tokenize(normal, { section_index: 0 }) ?? [normal];
      return words.flatMap((word: string) => cut(word, model, ids));
    },
  };
}

function other(file: TokenizerFile, config: object): Parts {
  const library = new Tokenizer(file, config);
  return { library, idOf: (piece) => library.token_to_id(piece), split: (text) => library.tokenize(text) };
}

/** Encodes a text, or a question and a text, in at most `limit` tokens. */
export function encoderOf(file: TokenizerFile, config: object, limit: number): Encode {
  const { library, split, idOf } = (file.model.type === "Unigram" ? unigram : other)(file, config);
  const upTo = (text: string, tokens: number): string[] =>
    split(text.slice(0, tokens * CHARACTERS_PER_TOKEN)).slice(0, tokens);
  return (text, pair) => {
    const room = limit - SPECIAL_PIECES;
    const first = upTo(text, pair === undefined ? room : room >> 1);
    const second = pair === undefined ? null : upTo(pair, room - first.length);
    const { tokens, token_type_ids } = library.post_processor?.post_process(first, second, true) ?? { tokens: first };
    return { ids: tokens.map((piece: string) => idOf(piece) ?? 0), types: token_type_ids ?? tokens.map(() => 0) };
  };
}
