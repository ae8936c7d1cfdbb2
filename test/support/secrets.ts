// Made-up secrets, put together from pieces so that no scanner finds one in the repository.
import { createHash, generateKeyPairSync } from 'node:crypto';

/** Letters and digits that look random, and are the same for the same seed. */
export function random(seed, length = 24, unwanted = /[^A-Za-z\d]/g) {
  const bytes = createHash('shake256', { outputLength: 4 * length + 60 }).update(String(seed));
  return bytes.digest('base64').replace(unwanted, '').slice(0, length);
}

const hex = (seed, length) => createHash('sha512').update(String(seed)).digest('hex').slice(0, length);
const base64url = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');

/** A token of each well-known format. */
export const tokens = (seed) =>
  [
    ['ops', '_', btoa(JSON.stringify({ secret: random(seed, 120) }))],
    ['sk', '-ant-api03-', random(seed, 93), 'AA'],
    ['AK', 'IA', random(seed, 16, /[^A-Z2-7]/g)],
    ['AGE-SECRET', '-KEY-1', random(seed, 58).toUpperCase()],
    ['da', 'pi', hex(seed, 32)],
    ['dop', '_v1_', hex(seed, 64)],
    ['dckr', '_pat_', random(seed, 27)],
    ['fig', 'd_', random(seed, 40)],
    ['gh', 'p_', random(seed, 36)],
    ['github', '_pat_', random(seed, 22), '_', random(seed, 59)],
    ['gl', 'pat-', random(seed, 20)],
    ['gl', 'rt-', random(seed, 20)],
    ['AI', 'za', random(seed, 35)],
    ['ya', '29.', random(seed, 100)],
    ['gl', 'sa_', random(seed, 32), '_', hex(seed, 8)],
    ['gs', 'k_', random(seed, 52)],
    ['hv', 's.', random(seed, 95)],
    ['h', 'f_', random(seed, 34, /[^A-Za-z]/g)],
    [base64url({ alg: 'HS256' }), '.', base64url({ sub: random(seed) }), '.', random(seed, 43)],
    ['lin', '_api_', random(seed, 40)],
    ['nt', 'n_', '12345678901', random(seed, 35)],
    ['np', 'm_', random(seed, 36)],
    ['sk', '-', random(seed, 20), btoa('OpenAI'), random(seed, 20)],
    ['sk', '-proj-', random(seed, 120)],
    ['pypi', '-AgE', random(seed, 80)],
    ['S', 'G.', random(seed, 22), '.', random(seed, 43)],
    ['shp', 'at_', hex(seed, 32)],
    ['xo', 'xb-', '1234567890-1234567890-', random(seed)],
    ['hooks.', 'slack.com/services/', 'T01234567/B01234567/', random(seed)],
    ['discord.com', '/api/webhooks/', '1234567890/', random(seed, 68)],
    ['sk', '_live_', random(seed)],
    ['vc', 'p_', random(seed, 40)],
  ].map((pieces) => pieces.join(''));

export const githubToken = (seed) => tokens(seed).find((token) => token.startsWith('ghp'));

/** Texts that give a credential away, each with that credential. */
export const inSettings = (seed) =>
  [
    [['postgres://app', ':', '%@db.internal/app'], random(seed, 12)],
    [['redis://', ':', '%@cache:6379'], random(seed, 12)],
    [['https://', '%@git.internal/a.git'], hex(seed, 40)],
    [['https://api.internal/v1?a=1&access_', 'token=%&b=2'], hex(seed, 32)],
    [['Server=db;Pass', 'word=%;'], hex(seed, 24)],
    [['> Author', 'ization: Bearer %\r\n'], hex(seed, 24)],
    [['{"author', 'ization":"Basic %"}'], btoa(`deploy:${random(seed)}`)],
    [['x-api', '-key: %'], hex(seed, 24)],
    [['aws_secret', '_access_key = %'], random(seed, 40)],
  ].map(([pieces, secret]) => [pieces.join('').replace('%', secret), secret]);

export const privateKey = (type = 'rsa', options = {}) =>
  generateKeyPairSync(type, { modulusLength: 1024, namedCurve: 'P-256' }).privateKey.export({
    ...{ type: 'pkcs8', format: 'pem' },
    ...options,
  });

export const keyLines = (key) => key.split('\n').filter((line) => /^[\w+/=]{8,}$/.test(line));
