/** The words in a Google API's refusal. What comes from the way there is plain text. */
export async function refusalIn(reply: Response): Promise<string> {
  if (!reply.headers.get('content-type')?.includes('json')) return reply.text();
  return ((await reply.json()) as { error: { message: string } }).error.message;
}
