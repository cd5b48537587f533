// The project's own lint rules. docs/architecture.md says what each is for.
import { layerOrder } from './layer-order.js'
import { systemAccess } from './system-access.js'

export default {
  meta: { name: 'architecture' },
  rules: { 'layer-order': layerOrder, 'system-access': systemAccess },
}
