/* Holds what a file says of itself, and what was recorded of it, against what it was found to be.
 */
#pragma once

#include "reader/verify.h"
#include "reader/verify/tally.h"

/* `index` has been walked from the first data block to the last; it is all zeros if there are none.
 * `middle_block` is the number of the data block that the mid key leads to, or -1. */
int claims_check(const struct hfile *hfile, const struct tally *whole,
                 const struct index_cursor *index, int64_t middle_block, struct fault *fault);

/* Can be told on opening, even if that failed. */
int claims_check_size(const struct hfile *hfile, const struct file_record *record,
                      struct fault *fault);

int claims_check_expected(const struct verify_file *expected, const struct file_record *found,
                          struct fault *fault);
