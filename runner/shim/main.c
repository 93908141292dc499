/* The shim as a program of its own, which loads a third of cusweep's libraries. cusweep carries it
 * and writes it into each workspace. */
#include "shim/shim.h"

#ifdef __SANITIZE_ADDRESS__
/* The leak checker traces its own process, which the shim of a watched build cannot. */
int __lsan_is_turned_off(void);

int __lsan_is_turned_off(void)
{
    return 1;
}
#endif

int main(int argc, char **argv)
{
    return shim_main(&(text_list){(const char **)argv + 1, (size_t)argc - 1});
}
