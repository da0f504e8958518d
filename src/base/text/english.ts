import { stem } from "porter2";

// A question asks "when did she buy" where the answer says "bought", and no suffix rule joins the two.
// Forms that are also common words of their own (left, saw, rose, bit, ground) stay out.
const IRREGULAR_FORMS = `become became|begin began begun|break broke broken|bring brought|build built|buy bought
catch caught|child children|choose chose chosen|come came|draw drew drawn|drink drank drunk|drive drove driven
eat ate eaten|fall fell fallen|feed fed|feel felt|fight fought|find found|fly flew flown|foot feet
forget forgot forgotten|freeze froze frozen|get got gotten|give gave given|go went gone goes|grow grew grown
hang hung|hear heard|hide hid hidden|hold held|keep kept|know knew known|lead led|learn learnt|lend lent|lose lost
make made|man men|mean meant|meet met|mouse mice|pay paid|person people|ride rode ridden|run ran|say said|see seen
sell sold|send sent|shoot shot|show shown|sing sang sung|sit sat|sleep slept|speak spoke spoken|spend spent
stand stood|steal stole stolen|swim swam swum|take took taken|teach taught|tell told|think thought
throw threw thrown|tooth teeth|understand understood|wake woke woken|wear wore worn|wife wives|win won
woman women|write wrote written`;

const BASE_FORMS = new Map(
  IRREGULAR_FORMS.split(/[|\n]/).flatMap((group) => {
    const [base, ...forms] = group.split(" ");
    return forms.map((form): [string, string] => [form, base!]);
  }),
);

/** The stem of a lower-case word, without accents or a contraction's tail. */
export function stemOf(word: string): string {
  if (/^[a-z]+$/.test(word)) return stem(BASE_FORMS.get(word) ?? word);
  const plain = word
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")
    .replace(/’/g, "'")
    .replace(/'(?:s|m|d|ve|ll|re)$/, "");
  return stem(BASE_FORMS.get(plain) ?? plain);
}
