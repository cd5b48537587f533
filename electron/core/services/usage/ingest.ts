import { causeOf, Refusal } from '#shared/errors.ts'
import type { ScanReport } from '#shared/model/app.ts'
import { clientsWith, type ClientWith } from '#core/foundation/clients/registry.ts'
import type { Context } from '#core/foundation/context/context.ts'
import { errorCode, isInside } from '#core/foundation/disk/locate.ts'
import {
  fileAt,
  type TranscriptFile,
  type TranscriptRoot,
} from '#core/foundation/transcripts/transcript-files.ts'
import { countUsesInSteps } from './counting.ts'
import { storeLateUses } from './late-uses.ts'
import { listStored, readStored } from './stored-transcripts.ts'
import { STAMPS, stampsBelow, TranscriptListing, type Reach, type Stamp } from './transcript-listing.ts'
import { TranscriptScan } from './transcript-scan.ts'
import { countUsesAfter, lastSerial } from './uses.ts'

/** Older history is for a full scan to read. */
export const JUST_WRITTEN_MS = 60_000

type Report = Pick<ScanReport, 'transcriptsRead' | 'newUses' | 'skipped'>

export const transcriptRoots = (ctx: Context): (TranscriptRoot & { client: ClientWith<'transcripts'> })[] =>
  clientsWith('transcripts').flatMap((client) =>
    client.transcripts
      .folders(ctx)
      .map((folder) => ({ client, folder, subfolder: client.transcripts.subfolder })),
  )

type Root = ReturnType<typeof transcriptRoots>[number]

export const isDatabase = ({ client }: Root): boolean => client.transcripts.areInDatabase === true

/** A transcript that a scan has listed, as it is now. The scan reports a database that cannot be read. */
export async function transcriptAt(ctx: Context, path: string): Promise<TranscriptFile | undefined> {
  const store = transcriptRoots(ctx).find((root) => isDatabase(root) && isInside(path, root.folder))
  return store ? readStored(store, path).catch(() => undefined) : fileAt(path)
}

const differs = (file: TranscriptFile, before: Stamp | undefined): boolean =>
  before?.size !== file.size || before.changedAt !== file.changedAt

export async function orSkip(path: string, skipped: Report['skipped'], read: () => unknown): Promise<void> {
  try {
    await read()
  } catch (error) {
    // A cancelled job or a failing database is not the file's fault.
    if (error instanceof Refusal || errorCode(error)?.startsWith('SQLITE')) throw error
    if (errorCode(error) !== 'ENOENT') skipped.push({ path, cause: causeOf(error) })
  }
}

/** Reads the conversations in a database that are `wanted`, and returns how many. */
async function readDatabase(
  scan: TranscriptScan,
  root: Root,
  skipped: Report['skipped'],
  wanted: (conversation: Omit<Stamp, 'size'>) => boolean,
): Promise<number> {
  let read = 0
  await orSkip(root.folder, skipped, async () => {
    for (const { path } of (await listStored(root)).filter(wanted))
      await orSkip(path, skipped, async () => {
        const file = await readStored(root, path)
        if (file) await scan.readTranscript(root.client, file)
        read++
      })
  })
  return read
}

/** Stores the events in whatever the clients have written since the last call. Hold the lock. */
export async function readTranscripts(ctx: Context, reach: Reach = 'full'): Promise<Report> {
  const roots = transcriptRoots(ctx)
  const listing = new TranscriptListing(
    ctx,
    roots.filter((root) => !isDatabase(root)),
    reach,
  )
  const report: Report = { transcriptsRead: 0, newUses: 0, skipped: listing.skipped }
  const unseen = listing.stored

  function hasChanged(file: TranscriptFile): boolean {
    const before = unseen.get(file.path) ?? ctx.db.get<Stamp>(`${STAMPS} WHERE path = ?`, file.path)
    unseen.delete(file.path)
    return differs(file, before)
  }

  const changed = [...listing.files.values()].filter(({ file }) => hasChanged(file))
  const serial = lastSerial(ctx)
  storeLateUses(ctx)
  const scan = new TranscriptScan(
    ctx,
    changed.reduce((bytes, { file }) => bytes + file.size, 0),
  )

  for (const { root, file } of changed) {
    await orSkip(file.path, report.skipped, async () => {
      await scan.readTranscript(root.client, file)
      report.transcriptsRead++
    })
  }
  for (const root of roots.filter(isDatabase)) {
    for (const stamp of stampsBelow(ctx, root.folder)) unseen.set(stamp.path, stamp)
    report.transcriptsRead += await readDatabase(scan, root, report.skipped, ({ path, changedAt }) => {
      const before = unseen.get(path)
      unseen.delete(path)
      return before?.changedAt !== changedAt
    })
  }
  for (const client of clientsWith('transcripts')) {
    const path = client.transcripts.lastUsesFile?.(ctx)
    if (path === undefined) continue
    await orSkip(path, report.skipped, async () => {
      const file = fileAt(path)
      if (file && hasChanged(file)) await scan.readLastUses(client, file)
    })
  }
  for (const path of unseen.keys()) scan.forget(path)
  scan.flush()
  listing.remember(
    report.skipped.map(({ path }) => path),
    report.transcriptsRead > 0,
  )
  await countUsesInSteps(ctx)
  return { ...report, newUses: countUsesAfter(ctx, serial) }
}

/** Reads what was added to these transcripts alone, and says whether it held any event. Hold the lock. */
export async function readGrowth(ctx: Context, paths: string[]): Promise<boolean> {
  const roots = transcriptRoots(ctx)
  const scan = new TranscriptScan(ctx, 0)
  const hasJustGrown = ({ path, changedAt }: Omit<Stamp, 'size'>): boolean =>
    changedAt >= Date.now() - JUST_WRITTEN_MS &&
    changedAt !== ctx.db.get<Stamp>(`${STAMPS} WHERE path = ?`, path)?.changedAt
  for (const path of paths) {
    const store = roots.find((root) => isDatabase(root) && root.folder === path)
    if (store) {
      await readDatabase(scan, store, [], hasJustGrown)
      continue
    }
    // The next full scan reports a file that cannot be read.
    await orSkip(path, [], async () => {
      const file = fileAt(path)
      const client = roots.find(({ folder }) => isInside(path, folder))?.client
      if (file && client && differs(file, ctx.db.get(`${STAMPS} WHERE path = ?`, path)))
        await scan.readTranscript(client, file)
    })
  }
  // Every write makes an open window fetch again, so bookmarks without events wait for the next full scan.
  if (scan.foundEvents) scan.flush()
  return scan.foundEvents
}
