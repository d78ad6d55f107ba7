// Matches a search query against frames.

import { getFrameLocation, getFrameName, view } from "./view.mjs";

/** A shorter query without a slash would match a directory of nearly every absolute path. */
const MIN_DIRECTORY_PREFIX_LENGTH = 3;

/**
 * Returns whether each frame matches, or null for an empty query. A query matches any part of a function's or a file's
 * name and the start of a directory's name. With a slash, it matches any part of the path. The root never matches.
 * @param {string} query
 */
export function matchFrames(query) {
  /** @param {string} text */
  const normalize = (text) => text.toLowerCase().replaceAll("\\", "/");
  const needle = normalize(query.trim());
  if (!needle) return null;
  const fileMatches = view.files.map((file) => {
    if (needle.includes("/")) return normalize(file).includes(needle);
    return needle.length >= MIN_DIRECTORY_PREFIX_LENGTH && `/${normalize(file)}`.includes(`/${needle}`);
  });
  return view.frames.map(
    (frame, index) => index > 0 && (fileMatches[frame.file] || normalize(`${getFrameName(frame)} ${getFrameLocation(frame)}`).includes(needle)),
  );
}
