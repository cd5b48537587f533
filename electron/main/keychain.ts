// oxlint-disable typescript/no-deprecated -- Only the synchronous calls say whether Linux has a real keychain.
import { safeStorage } from 'electron'
import { KEY_VARIABLES, KEY_VENDORS, type KeyStates, type KeyVendor } from '#shared/model/vendors.ts'
import { StoredValue } from './stored-value.ts'

/** Without one, Electron on Linux would encrypt with a password that everybody knows. */
const hasKeychain = (): boolean =>
  process.platform !== 'linux' ||
  (safeStorage.getSelectedStorageBackend() !== 'basic_text' && safeStorage.isEncryptionAvailable())

/** Model keys, encrypted with a secret in the system's keychain. It is not asked until there is a key. */
export class Keychain {
  readonly #sealed = new StoredValue<Partial<Record<KeyVendor, string>>>('keys', {})

  /** By the name of each key's variable. */
  open(): Record<string, string | undefined> {
    return Object.fromEntries(KEY_VENDORS.map((vendor) => [KEY_VARIABLES[vendor], this.#open(vendor)]))
  }

  states(): KeyStates {
    const stateOf = (vendor: KeyVendor) => {
      if (process.env[KEY_VARIABLES[vendor]]?.trim()) return 'environment'
      if (!this.#sealed.value[vendor]) return 'none'
      return this.#open(vendor) ? 'kept' : 'locked'
    }
    const keys = Object.fromEntries(KEY_VENDORS.map((vendor) => [vendor, stateOf(vendor)]))
    return { keychain: hasKeychain(), keys: keys as KeyStates['keys'] }
  }

  /** `null` forgets the key. False if there is no keychain to keep it. */
  keep(vendor: KeyVendor, key: string | null): boolean {
    if (key !== null && !(hasKeychain() && safeStorage.isEncryptionAvailable())) return false
    const sealed = key === null ? undefined : safeStorage.encryptString(key).toString('base64')
    this.#sealed.value = { ...this.#sealed.value, [vendor]: sealed }
    return true
  }

  #open(vendor: KeyVendor): string | undefined {
    const sealed = this.#sealed.value[vendor]
    try {
      return sealed && safeStorage.decryptString(Buffer.from(sealed, 'base64'))
    } catch {
      // The keychain is locked, or is another machine's.
      return undefined
    }
  }
}
