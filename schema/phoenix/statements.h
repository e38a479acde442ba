/* The bodies of CREATE TABLE and CREATE INDEX. Each call reads from after the names to the end of
 * its statement, into a definition whose salt and qualifier size start as UNSTATED. */
#pragma once

#include "schema/phoenix/definition.h"
#include "schema/phoenix/tokens.h"

int read_create_table(struct tokens in, struct table_def *table, struct arena *arena,
                      struct error *err);
int read_create_index(struct tokens in, struct table_def *index, struct arena *arena,
                      struct error *err);
