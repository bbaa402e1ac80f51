/* Errors travel up as values, and notices go to a handler; only a program prints them or exits. */
#ifndef HG_BASE_ERROR_H
#define HG_BASE_ERROR_H

typedef struct {
    char message[1024];
    bool misuse; /* the request was wrong, and not the data */
} hg_error;

[[gnu::format(printf, 3, 4)]] void hg_error_set(hg_error *err, bool misuse, const char *format,
                                                ...);
[[gnu::format(printf, 2, 3)]] void hg_error_prefix(hg_error *err, const char *format, ...);

static inline int hg_failure()
{
    return -1;
}

/* All three yield -1. They are macros so that compilers and analysers can see that. */
#define hg_fail(err, ...) (hg_error_set(err, false, __VA_ARGS__), hg_failure())
#define hg_misuse(err, ...) (hg_error_set(err, true, __VA_ARGS__), hg_failure())
/* Puts "where: " before the cause already in err. */
#define hg_context(err, ...) (hg_error_prefix(err, __VA_ARGS__), hg_failure())

/* A notice is a remark or a warning that is no failure. It may quote the input, and any thread may
 * give one. */
typedef void hg_notice_handler(const char *message, void *context);

/* For the whole process, before any other call. Without a handler, notices are dropped. */
void hg_on_notice(hg_notice_handler *handler, void *context);
[[gnu::format(printf, 1, 2)]] void hg_notice(const char *format, ...);

#endif
