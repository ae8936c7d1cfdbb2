// What the name of a variable or a field says about its value.
import { splitWords } from '../text/looks.ts';

/** These count at the end of a word too, as in PGPASSWORD. */
const SECRET_WORD =
  /(token|secret|password|passwd|passphrase|passcode|credential|webhook|key|pass|pwd|psw|jwt|dsn|auth)s?$|^(pat|pw|creds?|authorization|cookie|bearer|secret(?!ar)\w+|password\w+)$/;
const ORDINARY_WORD = /^(by|com|ask|sur|tres)pass$|^(mon|don|tur|hoc|hot|whis)keys?$/;
const ORDINARY_NAME = /^(PWD|OLDPWD|GIT_CONFIG_KEY_\d+)$/;
/** A key that names something and opens nothing. */
const ORDINARY_KEY = /\b(cache|project|issue|sort|partition|foreign|routing|idempotency|public|pub) keys?\b/g;
/** As a name's last word, these say that the value is about a secret. */
const DESCRIBING_WORD =
  /^(id|name|user|username|email|type|kind|mode|method|provider|backend|strategy|scheme|policy|alg|algorithm|format|header|prefix|field|issuer|audience|scopes?|realm|domain|host|region|ttl|enabled|disabled|required|file|path|dir|sock|helper|store|sha|commit|hash|digest|version|tag)$/;

function wordsOf(name: string): string[] {
  return splitWords(name.replace(/\d+/g, '_')).map((word) => word.toLowerCase());
}

export function isSecretName(name: string): boolean {
  if (ORDINARY_NAME.test(name)) return false;
  const rest = wordsOf(name).join(' ').replace(ORDINARY_KEY, '');
  return rest.split(' ').some((word) => SECRET_WORD.test(word) && !ORDINARY_WORD.test(word));
}

/** Whether the name is like AUTH_PROVIDER or KEY_FILE. A wordlike value under such a name is no secret. */
export function isDescribingName(name: string): boolean {
  return DESCRIBING_WORD.test(wordsOf(name).at(-1) ?? '') || /\bpublic\b/.test(wordsOf(name).join(' '));
}

/** Whether a CI system gives a job's identity in this variable, with which a command could log in to a cloud. */
export function isIdentityName(name: string): boolean {
  return /(^|_)(ID|OIDC|IDENTITY)_TOKEN(_V\d)?$|^(ACTIONS_ID_TOKEN_\w+|CI_JOB_JWT\w*|SYSTEM_OIDCREQUESTURI)$/i.test(
    name,
  );
}
