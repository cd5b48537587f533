/** The number of migrations. A hook needs to know it, and has no time to load them. */
export const LATEST_FORMAT = 15
