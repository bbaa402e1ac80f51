/* Preloaded by tests, as a file system that has no locks. */
#include <errno.h>
#include <sys/file.h>

int flock([[maybe_unused]] int fd, [[maybe_unused]] int operation)
{
    errno = ENOSYS;
    return -1;
}
