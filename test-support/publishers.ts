// Stand-ins on loopback for a site that publishes skills, and for an npm registry.
import { hash } from 'node:crypto'
import { createServer } from 'node:http'
import { gzipSync } from 'node:zlib'
import { Header } from 'tar'
import { onTestFinished } from 'vitest'
import { listen } from './web.ts'

type Content = string | Uint8Array

/** Takes any path, as a hostile packer would. `{ link }` is a symbolic link, and `{ size }` a header with no content. */
export function tarball(files: Record<string, string | { link?: string; size?: number }>): Buffer {
  const blocks = Object.entries(files).flatMap(([path, file]) => {
    const { link: linkpath = '', size = 0 } = typeof file === 'string' ? {} : file
    const bytes = Buffer.from(typeof file === 'string' ? file : '')
    const header = Buffer.alloc(512)
    const type = linkpath ? 'SymbolicLink' : 'File'
    new Header({
      path,
      type,
      linkpath,
      size: size || bytes.length,
      mode: path.endsWith('.sh') ? 0o755 : 0o644,
    }).encode(header)
    return [header, bytes, Buffer.alloc(-bytes.length & 511)]
  })
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]))
}

/** Serves `files` by path, with ETags. `sent` are the paths whose content it has sent. */
export async function startSite({ hasTags = true } = {}) {
  const files = new Map<string, Content>()
  const sent: string[] = []
  const { url, close } = await listen(
    createServer((request, response) => {
      const path = decodeURIComponent(request.url ?? '').replace(/^\/|\?.*/g, '')
      const content = files.get(path)
      if (content === undefined) return void response.writeHead(404).end()
      const etag = `"${hash('sha1', content)}"`
      if (request.headers['if-none-match'] === etag) return void response.writeHead(304, { etag }).end()
      sent.push(path)
      response.writeHead(200, { ...(hasTags && { etag }), 'cache-control': 'no-cache' }).end(content)
    }),
  )
  onTestFinished(close)

  /** Version 0.1 of the index, saved with a byte order mark. */
  const publishFiles = (skills: Record<string, Record<string, string>>, at = '.well-known/skills') => {
    const entries = Object.entries(skills).map(([name, own]) => {
      for (const [path, text] of Object.entries(own)) files.set(`${at}/${name}/${path}`, text)
      return { name, description: `About ${name}.`, files: Object.keys(own) }
    })
    files.set(`${at}/index.json`, `\uFEFF${JSON.stringify({ skills: entries })}`)
  }

  /** Version 0.2: a text is a SKILL.md, and bytes are an archive. */
  const publishDigests = (skills: Record<string, Content>) => {
    const entries = Object.entries(skills).map(([name, content]) => {
      files.set(`files/${name}`, content)
      const type = typeof content === 'string' ? 'skill-md' : 'archive'
      return {
        name,
        description: `About ${name}.`,
        type,
        url: `../../files/${name}`,
        digest: `sha256:${hash('sha256', content)}`,
      }
    })
    const $schema = 'https://schemas.agentskills.io/discovery/0.2.0/schema.json'
    files.set('.well-known/agent-skills/index.json', JSON.stringify({ $schema, skills: entries }))
  }

  const versions: Record<string, object> = {}
  /** As a registry has it. Returns the path of the tarball. */
  const publishPackage = (manifest: { name: string; version: string }, own: Record<string, string>) => {
    const { name, version } = manifest
    const all = Object.entries({ ...own, 'package.json': JSON.stringify(manifest) })
    const bytes = tarball(Object.fromEntries(all.map(([path, text]) => [`package/${path}`, text])))
    const path = `${name}/-/${version}.tgz`
    versions[version] = {
      ...manifest,
      dist: { tarball: `${url}/${path}`, integrity: `sha512-${hash('sha512', bytes, 'base64')}` },
    }
    files.set(path, bytes).set(name, JSON.stringify({ name, versions, 'dist-tags': { latest: version } }))
    return path
  }
  return { url, files, sent, publishFiles, publishDigests, publishPackage }
}
