/* What the stand-ins for MapReduce tools share: Hadoop's generic options, and a job made as text.
 */
#pragma once

#include "cli/call.h"

#define EXIT_TOOL_FAILED 1
#define EXIT_TOOL_MINUS_ONE 255

struct hadoop_setting {
    const char *name;
    const char *value;
};

struct hadoop_tool {
    struct call *call;
    struct hadoop_setting *settings;
    size_t setting_count;
    bool has_settings_file;
    const char **words; /* what is left of the command line */
    size_t word_count;
};

/* Takes the generic options off the operands, for the bridge. Tells of those that mean nothing
 * here, and refuses those that would have changed the data. */
int tool_open(struct hadoop_tool *tool, struct call *call, struct error *err);

/* Adds a setting, as -D would. */
void tool_set(struct hadoop_tool *tool, const char *name, const char *value);

/* Connects, and adds those of the site's settings whose names match a regular expression. */
int tool_connect(struct hadoop_tool *tool, const char *names, struct error *err);

/* The last value that it was given, or `otherwise`. */
const char *tool_setting(const struct hadoop_tool *tool, const char *name, const char *otherwise);
bool tool_flag(const struct hadoop_tool *tool, const char *name, bool otherwise);

void tool_ignore(const struct hadoop_tool *tool, const char *option);

/* A request for a job in JSON, or NULL. The caller frees its job. */
struct build_request *tool_request(struct hadoop_tool *tool, struct bytes json,
                                   const struct job_flag *flag, bool skips_bad_lines,
                                   struct error *err);
