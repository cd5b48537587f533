// The project's own lint rules. docs/architecture.md says what each is for.
import { coreIndex } from './core-index.js'
import { layerOrder } from './layer-order.js'
import { systemAccess } from './system-access.js'
import { tableWriter } from './table-writer.js'

export default {
  meta: { name: 'architecture' },
  rules: {
    'core-index': coreIndex,
    'layer-order': layerOrder,
    'system-access': systemAccess,
    'table-writer': tableWriter,
  },
}
