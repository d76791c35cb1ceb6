import { quote } from "shell-quote";

/** Words that no shell treats specially. Left bare, they keep a command easy to read. */
const PLAIN_WORD = /^[\w@%+:,./-][\w@%+=:,./-]*$/;

/** A command for the user to paste, in which each word stays one literal word. */
export function shellCommand(words: readonly string[]): string {
  return words.map((word) => (PLAIN_WORD.test(word) ? word : quote([word]))).join(" ");
}
