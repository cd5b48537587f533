/** Something in a skill that looks like a secret. `line` and `column` are `null` if it is the file as a whole. */
export interface SecretPlace {
  skill: string
  path: string
  line: number | null
  column: number | null
  /** The first few characters of the value. */
  hint: string
}

/** A value that a person has said is no secret, and where they saw it. Only its hash is kept. */
export interface FalseAlarm {
  id: string
  place: string
}

type Place = Pick<SecretPlace, 'skill' | 'path'> & Partial<Pick<SecretPlace, 'line' | 'column'>>

/** Such as `deploy/config/db.json:3:16`. */
export const placeText = ({ skill, path, line, column }: Place): string =>
  [`${skill}/${path}`, line, column].filter(Boolean).join(':')
