/** A secret's place in a text. */
export interface Match {
  start: number
  value: string
  /** False for what is probably an example. Hiding a word costs little, so it is hidden, but it holds back no file. */
  sure: boolean
  /** Its label could not be read, so it may be any word. It is hidden only where it stands. */
  isGuess?: true
}
