/* A connection to a live cluster, and its tables. For one thread at a time. */
#pragma once

#include "loader/cluster/bridge.h"
#include "schema/target.h"

struct cluster_options {
    const char *state;   /* NULL for the user's state folder */
    const char *staging; /* on the cluster's file system; NULL for HBase's own setting */
    const char **hadoop; /* Hadoop's generic options, such as -Dname=value */
    size_t hadoop_count;
    /* For a stand-in of a MapReduce tool: every input is a path as Hadoop reads it, and a load is
     * made whatever the tables have had. */
    bool as_hadoop_job;
};

/* All zeros is closed. */
struct cluster {
    const struct cluster_options *options;
    struct bridge *bridge;
    struct exchange exchange;
    struct arena arena; /* holds all results */
    /* This cluster's own folder under the state folder. It is a store whose tables have no files.
     */
    const char *state;
};

/* The options must outlive the cluster. Close it after a failure too. */
int cluster_open(struct cluster *cluster, const struct cluster_options *options, struct error *err);
void cluster_close(struct cluster *cluster);

/* exchange_begin and bridge_ask, with the cluster's own exchange. */
struct buffer *cluster_request(struct cluster *cluster, const char *operation, const char *word);
int cluster_ask(struct cluster *cluster, struct error *err);

/* Changes a codec to the form that the cluster reads, which matters for ZSTD. ERROR_USAGE if it has
 * none. */
int cluster_adapt_codec(struct cluster *cluster, enum codec *codec, struct error *err);

/* The table's boundaries, and a layout with only its families; that is NULL if there is no table.
 */
int cluster_describe(struct cluster *cluster, const char *name, struct existing_table *table,
                     struct error *err);

/* With its namespace, if need be. */
int cluster_create(struct cluster *cluster, const struct existing_table *table, struct error *err);

/* Gives the local files that a path or pattern on any of Hadoop's file systems stands for. Those
 * that are elsewhere are copied under `scratch`, for as long as the cluster is open; such a copy's
 * name ends with the original's URI. Appends to the list, by ARENA_PUSH. */
int cluster_download(struct cluster *cluster, const char *path, const char *scratch,
                     const char ***files, size_t *count, struct error *err);
