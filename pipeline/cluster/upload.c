#include "pipeline/cluster/upload.h"

#include <inttypes.h>

void upload_add(struct upload *upload, const char *root, const struct file_record *file,
                const char *name, struct arena *arena)
{
    size_t count = upload->count;
    *ARENA_PUSH(arena, upload->names, count) = name;
    *ARENA_PUSH(arena, upload->files, upload->count) = (struct verify_file){
        .path = arena_format(arena, "%s/%s", root, file->path),
        .family = file->family,
        .record = file,
    };
}

int upload_run(const struct upload *upload, struct cluster *cluster,
               const struct resources *resources, struct error *err)
{
    struct buffer *request = cluster_request(cluster, "upload", NULL);
    for (size_t i = 0; i < upload->count; i++) {
        words_add_text(request, upload->files[i].path);
        words_add_text(request, upload->names[i]);
    }
    bridge_send(cluster->bridge, &cluster->exchange);

    /* The files are checked while they travel. */
    struct verify_result *results =
        ARENA_ARRAY(&cluster->arena, struct verify_result, upload->count);
    if (verify_files(upload->files, upload->count, resources, &cluster->arena, results, err) < 0)
        return -1;
    for (size_t i = 0; i < upload->count; i++)
        if (results[i].problem)
            return error_set(err, ERROR_FAILED, "%s: at byte %" PRIu64 ": %s",
                             upload->files[i].path, results[i].offset, results[i].problem);
    progress_begin(resources->progress, "copying", 0);
    if (bridge_receive(cluster->bridge, &cluster->exchange, err) < 0)
        return error_wrap(err, "cannot copy the files to the cluster");
    return 0;
}
