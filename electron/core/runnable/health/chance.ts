export interface Count {
  calls: number
  errors: number
}

function logChoose(from: number, chosen: number): number {
  let sum = 0
  for (let step = 1; step <= Math.min(chosen, from - chosen); step++)
    sum += Math.log((from - step + 1) / step)
  return sum
}

/** How often `suspect` would get this many of all the errors or more, if both were alike: Fisher's exact test, one-sided. */
export function chanceOfErrors(suspect: Count, usual: Count): number {
  const errors = suspect.errors + usual.errors
  let log =
    logChoose(suspect.calls, suspect.errors) +
    logChoose(usual.calls, usual.errors) -
    logChoose(suspect.calls + usual.calls, errors)
  let chance = 0
  for (let own = suspect.errors; own <= Math.min(errors, suspect.calls); own++) {
    chance += Math.exp(log)
    log += Math.log(((suspect.calls - own) * (errors - own)) / ((own + 1) * (usual.calls - errors + own + 1)))
  }
  return chance
}
