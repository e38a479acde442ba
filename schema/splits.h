/* Region boundaries that do not come from the data. Results live in the arena, in order, and
 * mistakes are ERROR_USAGE. */
#pragma once

#include "schema/layout.h"

#define SPLITS_MAX_REGIONS 65536

/* Puts keys in order. An empty or repeated one is a mistake. */
int splits_settle(struct splits *splits, struct error *err);

/* From keys with \xHH escapes, in any order. */
int splits_from_list(const char *const *keys, size_t count, struct arena *arena, struct splits *out,
                     struct error *err);

/* From a file with one such key on each line, as the HBase shell's SPLITS_FILE. */
int splits_from_file(const char *path, struct arena *arena, struct splits *out, struct error *err);

/* As HBase's RegionSplitter: "hex", "uniform" or "decimal", or their class names. */
int splits_by_algorithm(const char *name, size_t regions, struct arena *arena, struct splits *out,
                        struct error *err);

/* One region for each bucket of a salted list, or of a template that starts with bucket:N.
 * False for any other key. */
bool splits_for_buckets(const struct key_layout *key, struct arena *arena, struct splits *out);

/* Those of its key's buckets, or of SPLIT ON. False if the layout calls for none. */
bool splits_for_layout(const struct table_layout *layout, struct arena *arena, struct splits *out);

/* Phoenix fills each split key with zeros, up to the shortest row key that starts with it. */
void splits_pad_for_phoenix(const struct key_layout *key, struct splits *splits,
                            struct arena *arena);
