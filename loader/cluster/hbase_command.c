#include "loader/cluster/hbase_command.h"

#include "base/hash.h"
#include "base/memory.h"
#include "loader/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define ANSWERS_FD 3
#define LOG_SHOWN 1200

/* CMake makes this of the Java files: the name and the text of each, and then NULL. */
extern const char *const java_sources[];

struct strings {
    const char **items;
    size_t count;
};

static void add(struct strings *list, const char *item, struct arena *arena)
{
    *ARENA_PUSH(arena, list->items, list->count) = item;
}

static const char *variable_or_empty(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

const char *user_folder(const char *variable, const char *fallback, struct arena *arena,
                        struct error *err)
{
    if (*variable_or_empty(variable) == '/')
        return arena_format(arena, "%s/hbulk", getenv(variable));
    const char *home = variable_or_empty("HOME");
    const struct passwd *user = *home ? NULL : getpwuid(getuid());
    if (*home || user)
        return arena_format(arena, "%s/%s/hbulk", user ? user->pw_dir : home, fallback);
    error_record(err, ERROR_USAGE, "neither %s nor HOME is set", variable);
    return NULL;
}

static const char *find_command(struct stat *status, struct arena *arena, struct error *err)
{
    char *folders = arena_string(arena, variable_or_empty("PATH"));
    for (const char *folder; (folder = strsep(&folders, ":"));) {
        const char *path = arena_format(arena, "%s/hbase", *folder ? folder : ".");
        if (stat(path, status) == 0 && S_ISREG(status->st_mode) && access(path, X_OK) == 0)
            return path;
    }
    error_record(err, ERROR_USAGE,
                 "there is no hbase command on PATH. A live cluster is reached through the one "
                 "that is set up for it, with HBase 2.0 or later and a JDK; without them, use "
                 "\"hbulk build\" here and completebulkload there");
    return NULL;
}

/* Java takes the first of two variables with one name, and a shell the last; so ours replace. */
static const char **environment(const char *classes, struct arena *arena)
{
    struct strings list = {0};
    /* A site's hbase-env.sh may overwrite either of these. */
    static const char *const paths[] = {"HBASE_CLASSPATH", "HBASE_CLASSPATH_PREFIX"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const char *others = variable_or_empty(paths[i]);
        add(&list, arena_format(arena, "%s=%s%s%s", paths[i], classes, *others ? ":" : "", others),
            arena);
    }
    /* Under cron's empty locale, Java could open no file whose name is not ASCII. */
    add(&list, "LC_ALL=C.UTF-8", arena);
    /* The optimising compiler takes more time from a short run than it gives back. */
    add(&list,
        arena_format(arena, "HBASE_OPTS=-XX:TieredStopAtLevel=1 %s",
                     variable_or_empty("HBASE_OPTS")),
        arena);
    size_t own = list.count;
    for (char **entry = environ; *entry; entry++) {
        bool replaced = false;
        for (size_t i = 0; i < own; i++)
            replaced |= !strncmp(*entry, list.items[i], strcspn(list.items[i], "=") + 1);
        if (!replaced)
            add(&list, *entry, arena);
    }
    add(&list, NULL, arena);
    return list.items;
}

static int open_pipe(struct file *reading, struct file *writing, struct error *err)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_system(err, "cannot make a pipe");
    *reading = (struct file){ends[0], memory_string("the bridge")};
    *writing = (struct file){ends[1], memory_string("the bridge")};
    return 0;
}

/* In a process group of its own, so that Ctrl-C reaches only us and it ends in good order. */
static int spawn(struct hbase_process *process, const struct file *input,
                 const struct file *answers, const char **words, const char **variables,
                 struct error *err)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input->fd, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, process->log.fd, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, process->log.fd, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&actions, answers->fd, ANSWERS_FD);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    int failure = posix_spawn(&process->pid, words[0], &actions, &attributes, (char *const *)words,
                              (char *const *)variables);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    errno = failure;
    return failure ? error_system(err, "cannot run %s", words[0]) : 0;
}

static int start(struct hbase_process *process, struct strings words, const char *classes,
                 struct arena *arena, struct error *err)
{
    struct file input = {0};
    struct file answers = {0};
    add(&words, NULL, arena);
    bool failed =
        file_create_unnamed(&process->log, path_temp_dir(), err) < 0 ||
        open_pipe(&input, &process->input, err) < 0 ||
        open_pipe(&process->answers, &answers, err) < 0 ||
        spawn(process, &input, &answers, words.items, environment(classes, arena), err) < 0;
    file_close(&input);
    file_close(&answers);
    return failed ? -1 : 0;
}

static int explain_end(const struct hbase_process *process, int status, struct error *err)
{
    char log[LOG_SHOWN + 1] = "";
    uint64_t size;
    if (file_size(&process->log, &size, err) < 0)
        return -1;
    size_t len = size_min(size, LOG_SHOWN);
    if (file_read_at(&process->log, size - len, log, len, err) < 0)
        return -1;
    for (char *space = log; (space = strpbrk(space, "\n\t"));)
        *space = ' ';
    return error_set(err, ERROR_FAILED, "the hbase command ended with %s %d%s%s",
                     WIFEXITED(status) ? "status" : "signal",
                     WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status),
                     len ? ", after saying: " : "", log);
}

int hbase_finish(struct hbase_process *process, struct error *err)
{
    file_close(&process->input);
    file_close(&process->answers);
    int status = 0;
    while (process->pid && waitpid(process->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    int rc = status ? explain_end(process, status, err) : 0;
    file_close(&process->log);
    process->pid = 0;
    return rc;
}

/* A cache of classes that a power cut had emptied would never mend itself. */
static int sync_classes(const char *dir, struct arena *arena, struct error *err)
{
    char **names;
    size_t count;
    int rc = path_list(dir, arena, &names, &count, err);
    for (size_t i = 0; rc == 0 && i < count; i++) {
        struct file file = {0};
        rc = file_open(&file, arena_format(arena, "%s/%s", dir, names[i]), err);
        rc = rc < 0 ? -1 : file_sync(&file, err);
        file_close(&file);
    }
    return rc < 0 ? -1 : path_sync_dir(dir, err);
}

/* The hbase command puts the JDK's compiler on the class path even under Java 8. */
static int compile(const char *command, const char *dir, struct arena *arena, struct error *err)
{
    const char *const fixed[] = {command,      "com.sun.tools.javac.Main",
                                 "-proc:none", "-nowarn",
                                 "-source",    "8",
                                 "-target",    "8",
                                 "-d",         dir};
    struct strings words = {0};
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        add(&words, fixed[i], arena);
    if (path_remove_tree(dir, err) < 0 || path_make_dirs(dir, err) < 0)
        return -1;
    for (const char *const *source = java_sources; *source; source += 2) {
        add(&words, arena_format(arena, "%s/%s", dir, source[0]), arena);
        if (path_write(words.items[words.count - 1], bytes_of_string(source[1]), err) < 0)
            return -1;
    }
    struct hbase_process javac = {0};
    int started = start(&javac, words, dir, arena, err);
    if (hbase_finish(&javac, err) < 0 || started < 0)
        return error_wrap(err, "cannot compile the bridge, which needs HBase 2.0 or later, and "
                               "JAVA_HOME at a JDK and not a JRE");
    return sync_classes(arena_format(arena, "%s/hbulk", dir), arena, err);
}

/* Another hbulk, HBase or Java gets another folder. */
static struct digest name_build(const struct stat *command)
{
    struct buffer facts = {0};
    buffer_printf(&facts, "%jd %jd %s", (intmax_t)command->st_size, (intmax_t)command->st_ctime,
                  variable_or_empty("JAVA_HOME"));
    for (const char *const *text = java_sources; *text; text++)
        buffer_append_string(&facts, *text);
    struct digest name = digest_of(buffer_bytes(&facts));
    buffer_release(&facts);
    return name;
}

static const char *find_classes(const char *command, const struct stat *status, struct arena *arena,
                                struct error *err)
{
    const char *cache = user_folder("XDG_CACHE_HOME", ".cache", arena, err);
    if (!cache)
        return NULL;
    const char *dir =
        arena_format(arena, "%s/bridge-%s", cache, digest_hex(name_build(status)).text);
    if (access(dir, F_OK) == 0)
        return dir;
    const char *work = arena_format(arena, "%s/bridge.part", cache);
    struct lock lock = {0};
    bool failed = path_make_dirs(cache, err) < 0 ||
                  lock_take(&lock, arena_format(arena, "%s/bridge.lock", cache), "the cache",
                            &(struct writer_options){0}, err) < 0 ||
                  (access(dir, F_OK) < 0 &&
                   (compile(command, work, arena, err) < 0 || path_rename(work, dir, err) < 0));
    lock_release(&lock);
    return failed ? NULL : dir;
}

int hbase_start_bridge(struct hbase_process *process, const char *const *arguments, size_t count,
                       struct error *err)
{
    struct arena arena = {0};
    struct stat status;
    const char *command = find_command(&status, &arena, err);
    const char *classes = command ? find_classes(command, &status, &arena, err) : NULL;
    struct strings words = {0};
    add(&words, command, &arena);
    add(&words, "hbulk.Bridge", &arena);
    for (size_t i = 0; i < count; i++)
        add(&words, arguments[i], &arena);
    int rc = classes ? start(process, words, classes, &arena, err) : -1;
    arena_release(&arena);
    return rc;
}
