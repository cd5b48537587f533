/** A user name stays for SSH, where it is no secret and is needed. */
export const withoutCredentials = (text: string): string =>
  text.replaceAll(/\b(https?:\/\/)[^/\s]*@/gi, '$1').replaceAll(/\b(\w+:\/\/[^/\s:@]+):[^/\s]*@/g, '$1@')
