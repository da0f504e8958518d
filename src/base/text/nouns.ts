const KOREAN =
  /(?<![가-힣])(?![나저그이내제너있없하되같않것수뭐누])[가-힣](?=(?:[은는이가을를]|에[서는]?)?(?![가-힣]))/g;
const JAPANESE = /(?<![一-鿿々])(?![私僕何誰])[一-鿿](?=[はがをのに])/g;

/** The nouns of one character, such as 집 in 집은 and 猫 in 猫が. Their particle changes, so no pair finds them. */
export function shortNounsIn(text: string): string[] {
  return [...(text.match(KOREAN) ?? []), ...(text.match(JAPANESE) ?? [])];
}
