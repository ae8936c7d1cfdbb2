/** A kind of value that an option takes. */
export interface Kind<T> {
  /** Its name in help. A switch has none. */
  placeholder?: string;
  /** Completes "must be …". */
  expects: string;
  choices?: readonly string[];
  /** A path from the working folder, which the run reads or writes. */
  path?: 'input' | 'output';
  /** Undefined for a text that is no such value. */
  parse(text: string): T | undefined;
}

const NUMBER = /^(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const UNIT_MS: Record<string, number> = { '': 1000, ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

const toNumber = (text: string): number | undefined => (NUMBER.test(text.trim()) ? Number(text) : undefined);

export const onOff: Kind<boolean> = {
  expects: 'true or false',
  parse: (text) => (/^(true|false)$/i.test(text) ? text.toLowerCase() === 'true' : undefined),
};

export const anyText = (placeholder: string): Kind<string> => ({ placeholder, expects: 'text', parse: (text) => text });

export const someText = (placeholder: string): Kind<string> => ({
  placeholder,
  expects: 'some text',
  parse: (text) => text.trim() || undefined,
});

export const filePath = (placeholder: 'FILE' | 'DIR', path: 'input' | 'output'): Kind<string> => ({
  placeholder,
  path,
  expects: 'a path',
  parse: (text) => text || undefined,
});

export function oneOf<const Choice extends string>(placeholder: string, choices: readonly Choice[]): Kind<Choice> {
  return {
    placeholder,
    choices,
    expects: `one of ${choices.join(', ')}`,
    parse: (text) => choices.find((choice) => choice.toLowerCase() === text.trim().toLowerCase()),
  };
}

export const someOf = (placeholder: string, choices: string[]): Kind<string> => ({
  placeholder,
  expects: `some of ${choices.join(', ')}, parted by commas`,
  parse(text): string | undefined {
    const words = text
      .toLowerCase()
      .split(/[\s,]+/)
      .filter(Boolean);
    return words.every((word) => choices.includes(word)) ? words.join(',') : undefined;
  },
});

export const uuid: Kind<string> = {
  placeholder: 'UUID',
  expects: 'a UUID, as uuidgen prints one',
  parse: (text) => /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/.exec(text.trim().toLowerCase())?.[0],
};

export const count: Kind<number> = {
  placeholder: 'N',
  expects: 'a whole number of 1 or more',
  parse(text): number | undefined {
    const value = toNumber(text);
    return value && Number.isInteger(value) ? value : undefined;
  },
};

export const commitId: Kind<string> = {
  placeholder: 'SHA',
  expects: "a commit's hash, of 7 digits or more",
  parse: (text) => /^[0-9a-f]{7,64}$/.exec(text.trim().toLowerCase())?.[0],
};

export const amount: Kind<number> = {
  placeholder: 'N',
  expects: 'a number above 0',
  parse: (text) => toNumber(text) || undefined,
};

/** In dollars for a million tokens. */
export interface TokenPrice {
  input: number;
  output: number;
  cacheRead: number;
}

export const tokenPrice: Kind<TokenPrice> = {
  placeholder: 'IN,OUT',
  expects: 'dollars for a million input and output tokens, such as 3,15, or with cache reads 3,15,0.3',
  parse(text): TokenPrice | undefined {
    const numbers = text.split(',').map((part) => toNumber(part.trim().replace(/^\$/, '')));
    const [input = 0, output = 0, cacheRead = input] = numbers;
    return [2, 3].includes(numbers.length) && numbers.every(Number.isFinite) ? { input, output, cacheRead } : undefined;
  },
};

/** In milliseconds. */
export const durationOrZero: Kind<number> = {
  placeholder: 'DURATION',
  expects: 'seconds, or a duration such as 90s, 10m, 2h or 30d',
  parse(text): number | undefined {
    const [, digits = '', unit = ''] = /^(.*?)(ms|[smhd])?$/.exec(text.trim().toLowerCase()) ?? [];
    const value = toNumber(digits);
    return value === undefined ? undefined : value * (UNIT_MS[unit] ?? 1);
  },
};

export const duration: Kind<number> = {
  ...durationOrZero,
  expects: `${durationOrZero.expects}, above 0`,
  parse: (text) => durationOrZero.parse(text) || undefined,
};

/** `none` lifts a limit, and reads as Infinity. */
export const orNone = (kind: Kind<number>): Kind<number> => ({
  ...kind,
  expects: `${kind.expects}, or none`,
  parse: (text) => (text.trim().toLowerCase() === 'none' ? Infinity : kind.parse(text)),
});

export interface Shard {
  /** From 1. */
  index: number;
  total: number;
}

export const shard: Kind<Shard> = {
  placeholder: 'I/N',
  expects: 'a share such as 2/8, counted from 1',
  parse(text): Shard | undefined {
    const [index = 0, total = 0] = /^(\d+)\/(\d+)$/.exec(text.trim())?.slice(1).map(Number) ?? [];
    return index >= 1 && index <= total ? { index, total } : undefined;
  },
};
