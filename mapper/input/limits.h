/* The stated limits on inputs. That on a record's size comes from the memory budget. */
#pragma once

#include "base/memory.h"

#define MAX_FIELDS 32768
#define MAX_JSON_DEPTH 64
/* Archives and compressions around one file: a .gz in a .tar.gz has three. */
#define MAX_NESTING 8
/* The header ends within this much of a file, and starts within this many lines after `skip`. */
#define MAX_HEAD_SIZE MIB
#define MAX_TITLE_LINES 1000
