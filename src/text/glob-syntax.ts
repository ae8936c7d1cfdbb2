// What can be said of a glob without matching it. It is apart from glob.ts so that a plain run loads no matcher.

/** The glob that matches this text alone. */
export const escapeGlob = (text: string): string => text.replace(/[\\*?[\]{}()!+@|]/g, '\\$&');

export const unescapeGlob = (glob: string): string => glob.replace(/\\(.)/gs, '$1');

export const hasWildcard = (glob: string): boolean => /[*?[{]|\(.*\|/.test(glob.replace(/\\./gs, ''));

/** As in .gitignore, a pattern with no slash inside it counts at any depth. */
export const isBareName = (glob: string): boolean => !/\/./.test(glob) && !/^\.{0,2}\/?$/.test(glob);
