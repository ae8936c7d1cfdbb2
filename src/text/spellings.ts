const SHORTEST_LINE = 12;
const SHORTEST_ENCODED = 8;

/** The base64 that a secret gives alone, and in the middle of a longer text at each of the three offsets. */
function inBase64(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const inside = [0, 1, 2].map((lead) =>
    Buffer.concat([Buffer.alloc(lead), bytes])
      .toString('base64')
      .slice(Math.ceil((lead * 4) / 3), Math.floor(((lead + bytes.length) * 4) / 3)),
  );
  const standard = [bytes.toString('base64'), ...inside].filter((text) => text.length >= SHORTEST_ENCODED);
  return [...standard, ...standard.map((text) => text.replaceAll('+', '-').replaceAll('/', '_'))];
}

/** Encoders differ in what they leave alone, in how they write a space, and in the case of their digits. */
function percentEncoded(secret: string): string[] {
  const usual = encodeURIComponent(secret.toWellFormed());
  const strict = usual.replace(/[!'()*]/g, (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`);
  const inForm = new URLSearchParams({ '': secret }).toString().slice(1);
  return [usual, strict, inForm, encodeURI(secret.toWellFormed()), strict.replaceAll('%2F', '/')].flatMap((text) => [
    text,
    text.replaceAll('%20', '+'),
    text.replace(/%../g, (code) => code.toLowerCase()),
  ]);
}

/** The ways in which ordinary tools write a secret. It also hides line by line, since tools number lines. */
export function spellings(secret: string): string[] {
  const lines = secret.includes('\n') ? secret.split('\n').map((line) => line.trim()) : [];
  const inJson = JSON.stringify(secret).slice(1, -1);
  return [
    secret,
    inJson,
    inJson.replaceAll('/', '\\/'),
    ...lines.filter((line) => line.length >= SHORTEST_LINE && !line.startsWith('-----')),
    ...inBase64(secret),
    ...percentEncoded(secret),
  ];
}
