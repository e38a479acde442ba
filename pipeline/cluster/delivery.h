/* A load's files, from a local folder into the cluster's tables.
 *
 * HBase commits region by region, so the files go in parcels, and each parcel that HBase has taken
 * whole gets a receipt: an empty file in that folder. A delivery sends those that have none.
 * Sending one twice does no harm, since the cells' timestamps are in the files. */
#pragma once

#include "base/resources.h"
#include "loader/cluster/cluster.h"
#include "loader/store.h"

struct delivery {
    struct store *store; /* for room to work in */
    struct cluster *cluster;
    const struct resources *resources;
    const struct manifest *load;
    const char *dir; /* has the files; it may be renamed between the two calls */

    struct step *steps;
    size_t step_count;
    size_t uploads;
};

/* Cuts the files that a region has split under, verifies all, and puts them where the servers can
 * read them. It changes no table, and one need not be there yet. */
int delivery_stage(struct delivery *delivery, struct error *err);

/* Has HBase take what was staged. It succeeds only if every parcel has its receipt. */
int delivery_load(struct delivery *delivery, struct error *err);
