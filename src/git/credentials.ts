/** Variables that give one git process a token, for one address alone. The empty values drop any that is stored. */
export function credentialsFor({
  url,
  user,
  token,
}: {
  url: string;
  user: string;
  token: string;
}): Record<string, string> {
  const header = `Authorization: Basic ${Buffer.from(`${user}:${token}`).toString('base64')}`;
  const key = `http.${url}.extraheader`;
  return {
    GIT_CONFIG_COUNT: '3',
    ...{ GIT_CONFIG_KEY_0: key, GIT_CONFIG_VALUE_0: '' },
    ...{ GIT_CONFIG_KEY_1: key, GIT_CONFIG_VALUE_1: header },
    ...{ GIT_CONFIG_KEY_2: 'credential.helper', GIT_CONFIG_VALUE_2: '' },
  };
}
