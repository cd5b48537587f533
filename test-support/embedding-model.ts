import { fileURLToPath } from 'node:url'

/** Add it to the environment of a test that needs the real embedding model. */
export const WITH_MODEL = {
  SKILLS_MANAGER_EMBEDDINGS: fileURLToPath(new URL('../.runtime/embedding-model', import.meta.url)),
}
