import { basename, join } from 'node:path'
import { isReadable, peekFolder, targetAt } from '#core/foundation/disk/locate.ts'
import { expandPath, type Environment, type Paths } from '#core/foundation/disk/paths.ts'
import { MODEL } from './model.ts'

export const ownModelFolder = (paths: Paths): string => join(paths.state, 'embedding-model')

/** The user's own folder for the model. Nothing in it is ever written or deleted. */
export const givenModelFolder = (env: Environment, paths: Paths): string | undefined =>
  env.SKILLS_MANAGER_EMBEDDINGS ? expandPath(paths.home, env.SKILLS_MANAGER_EMBEDDINGS) : undefined

/** Changes when a file of the model does. `undefined` unless every file is there, at its full size. */
export function modelStamp(folder: string): string | undefined {
  const stamps = Object.values(MODEL.files).map(({ path, bytes }) => {
    const file = join(folder, path)
    const stats = isReadable(file) ? targetAt(file) : undefined
    return stats?.size === bytes ? stats.ctimeMs : undefined
  })
  return stamps.includes(undefined) ? undefined : stamps.join()
}

/** Where a clone, a download by name and the hub's own cache put the repository's files. */
function placesIn(given: string): string[] {
  const cached = `models--${MODEL.name.replace('/', '--')}`
  return ['', MODEL.name, basename(MODEL.name), cached, join('hub', cached)].flatMap((name) => {
    const [folder, snapshots] = [join(given, name), join(given, name, 'snapshots')]
    const revisions = peekFolder(snapshots).map((entry) => entry.name)
    const [pinned, others] = [MODEL.revision, revisions.map((revision) => join(snapshots, revision))]
    return [folder, join(folder, pinned), join(snapshots, pinned), ...others]
  })
}

/** The folder that holds the model's files, or that should. */
export function modelFolder(env: Environment, paths: Paths): string {
  const given = givenModelFolder(env, paths)
  if (given === undefined) return ownModelFolder(paths)
  if (modelStamp(given)) return given
  const places = placesIn(given)
  const hasSome = (place: string): boolean =>
    Object.values(MODEL.files).some(({ path }) => isReadable(join(place, path)))
  return places.find(modelStamp) ?? places.find(hasSome) ?? given
}
