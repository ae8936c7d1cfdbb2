// The mounts of the read-only sandbox. It shows what --sandbox shows, and lets only /tmp be written.
import fs from 'node:fs';
import path from 'node:path';
import { isWithin, realPath, statOf } from '../disk/real-path.ts';
import type { SandboxLayout } from './sandbox-layout.ts';
import { basicArguments } from './sandbox-linux.ts';

export interface Mounts {
  layout: SandboxLayout;
  /** Folders within the layout that are to look empty. */
  emptied: string[];
  /** Files to show in place of others. */
  files: [source: string, place: string][];
  /** An audit may write there, and in an empty home that ends with the command. */
  auditHome?: string;
  /** Where any command of the run has a mount. */
  everyPlace: string[];
}

type Mount = [place: string, words: string[]];

/** The folders in /tmp that hold mounts. Each becomes a mount itself, so that no command can swap it for a link. */
export function foldersInTmp(places: string[]): string[] {
  return [...new Set(places.flatMap((place) => /^\/tmp\/[^/]+(?=\/)/.exec(place) ?? []))];
}

export function readOnlyArguments({ layout, emptied, files, auditHome, everyPlace }: Mounts): string[] {
  const { userHome, temporary } = layout;
  const areas = layout.areas.filter(([file]) => !emptied.some((folder) => isWithin(folder, file)));
  const isFolder = (file: string): boolean => statOf(file)?.isDirectory() ?? false;
  const hidden = areas.filter(([, access]) => access === 'hidden').map(([file]) => file);
  const shown = areas.filter(([, access]) => access !== 'hidden').map(([file]) => file);
  const empty = [...new Set([...foldersInTmp(everyPlace), userHome, ...hidden.filter(isFolder), ...emptied])].filter(
    (folder) => !['/', '/tmp', ...shown].includes(folder),
  );
  const mounts = [
    ...empty.map((folder): Mount => [folder, ['--tmpfs']]),
    ...shown.map((file): Mount => [file, ['--ro-bind-try', file]]),
    ...hidden.filter((file) => !isFolder(file)).map((file): Mount => [file, ['--ro-bind', '/dev/null']]),
    ...files.map(([source, place]): Mount => [place, ['--ro-bind', source]]),
    ...(auditHome ? [[auditHome, ['--bind', auditHome]] as Mount] : []),
  ];
  const sealed = empty.filter((folder) => !auditHome || folder !== userHome);
  return [
    ...basicArguments(temporary),
    ...mounts.sort(([a], [b]) => a.length - b.length).flatMap(([place, words]) => [...words, place]),
    ...[...sealed, '/'].flatMap((folder) => ['--remount-ro', folder]),
  ];
}

/** A read-only mount does not stop a connection to a socket, so each that a server has in a shown folder is covered. */
export function findSockets(layout: SandboxLayout): string[] {
  const lines = fs.readFileSync('/proc/net/unix', 'utf8').matchAll(/^(?:\S+ +){7}([^@\s].*)/gm);
  const folders = layout.areas.filter(([, access]) => access === 'write').map(([folder]) => folder);
  // A relative name is told as the server gave it, which most likely ran in the working folder.
  const places = [...lines].flatMap(([, name = '']) => folders.map((folder) => path.resolve(folder, name)));
  const sockets = [...new Set(places)].filter((file) => statOf(file)?.isSocket()).map((file) => realPath(file));
  return sockets.filter((file) => layout.accessTo(file) !== 'hidden' && !isWithin(layout.temporary, file));
}
