/* A store's folder, and the way to its catalog. */
#pragma once

#include "loader/catalog.h"

#define STORE_DATA "data"       /* the HFiles */
#define STORE_STAGING "staging" /* a folder for each writer at work */
#define STORE_LOCKS "locks"

/* Whether `dir` is a store, or what is left of one; opening it says if it is damaged. */
bool store_exists(const char *dir);

/* With `create`, makes the store if it is not there. Data without a catalog is an error, and is
 * left alone. Close the database either way. */
int store_open_catalog(struct database *catalog, const char *dir, bool create, struct error *err);
