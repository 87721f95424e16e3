/** The text inside gzipped bytes. */
export function gunzip(/** @type {BlobPart} */ bytes) {
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}
