/* The GPUs that this process may use, as the driver's own library lists them. */
#ifndef CUSWEEP_GPU_DEVICE_H
#define CUSWEEP_GPU_DEVICE_H

#include "base/arena.h"
#include "base/error.h"

typedef struct {
    const char *name;
    const char *uuid;   /* as CUDA_VISIBLE_DEVICES takes it */
    long capability;    /* 90 for 9.0 */
    const char *driver; /* the newest CUDA that it knows, such as 13.0 */
} device;

typedef struct {
    device *items;
    size_t count;
    const char *trouble; /* why there is none */
} device_list;

/* Asks in a child process, since a driver may hang, and cannot be used after a fork. */
device_list device_find(arena *a);

/* Takes the GPU for a check until the arena is freed, against every process of every user on this
 * machine. One that is taken fails with EWOULDBLOCK as the error's system code. */
bool device_take(arena *a, const device *gpu, error *err);

/* Every program that uses a GPU has it open until it ends. WSL has none. */
#define DRIVER_DEVICE "/dev/nvidiactl"

#endif
