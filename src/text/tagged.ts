/** The text between tags that it cannot close itself. */
export function tagged(name: string, text: string): string {
  let tag = name;
  while (text.toLowerCase().includes(`</${tag}`)) tag = `${name}-${Math.random().toString(36).slice(2)}`;
  return `<${tag}>\n${text}\n</${tag}>`;
}
