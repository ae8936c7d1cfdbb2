// What a run and its sign-in process say to each other: one JSON value each way.
import type { Environment } from '../../settings/settings.ts';
import type { MethodName } from './methods.ts';

export interface SignInRequest {
  method: MethodName;
  env: Environment;
  /** The address of the model's requests. */
  url: string;
  /** What Google's credential file held when the run began. */
  googleCredentials?: object;
}

export interface AwsKeys {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
}

/** Credentials that may soon expire: headers to send, or keys to sign with. */
export interface Grant {
  headers?: Record<string, string>;
  awsKeys?: AwsKeys;
  /** In milliseconds since the epoch. */
  expiresAt?: number;
}

export interface SignInFailure {
  message: string;
  kind: 'usage' | 'lasting' | 'transient' | 'unreachable';
}

export type SignInReply = { grant: Grant } | { failure: SignInFailure };
