#include "gpu/device.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <nettle/base16.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/document.h"
#include "base/process.h"

#define DRIVER_LIBRARY "libcuda.so.1"
enum {
    PATIENCE_S = 120,
    UUID_SIZE = 16,
    ATTRIBUTE_MAJOR = 75, /* CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR */
    ATTRIBUTE_MINOR = 76
};

typedef struct {
    int (*init)(unsigned flags);
    int (*version)(int *out);
    int (*count)(int *out);
    int (*get)(int *out, int ordinal);
    int (*name)(char *out, int size, int handle);
    int (*attribute)(int *out, int which, int handle);
    int (*uuid)(uint8_t *out, int handle);
    int (*own_uuid)(uint8_t *out, int handle); /* differs for a MIG instance; old drivers lack it */
} driver;

static const field device_fields[] = {FIELD(device, name, TEXT),
                                      FIELD(device, uuid, TEXT),
                                      FIELD(device, capability, LONG),
                                      FIELD(device, driver, TEXT),
                                      {0}};

static bool load(driver *out)
{
    void *library = dlopen(DRIVER_LIBRARY, RTLD_NOW);
    const struct {
        const char *symbol;
        void *member;
    } calls[] = {{"cuInit", &out->init},
                 {"cuDriverGetVersion", &out->version},
                 {"cuDeviceGetCount", &out->count},
                 {"cuDeviceGet", &out->get},
                 {"cuDeviceGetName", &out->name},
                 {"cuDeviceGetAttribute", &out->attribute},
                 {"cuDeviceGetUuid", &out->uuid},
                 {"cuDeviceGetUuid_v2", &out->own_uuid}};
    for (size_t i = 0; library && i < COUNT_OF(calls); i++) {
        void *address = dlsym(library, calls[i].symbol);
        memcpy(calls[i].member, &address, sizeof address);
    }
    out->own_uuid = out->own_uuid ? out->own_uuid : out->uuid;
    return out->init && out->version && out->count && out->get && out->name && out->attribute &&
           out->uuid;
}

static bool describe(device *out, arena *a, const driver *cu, int ordinal)
{
    int handle = 0;
    int major = 0;
    int minor = 0;
    int version = 0;
    char name[256] = {0};
    uint8_t whole[UUID_SIZE];
    uint8_t own[UUID_SIZE];
    if (cu->get(&handle, ordinal) || cu->name(name, sizeof name - 1, handle) ||
        cu->attribute(&major, ATTRIBUTE_MAJOR, handle) ||
        cu->attribute(&minor, ATTRIBUTE_MINOR, handle) || cu->uuid(whole, handle) ||
        cu->own_uuid(own, handle) || cu->version(&version)) {
        return false;
    }
    char hex[2 * UUID_SIZE];
    base16_encode_update(hex, sizeof own, own);
    *out =
        (device){text_copy(a, name),
                 text_format(a, "%s-%.8s-%.4s-%.4s-%.4s-%.12s",
                             memcmp(whole, own, sizeof own) == 0 ? "GPU" : "MIG", hex, hex + 8,
                             hex + 12, hex + 16, hex + 20),
                 major * 10L + minor, text_format(a, "%d.%d", version / 1000, version % 1000 / 10)};
    return true;
}

static json_t *ask_driver(arena *a)
{
    driver cu = {0};
    if (!load(&cu)) {
        return json_pack("{ss}", "trouble", "no NVIDIA driver is installed");
    }
    int count = 0;
    int code = cu.init(0);
    code = code ? code : cu.count(&count);
    json_t *found = json_array();
    for (int i = 0; code == 0 && i < count; i++) {
        device gpu;
        if (describe(&gpu, a, &cu, i)) {
            json_array_append_new(found, record_to_json(&gpu, device_fields));
        }
    }
    return json_pack("{so ss}", "gpus", found, "trouble",
                     text_format(a, "the driver shows no GPU (CUDA error %d)", code));
}

device_list device_find(arena *a)
{
    int ends[2] = {-1, -1};
    pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? process_fork(SIGKILL) : -1;
    if (child == 0) {

        alarm(PATIENCE_S);
        _exit(json_dumpfd(ask_driver(a), ends[1], 0) == 0 ? STATUS_OK : STATUS_NO_ANSWER);
    }
    close(ends[1]);
    const json_t *answer = document_own(a, json_loadfd(ends[0], 0, NULL));
    close(ends[0]);
    if (child > 0) {
        process_wait(child);
    }
    device_list found = {.trouble = answer ? document_text(answer, "trouble")
                                           : "the driver gave no answer"};
    const json_t *gpus = json_object_get(answer, "gpus");
    for (size_t i = 0; i < json_array_size(gpus); i++) {
        device gpu;
        record_from_json(&gpu, a, json_array_get(gpus, i), device_fields);
        LIST_ADD(a, &found, gpu);
    }
    return found;
}

static void close_descriptor(void *descriptor)
{
    close(*(int *)descriptor);
}

/* Not below TMPDIR, which differs between users; and only read, since it may be another's file. */
bool device_take(arena *a, const device *gpu, error *err)
{
    const char *path = text_format(a, "/tmp/cusweep-%s.lock", gpu->uuid);
    const int flags = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
    int *lock = arena_alloc(a, 1, sizeof *lock);
    mode_t mask = umask(0);
    *lock = open(path, flags | O_CREAT | O_EXCL, 0444);
    umask(mask);
    *lock = *lock >= 0 ? *lock : open(path, flags);
    if (*lock >= 0) {
        arena_defer(a, close_descriptor, lock);
    }
    return (*lock >= 0 && flock(*lock, LOCK_EX | LOCK_NB) == 0) ||
           error_system(err, "cannot lock %s", path);
}
