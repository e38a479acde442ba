/* gzip, zstd, xz and bzip2 as streams. All take any number of members or frames in a row, check
 * each one's checksum, and fail on a cut end or on anything but zeros after the last. */
#pragma once

#include "mapper/input/stream.h"

struct compression;

/* The compression that starts with these bytes (give ten or more), or NULL. */
const struct compression *compression_detect(struct bytes start);

/* `memory` bounds the window, which a file's author chose: past it the stream fails. */
void decompress_open(struct stream *stream, struct stream *below,
                     const struct compression *compression, size_t memory);

/* About what the stream's window will come to. */
size_t decompress_memory(const struct stream *stream);
