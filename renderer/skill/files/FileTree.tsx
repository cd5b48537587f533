import { File, Lock } from 'lucide-react'
import { Paged } from '../../components/Paged.tsx'
import { t } from '../../text/language.ts'

const FILES_SHOWN_OPEN = 40

interface Props {
  paths: string[]
  /** The part of each path that the levels above have shown. */
  prefix?: string
  entryFile: string
  selected: string | undefined
  unsaved: string[]
  onSelect: (path: string) => void
}

export function FileTree({ paths, prefix = '', ...shared }: Props) {
  const { entryFile, selected, unsaved, onSelect } = shared
  const folderOf = (path: string) => path.slice(prefix.length, path.indexOf('/', prefix.length) + 1)
  const groups = Map.groupBy(paths, folderOf)
  const files = groups.get('') ?? []
  groups.delete('')
  return (
    <>
      <Paged items={files} size={FILES_SHOWN_OPEN}>
        {(path) => (
          <button
            key={path}
            type="button"
            className="nav-item"
            title={path}
            aria-current={path === selected}
            onClick={() => onSelect(path)}
          >
            {path === entryFile ? <Lock /> : <File />}
            <span className="clip grow">{path.slice(prefix.length)}</span>
            {unsaved.includes(path) && <i className="dot" title={t('state.unsaved')} />}
          </button>
        )}
      </Paged>
      {[...groups].map(([folder, inside]) => (
        <details
          key={folder}
          open={inside.length <= FILES_SHOWN_OPEN || selected?.startsWith(prefix + folder)}
        >
          <summary>{folder.slice(0, -1)}</summary>
          <div className="branch">
            <FileTree {...shared} paths={inside} prefix={prefix + folder} />
          </div>
        </details>
      ))}
    </>
  )
}
