/** An OAuth scope's whole name. */
export function scopeUrl(name: string): string {
  return `https://www.googleapis.com/auth/${name}`;
}
