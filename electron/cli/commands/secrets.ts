import { InvalidArgumentError } from '@commander-js/extra-typings'
import { placeText, type FalseAlarm, type SecretPlace } from '#shared/model/secrets.ts'
import { asDefaultOf, changing, group, reading, type Cli, ifAny } from '../define.ts'
import { table } from '../terminal.ts'

function placeOf(text: string) {
  const [, id, path, line, column] = /^([^/]+)\/(.+?)(?::([1-9]\d*))?(?::([1-9]\d*))?$/s.exec(text) ?? []
  if (!id || !path) throw new InvalidArgumentError('Give it as SKILL/FILE:LINE, as `secrets list` shows it.')
  return { id, path, line: line ? Number(line) : undefined, column: column ? Number(column) : undefined }
}

const foundText = (places: SecretPlace[]): string =>
  places.length === 0
    ? 'Nothing is withheld as a secret.'
    : `${table(places.map((place) => [placeText(place), place.hint || 'the whole file']))}\n\n` +
      'These files are neither pushed nor exported. For one that is no secret: skills-manager secrets allow PLACE'

const allowedText = (alarms: FalseAlarm[]): string =>
  alarms.length === 0 ? 'No false alarm has been cleared.' : table(alarms.map(({ id, place }) => [id, place]))

export function declareSecrets({ program, session }: Cli): void {
  const secrets = group(
    program,
    'secrets',
    'show what is withheld as a secret, and clear false alarms',
    'secrets list deploy',
  )

  reading(
    asDefaultOf(secrets),
    'list [ids...]',
    'show what looks like a secret, in these skills or the whole library',
    'secrets list deploy',
  ).action(async (ids) => session.show(await session.look('secrets.find', { ids: ifAny(ids) }), foundText))

  changing(secrets, 'allow', 'say that one value is no secret', 'secrets allow deploy/config/db.json:3')
    .argument('<place>', 'SKILL/FILE:LINE, as `secrets list` shows it', placeOf)
    .action((place) => session.change('secrets.allow', place))

  reading(secrets, 'allowed', 'list the false alarms that have been cleared', 'secrets allowed').action(
    async () => session.show(await session.call('secrets.allowed', {}), allowedText),
  )

  changing(secrets, 'revoke <id>', 'treat a value as a secret again', 'secrets revoke 3fa9c1d2').action(
    (id) => session.change('secrets.revoke', { id }),
  )
}
