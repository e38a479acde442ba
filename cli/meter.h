/* The progress bar: a thread that draws how far the work has come, its rate and the time left. */
#pragma once

#include "base/progress.h"

struct meter;

/* Gives NULL, and draws nothing, unless standard error is a terminal. */
struct meter *meter_start(const struct progress *progress);
/* Takes the bar away. Accepts NULL. */
void meter_stop(struct meter *meter);

/* Seconds on a clock that never goes back. */
double meter_clock(void);
