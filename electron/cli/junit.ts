import { describe } from '#shared/messages.ts'
import type { TestReport } from '#shared/model/testing.ts'
import type { LayerOutcomes, Outcome } from '#shared/test-outcomes.ts'

/** XML has no way to write most control characters, even as references. */
const escaped = (text: string): string =>
  text
    .toWellFormed()
    .replaceAll(/(?![\t\n\r])[\p{Cc}\ufffe\uffff]/gu, '')
    .replaceAll(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`)

function element(name: string, attributes: Record<string, string | number>, content = ''): string {
  const pairs = Object.entries(attributes).map(([key, value]) => ` ${key}="${escaped(String(value))}"`)
  return `<${name}${pairs.join('')}>${content}</${name}>`
}

const ELEMENTS = { fail: 'failure', error: 'error', inconclusive: 'skipped' }

function testCase(classname: string, { name, verdict, details, seconds }: Outcome): string {
  const text = escaped(details.join('\n'))
  const content =
    verdict === 'pass'
      ? text && element('system-out', {}, text)
      : element(ELEMENTS[verdict], { message: details[0] ?? name }, text)
  return element('testcase', { classname, name, time: seconds.toFixed(3) }, content)
}

type Unrun = Omit<TestReport['skipped'][number], 'layer'> & { layer: string }

export function junitXml(skill: string, layers: LayerOutcomes[], skipped: Unrun[]): string {
  const suites = layers.map(({ layer, facts, outcomes }) => {
    const name = `${skill}.${layer}`
    const count = (wanted: string): number => outcomes.filter(({ verdict }) => verdict === wanted).length
    const content = [
      ...outcomes.map((outcome) => testCase(name, outcome)),
      element('system-out', {}, escaped(facts.join('\n'))),
    ]
    return element(
      'testsuite',
      {
        name,
        tests: outcomes.length,
        failures: count('fail'),
        errors: count('error'),
        ...(count('inconclusive') > 0 && { skipped: count('inconclusive') }),
      },
      `\n${content.join('\n')}\n`,
    )
  })
  const unrun = skipped.map(({ layer, said, isError }) => {
    const name = `${skill}.${layer}`
    const reason = element(isError ? 'error' : 'skipped', { message: describe(said) })
    return element(
      'testsuite',
      { name, tests: 1, failures: 0, errors: isError ? 1 : 0, skipped: isError ? 0 : 1 },
      element('testcase', { classname: name, name: layer }, reason),
    )
  })
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element('testsuites', { name: skill }, `\n${[...suites, ...unrun].join('\n')}\n`)}\n`
}
