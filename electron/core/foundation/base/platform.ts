export const WINDOWS = process.platform === 'win32'
export const MAC = process.platform === 'darwin'
export const LINUX = process.platform === 'linux'
